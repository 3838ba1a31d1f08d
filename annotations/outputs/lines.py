"""An output's answers as the page shows them: a line for each question, with every rater's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from django.utils.translation import gettext as _

from annotations.outputs.found import Answer, FoundOutput
from annotations.outputs.index import OF_SCREEN
from annotations.quality.adjudication import Decision, Place, parts_of, questions_by_criterion
from evalhub.core.criteria import Criterion
from evalhub.core.items import Screen
from evalhub.protocols import Protocol
from evalhub.protocols.answers import Measurement
from evalhub.protocols.questions.base import Subject
from evalhub.protocols.questions.rank import VERDICT, VERDICTS
from evalhub.protocols.questions.showing import show
from evalhub.protocols.shown import Mark, ShownAnswer, plain_answer, short_number, yes_or_no
from evalhub.protocols.wording import criterion_label


@dataclass(slots=True)
class RaterAnswer:
    answer: Answer
    shown: ShownAnswer
    quotes: list[tuple[Mark, str]] = field(default_factory=list)
    """Each mark with the words under it."""
    remark: str = ""
    """A comment that came with it, or the model judge's reason."""

    @property
    def is_long(self) -> bool:
        shown = self.shown
        return bool(shown.is_written or shown.edit is not None or self.quotes or self.remark)


@dataclass(slots=True)
class Line:
    place: Place
    label: str
    about: str = ""
    said: list[RaterAnswer] = field(default_factory=list)
    judge: list[RaterAnswer] = field(default_factory=list)
    gold: RaterAnswer | None = None
    decision: Decision | None = None
    is_disputed: bool = False
    mean: str = ""

    @property
    def gold_is_adjusted(self) -> bool:
        """Whether taking out the raters' harshness has moved it from their plain mean."""
        if self.gold is None or self.gold.answer.extra.get("method") != "mean":
            return False
        counted = [float(one.answer.value) for one in self.said if one.answer.counts]
        gold = short_number(float(self.gold.answer.value))
        return bool(counted) and gold != short_number(fmean(counted))


def _outcome_in_words(outcome: object) -> str:
    return {"win": _("Better"), "tie": _("The same"), "loss": _("Worse")}[str(outcome)]


