"""Which questions go together, and what a protocol needs of an item."""

from collections.abc import Collection, Sequence

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord
from evalhub.protocols.answers import InvalidValue
from evalhub.protocols.conditions import check_conditions
from evalhub.protocols.derived import NO_CLAIM, Derived
from evalhub.protocols.questions import Choice, Edit, Question, Rank, Spans, Stopwatch, Units, YesNo


def check_questions(
    questions: Sequence[Question], derived: Sequence[Derived], outputs: int, has_chat: bool
) -> None:
    criteria = [one for question in questions for one in question.criteria()]
    for names in (
        [q.name for q in questions],
        [c.name for c in criteria] + [d.name for d in derived],
    ):
        if len(set(names)) < len(names):
            raise ValueError(_("Two questions have the same name. Rename one."))
    if sum(isinstance(question, Spans | Edit) for question in questions) > 1:
        raise ValueError(_("A screen has room for one `spans` or `edit` question."))
    for place, question in enumerate(questions):
        _check_question(question, questions[:place], outputs, has_chat)
    if not any(one.required and not one.show_if and one.criteria() for one in questions):
        raise ValueError(_("At least one question must be required, and have no `show_if`."))
    for one in derived:
        usable = {
            criterion.name
            for question in questions
            for criterion in question.criteria()
            if _can_derive(one, question, criterion)
        }
        if not usable.issuperset(one.of):
            raise ValueError(
                _("%(name)s can be derived only from these: %(usable)s.")
                % {"name": one.name, "usable": ", ".join(sorted(usable)) or _("there is none")}
            )


def _can_derive(derived: Derived, question: Question, criterion: Criterion) -> bool:
    each = getattr(question, "each", None)
    if derived.function == "share":
        labels = question.values if isinstance(question, Choice) and not question.multiple else []
        return bool(each) and derived.name in labels and derived.name != NO_CLAIM
    if derived.function == "rubric":
        return each == "check" and isinstance(question, YesNo)
    is_numeric = criterion.level in ("interval", "ordinal", "binary")
    return is_numeric and (derived.function == "mean" or each == "content_unit")


def _check_question(
    question: Question, earlier: Sequence[Question], outputs: int, has_chat: bool
) -> None:
    each = getattr(question, "each", None)
    problem = ""
    if isinstance(question, Rank) and (outputs < 2 or (question.style == "pair" and outputs > 2)):
        problem = _("Set `outputs_per_screen`: 2 for a pair, and at least 2 for other comparisons.")
    elif outputs > 1 and (has_chat or isinstance(question, Stopwatch)):
        problem = _("This works with one output on a screen only.")
    elif each == "claim" and question.about == "screen":
        problem = _("Claims belong to an output. Remove `about: screen`.")
    elif each == "content_unit" and not any(isinstance(other, Units) for other in earlier):
        problem = _("`each: content_unit` needs a question of type `units` before it.")
    elif isinstance(question, YesNo) and question.only_if:
        alike = [
            other.name
            for other in earlier
            if isinstance(other, YesNo) and (other.each, other.about) == (each, question.about)
        ]
        if question.only_if not in alike:
            problem = _("`only_if` must name an earlier `yes_no` question about the same thing.")
    try:
        check_conditions(question, earlier, outputs)
    except ValueError as error:
        problem = problem or str(error)
    if problem:
        raise ValueError(f"{question.name}: {problem}")


def check_needs(needs: Collection[str], item: ItemRecord) -> None:
    each_has_media = item.outputs and all(output.media for output in item.outputs)
    if "media" in needs and not (item.media or each_has_media):
        raise InvalidValue(_("It has no picture. Name its file in a column `image`."))
    if "goal" in needs and not (item.material.get("goal") or item.source):
        raise InvalidValue(_("It has no goal. Add a column `goal`."))
