"""A protocol: what a screen shows, and the questions that it asks."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from evalhub.core.criteria import Criterion
from evalhub.core.declarations import section, setting
from evalhub.core.i18n import _, gettext_noop
from evalhub.core.items import ItemRecord, Screen, Turn
from evalhub.errors import InputError
from evalhub.protocols.answers import SCREEN_KEY, Answers, InvalidAnswer, InvalidValue, Measurement
from evalhub.protocols.chat import Chat, chat_statistics
from evalhub.protocols.conditions import conditions_of
from evalhub.protocols.derived import Derived
from evalhub.protocols.documents import check_screen, column_of
from evalhub.protocols.material import Settings, read_material
from evalhub.protocols.presentation import Presentation
from evalhub.protocols.problems import explain
from evalhub.protocols.questions import AnyQuestion, Edit, Question, Rank, Spans, WrongStep, YesNo
from evalhub.protocols.questions.base import Random, Subject
from evalhub.protocols.rules import check_needs, check_questions
from evalhub.protocols.validation import asked, clean_answers

FAMILIES = {
    "general": gettext_noop("Any text"),
    "translation": gettext_noop("Machine translation"),
    "summarization": gettext_noop("Summaries"),
    "dialogue": gettext_noop("Dialogue"),
    "generation": gettext_noop("Captions, stories and data-to-text"),
}


@section("")
class Protocol(Settings):
    """Wording is stored in English; pass it through `_` where it is shown."""

    name: str = Field(pattern=r"^[\w-]+$", max_length=60)
    title: str = ""
    description: str = ""
    when: str = ""
    family: str = "general"
    citation: str = ""
    adapted: bool = False
    """Whether its questions, scales or procedure depart from those of the cited source."""
    instructions: str = ""

    show: tuple[str, ...] = ("source",)
    """`source`, `reference`, `system_prompt`, `reasoning`, or the name of any other column.

    An item without a source shows its reference in that place.
    """
    source_label: str = setting(gettext_noop("Heading above the source"), gettext_noop("Source"))
    output_label: str = setting(gettext_noop("Heading above an output"), gettext_noop("Output"))
    user_label: str = gettext_noop("Person")
    """Above the user's turns of a logged dialogue."""
    dialogue: bool = False
    """Show the output as the next turn of a conversation."""
    whole_document: bool = False
    """Show all of a document around its segment, not only the neighbours."""
    markdown: bool = False
    needs: tuple[Literal["media", "goal"], ...] = ()

    screen: Literal["segment", "document"] = "segment"
    segments_per_screen: int = Field(40, ge=1, le=200)
    """Where a screen shows a document, a longer one is cut into parts."""
    outputs_per_screen: int = Field(1, ge=1, le=8)
    second_look: Literal["fine", "spoilt", "forbidden"] = "fine"
    """Whether one rater may judge two outputs of an item."""
    blank: bool = False
    chat: Chat | None = None

    questions: tuple[AnyQuestion, ...] = Field(min_length=1, max_length=40)
    derived: tuple[Derived, ...] = ()
    headline: str = ""
    """The criterion that the report opens with, where that is not the first."""

    @model_validator(mode="after")
    def _questions_fit(self) -> Self:
        check_questions(self.questions, self.derived, self.outputs_per_screen, bool(self.chat))
        check_screen(self.questions, self.outputs_per_screen, shows_documents=self.shows_documents)
        if self.shows_documents and (self.blank or self.dialogue):
            raise ValueError(_("`screen: document` shows finished texts, and no dialogues."))
        if self.chat and not self.blank:
            raise ValueError(_("A live chat starts with no output: set `blank: true`."))
        by_turn = self.dialogue and self.outputs_per_screen == 1
        if "turn" in self._each() and not self.chat and (self.blank or by_turn):
            raise ValueError(_("`each: turn` needs a live `chat`, or whole conversations."))
        return self

    @property
    def shows_documents(self) -> bool:
        return self.screen == "document"

    @property
    def min_outputs_per_screen(self) -> int:
        return 2 if any(isinstance(question, Rank) for question in self.questions) else 1

    @property
    def stages(self) -> int:
        return 2 if any(question.stage == 0 for question in self.questions) else 1

    @property
    def question_types(self) -> list[str]:
        return list(dict.fromkeys(question.type for question in self.questions))

    @property
    def measures_answers_alone(self) -> bool:
        """Whether equal answers about equally many outputs measure the same on any screen."""
        return (
            not (self.chat or self.shows_documents)
            and all(question.measures_answer_alone for question in self.questions)
            and all(derived.function in ("mean", "share") for derived in self.derived)
        )

    @property
    def uses_logprob(self) -> bool:
        return any(question.scorer == "huse" for question in self.questions)

    @property
    def material_used(self) -> set[str]:
        """The keys of an item's or an output's material that only some questions draw on."""
        used = {"check": {"rubric"}, "claim": {"claims", "passages"}}
        return {key for each in self._each() for key in used.get(each, ())}

    def _each(self) -> set[str]:
        return {getattr(question, "each", None) or "" for question in self.questions}

    def questions_on(self, screen: Screen) -> list[Question]:
        preparing = self.stages == 2 and not screen.material.get("content_units")
        return [
            question
            for question in self.questions
            if (question.stage == 0) == preparing
            and (question.about != "document" or screen.ends_document)
        ]

    def criteria(self) -> tuple[Criterion, ...]:
        found = {one.name: one for question in self.questions for one in question.criteria()}
        names = {question.name: question.criterion_name for question in self.questions}
        for question in self.questions:
            if isinstance(question, YesNo) and question.only_if:
                own = found[question.criterion_name]
                found[own.name] = replace(own, only_if=names[question.only_if])
        for derived in self.derived:
            found[derived.name] = derived.criterion(found[derived.of[0]])
        return tuple(sorted(found.values(), key=lambda one: one.name != self.headline))

    def controls(self) -> set[str]:
        """The kinds of control task that can tell a careful rater from a careless one here."""
        if self.blank:
            return set()
        kinds = {kind for question in self.questions for kind in question.controls}
        if self.second_look != "fine":
            kinds -= {"repeat", "bad_reference", "reference"}
        if "reference" in self.show or self.shows_documents:
            kinds.discard("reference")
        return kinds

    def meaning(self) -> str:
        """A digest that changes only when stored answers would mean something else."""
        questions = [
            [q.name, q.type, q.about, q.criterion_name, q.higher_is_better, q.meaning()]
            for q in sorted(self.questions, key=lambda question: question.name)
        ]
        settings: list[object] = [questions, sorted(self.show), self.blank, bool(self.chat)]
        if conditions := {
            q.name: sorted([c.question, sorted(c.traits), sorted(c.ranges)] for c in own)
            for q in sorted(self.questions, key=lambda question: question.name)
            if (own := conditions_of(q, self.questions))
        }:
            settings.append(conditions)
        return hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:16]

    def check_item(self, item: ItemRecord) -> None:
        try:
            for material in (item.material, *(output.material for output in item.outputs)):
                read_material(material)
            check_needs(self.needs, item)
            for question in self.questions:
                question.check_item(item)
        except (InvalidValue, ValidationError) as error:
            problem = explain(error) if isinstance(error, ValidationError) else error
            raise InputError(
                _("Item %(item)s does not fit the protocol %(protocol)s. %(problem)s")
                % {"item": item.key, "protocol": self.name, "problem": problem}
            ) from None

    @property
    def compares_outputs(self) -> bool:
        return any(criterion.level == "rank" for criterion in self.criteria())

    def present(self, screen: Screen) -> dict[str, Any]:
        """The task as an annotator receives it, without its id."""
        questions = self.questions_on(screen)
        material = read_material(screen.material)
        context = screen.context
        if self.dialogue and screen.source and not context and not self.chat:
            context = [Turn(role="user", text=screen.source, source="")]
        presentation = self._presentation()
        task = presentation.texts(screen, context, blank=self.blank)
        task["questions"] = [question.present(screen) for question in questions]
        if _can_align(task["outputs"], questions):
            task["aligned"] = True
        for question, shown in zip(questions, task["questions"], strict=True):
            if shown.get("each") in ("check", "claim"):
                for part in chain(shown.get("parts", ()), *shown.get("parts_of", {}).values()):
                    part |= presentation.text(part["text"])
            if question.show_if:
                shown["show_if"] = [asdict(one) for one in conditions_of(question, questions)]
        if screen.columns:
            task["lineup"] = screen.columns
        if self.blank:
            task["blank"] = True
        if questions[0].stage == 0:
            task["stage"] = 0
        if self.chat:
            task["chat"] = self.chat.model_dump() | {
                "goal": material.goal,
                "opening": material.opening,
            }
        return task

    def _presentation(self) -> Presentation:
        kinds = {type(question) for question in self.questions}
        return Presentation(
            self.show,
            # An edit is made in the text as it was typed.
            markdown=self.markdown and Edit not in kinds,
            offsets=Spans in kinds,
            in_steps=WrongStep in kinds or ("turn" in self._each() and not self.chat),
        )

    def validate(self, screen: Screen, answers: object) -> Answers:  # type: ignore[override]
        """The answers as they are stored. Raises `InvalidAnswer`."""
        if self.chat:
            try:
                self.chat.check_finished(screen.context)
            except InvalidValue as error:
                raise InvalidAnswer({SCREEN_KEY: {"chat": str(error)}}) from None
        return clean_answers(self.questions_on(screen), screen, answers)

    def measure(
        self,
        screen: Screen,
        answers: Mapping[str, Mapping[str, Any]],
        *,
        seconds: float | None = None,
        language: str = "",
        pretokenized: bool = False,
    ) -> list[Measurement]:
        """The observations in validated answers. HTER makes this too slow for a request.

        An answer about a screen of several outputs has the key `task`; else that of its output.
        """
        measured = []
        for key, (output, questions) in asked(self.questions_on(screen), screen).items():
            if not (given := answers.get(key)):
                continue
            subject = Subject(screen, output, language, pretokenized, answers)
            shared = len(screen.outputs) > 1 if key == SCREEN_KEY else column_of(key) is not None
            for question in questions:
                if (value := given.get(question.name)) is not None:
                    found = question.measure(value, subject)
                    measured += [replace(one, key=key) if shared else one for one in found]
        for derived in self.derived:
            measured += list(derived.measure(screen, measured))
        if self.chat and measured:
            measured[0].extra.update(chat_statistics(screen.context))
        return measured

    def simulate(self, screen: Screen, quality: Mapping[str, float], rng: Random) -> Answers:
        """What a simulated rater answers, given each output's quality from 0 to 1."""
        questions = self.questions_on(screen)
        answers = {
            key: {
                q.name: q.simulate(quality[output.key], Subject(screen, output), rng) for q in own
            }
            for key, (output, own) in asked(questions, screen).items()
        }
        for question in questions:
            if isinstance(question, Rank):
                impressions = {o.key: answers[o.key][question.name] for o in screen.outputs}
                for key, rank in question.from_impressions(impressions).items():
                    answers[key][question.name] = rank
        return clean_answers(questions, screen, answers)

    def first_stage(self, item: ItemRecord) -> list[str]:
        """The texts that one screen shows as its outputs, before the item's own are judged."""
        if self.stages == 1 or item.material.get("content_units"):
            return []
        return [reference for reference in item.references if reference.strip()]

    def material_from(self, answers_list: Sequence[Answers]) -> dict[str, Any]:
        """What the first stage adds to the item's material. The first answer is the one used."""
        name = next(question.name for question in self.questions if question.stage == 0)
        units = answers_list[0][SCREEN_KEY][name]
        return {
            "content_units": [{"text": unit["text"], "weight": len(unit["in"])} for unit in units],
            "reference_count": len({key for unit in units for key in unit["in"]}),
        }


def _can_align(outputs: Sequence[Mapping[str, Any]], questions: Sequence[Question]) -> bool:
    """Whether these are two conversations, and no question needs either of them in one piece."""
    in_one_piece = any(
        isinstance(one, Spans | Edit) or (isinstance(one, Rank) and one.style == "order")
        for one in questions
    )
    return len(outputs) == 2 and all("turns" in output for output in outputs) and not in_one_piece