class Wording:
    """Turns answers into lines. A campaign's questions each say how theirs are shown."""

    def __init__(self, criteria: Mapping[str, Criterion], protocol: Protocol | None) -> None:
        self.criteria = criteria
        self.labels = {name: criterion_label(one) for name, one in criteria.items()}
        self.questions = questions_by_criterion(protocol) if protocol else {}

    def said(self, answer: Answer, screen: Screen) -> RaterAnswer:
        output = screen.outputs[0]
        measured = Measurement(
            output.key, answer.criterion, answer.value, answer.part, answer.extra
        )
        level = self.criteria[answer.criterion].level
        if question := self.questions.get(answer.criterion):
            shown = show(question, measured, Subject(screen, output))
        else:
            shown = plain_answer(measured)
            if level == "binary":
                shown = replace(shown, text=yes_or_no(float(answer.value)))
        if level == "text":
            shown = replace(shown, is_written=True)
        texts = {"output": output.text, "source": screen.source}
        quotes = [
            (mark, texts.get(mark.side, "")[mark.start : mark.end] if mark.end else "")
            for mark in shown.marks or ()
        ]
        return RaterAnswer(answer, shown, quotes, _remark(answer))

    def lines(
        self,
        output: FoundOutput,
        screen: Screen,
        rivals: Sequence[tuple[FoundOutput, str]],
        *,
        to_decide: Mapping[str, Criterion],
    ) -> list[Line]:
        """`rivals` are the card's other outputs and their names. `to_decide` get a line anyway."""
        lines: dict[Place, Line] = {}

        def line(criterion: str, part: str, about: str = "") -> Line:
            place = (criterion, part, "")
            found = lines.setdefault(place, Line(place, self.labels[criterion], about or part))
            found.about = about or found.about
            return found

        for name in (name for name, one in to_decide.items() if one.level != "rank"):
            for part, about in (parts_of(self.questions[name], screen) or {"": ""}).items():
                line(name, part, about)
        for answers, kind in ((output.answers, "said"), (output.judge, "judge")):
            for said in self._shown(answers, screen):
                own = line(said.answer.criterion, said.answer.part, said.shown.about)
                getattr(own, kind).append(said)
        for gold in output.gold:
            if (place := (gold.criterion, gold.part, "")) in lines:
                lines[place].gold = self.said(gold, screen)
        for decision in output.decisions:
            if decision.criterion in self.criteria and not decision.rival:
                line(decision.criterion, decision.part)
        self._compare(lines, output, rivals, to_decide)
        decisions = {one.place: one for one in output.decisions}
        for place, own in lines.items():
            self._finish(own, decisions.get(place), screen)
            own.is_disputed = place in output.disputes
        order = {name: number for number, name in enumerate(self.criteria)}
        return sorted(lines.values(), key=lambda one: order[one.place[0]])

    def _shown(self, answers: list[Answer], screen: Screen) -> Iterator[RaterAnswer]:
        remarks = set()
        for said in (self.said(one, screen) for one in answers if OF_SCREEN not in one.extra):
            # A file's row has one comment for all its answers.
            if (said.answer.rater, said.remark) in remarks:
                said.remark = ""
            remarks.add((said.answer.rater, said.remark))
            if said.shown.text or said.is_long:
                yield said

    def _finish(self, line: Line, decision: Decision | None, screen: Screen) -> None:
        name, part, rival = line.place
        line.said.sort(key=lambda one: one.answer.rater)
        counted = [one.answer.value for one in line.said if one.answer.counts]
        if line.gold and counted == [line.gold.answer.value]:
            line.gold = None  # It would only repeat the one answer.
        if len(counted) > 1 and self.criteria[name].level in ("interval", "ordinal"):
            line.mean = short_number(fmean(map(float, counted)))
        if decision:
            answer = Answer("", name, part, decision.value, extra=decision.extra)
            line.decision = decision
            line.gold = (
                _outcome(answer, str(decision.value)) if rival else self.said(answer, screen)
            )

    def _compare(
        self,
        lines: dict[Place, Line],
        output: FoundOutput,
        rivals: Sequence[tuple[FoundOutput, str]],
        to_decide: Mapping[str, Criterion],
    ) -> None:
        """A choice between two is shown against its rival; a longer ranking, only to decide."""
        decided = {one.place for one in output.decisions}
        for name in (name for name, one in self.criteria.items() if one.level == "rank"):
            pairs = {
                pair.place: pair
                for rival, rival_name in rivals
                for pair in self._pairs(name, output, rival, rival_name, name in to_decide)
            }
            rivals_on_a_screen = Counter(
                (one.answer.rater, one.answer.task, one.answer.part)
                for pair in pairs.values()
                for one in pair.said + pair.judge
            )
            if set(rivals_on_a_screen.values()) == {1}:
                for place in [place for place in lines if place[0] == name]:
                    del lines[place]
            elif name not in to_decide:
                pairs = {place: pair for place, pair in pairs.items() if place in decided}
            lines.update(pairs)

    def _pairs(
        self, name: str, output: FoundOutput, rival: FoundOutput, rival_name: str, deciding: bool
    ) -> Iterator[Line]:
        said = list(_outcomes(name, output.answers, rival.answers))
        judge = list(_outcomes(name, output.judge, rival.judge))
        parts = [one.answer.part for one in said + judge]
        parts += [d.part for d in output.decisions if (d.criterion, d.rival) == (name, rival.key)]
        # A pair that was flagged and skipped has no answer.
        flags = {(flag.rater, flag.time) for flag in output.flags}
        if deciding and not parts and any((one.rater, one.time) in flags for one in rival.flags):
            parts = [""]
        for part in dict.fromkeys(parts):
            about = _("against %(name)s") % {"name": rival_name}
            if part:
                about += " · " + _("Turn {number}").format(number=part)
            people, model = ([o for o in given if o.answer.part == part] for given in (said, judge))
            yield Line((name, part, rival.key), self.labels[name], about, people, model)

    def screen_lines(self, named: Sequence[tuple[FoundOutput, str]], screen: Screen) -> list[Line]:
        """Answers about several outputs together, each once."""
        answers: dict[tuple[str, str, str, str], Answer] = {}
        names = defaultdict(list)
        for output, name in named:
            for one in (one for one in output.answers if OF_SCREEN in one.extra):
                answers[key := (one.criterion, one.part, one.rater, one.task)] = one
                names[key].append(name)
        lines: dict[Place, Line] = {}
        for key, answer in answers.items():
            said, about = self.said(answer, screen), " · ".join(names[key])
            place = (answer.criterion, answer.part, about)
            if said.shown.text or said.is_long:
                lines.setdefault(place, Line(place, self.labels[place[0]], about)).said.append(said)
        return list(lines.values())


def _remark(answer: Answer) -> str:
    return str(answer.extra.get("comment") or answer.extra.get("reason") or "")


def _outcome(answer: Answer, outcome: str) -> RaterAnswer:
    verdict = VERDICTS.get(answer.extra.get(VERDICT, ""))
    words = _(verdict) if verdict else _outcome_in_words(outcome)
    return RaterAnswer(answer, ShownAnswer(words), remark=_remark(answer))


def _outcomes(criterion: str, own: list[Answer], rivals: list[Answer]) -> Iterator[RaterAnswer]:
    ranks = {(a.rater, a.task, a.part): float(a.value) for a in rivals if a.criterion == criterion}
    for answer in own:
        other = ranks.get((answer.rater, answer.task, answer.part))
        if answer.criterion == criterion and other is not None:
            lead = other - float(answer.value)
            yield _outcome(answer, "win" if lead > 0 else "loss" if lead < 0 else "tie")
