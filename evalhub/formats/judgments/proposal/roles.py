"""Roles that columns have by their names, and questions about the roles that none has."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from evalhub.core.i18n import _, gettext_noop
from evalhub.core.kinds import Kind
from evalhub.core.phrases import phrase
from evalhub.formats.judgment_mapping import SIDES
from evalhub.formats.judgments import vocabulary
from evalhub.formats.judgments.proposal import contents
from evalhub.formats.judgments.proposal.draft import Draft
from evalhub.formats.judgments.proposal.items import named_items
from evalhub.formats.judgments.reshape import FILE, SHEET
from evalhub.formats.judgments.sheet import listed
from evalhub.formats.judgments.vocabulary import holds_numbers
from evalhub.formats.names import LANGUAGE_PAIR, plain_name
from evalhub.formats.scores import is_metric_name

_BY_NAME = (
    *("system", "rater", "criterion", "kind", "seconds", "time", "excluded", "task", "position"),
    *("part", "document", "domain", "pair", "source_language", "language", "expected", "text"),
    *("source", "logprob", "length"),
)
_MOST_TAGS, _MOST_TAG_VALUES = 10, 50
_ABOUT_LANGUAGES = re.compile("lang|locale|pair|direction|sprach|语")
_LANGUAGE_COLUMNS = ("lang", "language", "locale", "sprache", "zielsprache", "语言", "语种")
_LANGUAGE = re.compile(r"[a-z]{2,3}([_-][a-z]{2,4})?", re.IGNORECASE)
_ANY_PAIR = re.compile(
    rf"{LANGUAGE_PAIR.pattern}|[A-Za-z]{{2,3}}\s?(->|[-–_→>/2])\s?[A-Za-z]{{2,3}}"
    r"|[A-Z][a-z]+\s?(->|[-–→>]|to)\s?[A-Z][a-z]+|[中英德法日韩俄汉][译到→-]?[中英德法日韩俄汉]"
)
_MAY_HOLD_CRITERIA = (
    "question",
    "question_id",
    "metric",
    "measure",
    "attribute",
    "task",
    "condition",
    "问题",
)
_CONTROLS = {Kind.ATTENTION, Kind.BAD_REFERENCE, Kind.TUTORIAL, Kind.QUALIFICATION, Kind.GOLD}


def name_roles(draft: Draft) -> None:
    _name_by_cells(draft)
    for role in _BY_NAME:
        if role in draft.fixed or draft.has(role) or (role == "system" and _has_sides(draft)):
            continue
        named = draft.named(role) or (draft.named("context") if role == "source" else [])
        if names := [name for name in named if _fits(draft, role, name)]:
            draft.assign(role, *(_texts_shown(draft, names) if role == "source" else names[:1]))
            if role in ("system", "rater"):
                _check_rivals(draft, role, names)
    if "item" not in draft.fixed and (items := named_items(draft)):
        draft.assign("item", *items[0])
    if not (draft.fixed & {"pair", "language"} or draft.has("pair") or draft.has("language")):
        draft.assign("pair", *[name for name in draft.free if _holds_pairs(draft, name)][:1])
    metrics = [
        n for n in draft.free if is_metric_name(draft.label(n)) and holds_numbers(draft.sheet, n)
    ]
    if "metric" not in draft.fixed:
        draft.assign("metric", *metrics)
    _warn_of_controls(draft)


def _has_sides(draft: Draft) -> bool:
    return all(draft.has(side) or draft.named(side) for side in SIDES)


def _texts_shown(draft: Draft, names: list[str]) -> list[str]:
    """An instruction and its input make one source."""
    both = [
        name
        for name in draft.free
        if name in names and plain_name(draft.label(name)) in ("instruction", "input")
    ]
    texts = [name for name in names if contents.holds_texts(draft.sheet, name)]
    return both if len(both) == 2 else (texts or names)[:1]


def _name_by_cells(draft: Draft) -> None:
    """`src` and `tgt` may hold languages rather than texts, and `question` the criteria."""
    sheet = draft.sheet

    def holding(test: Callable[[str], Any], *names: str) -> Iterator[str]:
        for column in filter(None, map(sheet.named, names)):
            if column in draft.free and all(map(test, sheet.answers(column).index)):
                yield column

    source = next(holding(_LANGUAGE.fullmatch, "src", "source"), None)
    target = next(holding(_LANGUAGE.fullmatch, "tgt", "trg", "target"), None)
    if source and target and "pair" not in draft.fixed:
        draft.assign("source_language", source)
        draft.assign("language", target)
    if draft.lacks("criterion") and not draft.named("criterion"):
        names = holding(vocabulary.is_criterion_name, *_MAY_HOLD_CRITERIA)
        draft.assign("criterion", *[name for name in names if sheet.distinct(name) > 1][:1])
        # Beside raters, a column `metric` says what they judged, be that only one thing.
        metric = next(holding(lambda cell: not is_metric_name(cell), "metric"), None)
        if metric and draft.lacks("criterion") and contents.holds_labels(sheet, metric):
            draft.assign("criterion", metric)


def _fits(draft: Draft, role: str, column: str) -> bool:
    """A usual name is not enough where it is also an ordinary word."""
    sheet, label = draft.sheet, plain_name(draft.label(column))
    is_opened = any(name.startswith(f"{column}.") for name in sheet.columns)
    is_shown = role in ("source", "text") and not is_opened
    if column in draft.pool or (contents.holds_records(sheet, column) and not is_shown):
        return False
    match role:
        case "kind":
            kinds = set(map(vocabulary.kind_of, sheet.answers(column).index))
            return None not in kinds and Kind.REAL in kinds
        case "seconds" | "position" | "logprob" | "length":
            return holds_numbers(sheet, column)
        case "task":
            return bool(sheet.named("position")) or label.startswith(("ranking", "screen"))
        case "system" | "rater":
            is_unique = (
                role == "system" and len(sheet) > 50 and sheet.distinct(column) == len(sheet)
            )
            return not (is_unique or contents.holds_texts(sheet, column) or label == "subject")
        case "criterion" | "expected":
            return (
                not contents.holds_texts(sheet, column)
                or sheet.distinct(column) <= 20 < len(sheet) / 5
            )
        case "text" if label == "answer" and holds_numbers(sheet, column):
            return False
        case "text" if label == "answer" and not contents.holds_texts(sheet, column):
            return _has_other_answers(draft, column)
        case "text" | "source":
            # `source` and `MT` may also say where a text came from.
            is_few = len(sheet) > 10 * sheet.distinct(column) and contents.holds_labels(
                sheet, column
            )
            is_origin = is_few and not contents.holds_texts(sheet, column)
            if role == "source":
                return not (is_origin and label == "source")
            return not (is_origin or contents.holds_a_scale(sheet, column))
    return True


def _has_other_answers(draft: Draft, column: str) -> bool:
    others = [name for name in draft.free if name != column]
    named = draft.named("value", others) or any(map(vocabulary.is_criterion_name, others))
    return bool(named or draft.answers)


def _check_rivals(draft: Draft, role: str, names: list[str]) -> None:
    sheet = draft.sheet
    rivals = [name for name in names[1:] if not contents.determines(sheet, names[:1], name)]
    if role == "rater" and rivals:
        message = _("Both %(first)s and %(others)s could name the raters.")
        draft.doubt(message % {"first": names[0], "others": listed(rivals)})
    if role != "system":
        return
    rivals += [
        name
        for name in draft.free
        if name not in rivals
        and _could_name(draft, role, name)
        and not holds_numbers(sheet, name)
        and contents.hints(draft.label(name).lower().replace("source", ""), role)
        and not contents.determines(sheet, names[:1], name)
    ]
    if rivals:
        # Letters may only blind the systems. A model under two conditions is two systems.
        is_blinded = all(len(cell) == 1 for cell in sheet.answers(names[0]).index)
        draft.assign(role, *([] if is_blinded else names[:1]), rivals[0])
        message = _("Both %(first)s and %(others)s could name the systems.")
        draft.doubt(message % {"first": names[0], "others": listed(rivals)})


def _holds_pairs(draft: Draft, column: str) -> bool:
    if not _ABOUT_LANGUAGES.search(plain_name(column)):
        return False
    sheet, items = draft.sheet, draft["item"]
    is_about_pairs = not re.search("model|system", column.lower())
    if is_about_pairs and all(map(_ANY_PAIR.fullmatch, sheet.answers(column).index)):
        return True
    # Languages that share their items' ids would pass for several raters of one output.
    is_language = plain_name(column) in _LANGUAGE_COLUMNS and bool(items)
    return is_language and sheet.distinct(*items, column) > 1.5 * sheet.distinct(*items)


def _warn_of_controls(draft: Draft) -> None:
    """Say so where a system is left out as a control, or where controls may count as real."""
    sheet = draft.sheet
    if "kind" in draft.fixed:
        return
    if draft["kind"] and draft["system"]:
        kinds, systems = sheet[draft["kind"][0]].map(vocabulary.kind_of), sheet[draft["system"][0]]
        if left := set(systems[kinds == Kind.REFERENCE]) - set(systems[kinds == Kind.REAL]) - {""}:
            message = gettext_noop(
                "The column %(column)s marks %(systems)s as a control, so it is not ranked."
            )
            draft.found.warnings.append(
                phrase(message, column=draft["kind"][0], systems=listed(sorted(left)))
            )
    for column in [] if draft["kind"] else draft.named("kind")[:1]:
        if _CONTROLS & set(map(vocabulary.kind_of, sheet.answers(column).index)):
            message = gettext_noop(
                "The column %(column)s seems to mark controls, but every row was counted. To "
                "leave controls out, write real in it for the other rows."
            )
            draft.found.warnings.append(phrase(message, column=column))


def name_files(draft: Draft, several_files: bool) -> None:
    """Several files or sheets are a rater each, unless they could as well be a system each."""
    sheet = draft.sheet
    used = {name for names in (*draft.mapping.columns.values(), draft.mapping.by) for name in names}
    for column in (name for name in (FILE, SHEET) if name in sheet.unnamed and name not in used):
        if not (sheet.distinct(column) > 1 or (column == FILE and several_files)):
            continue
        if role := _role_in_names(draft, list(sheet.answers(column).index)):
            draft.assign(role, column)
            message = _("%(names)s seem to name criteria or language pairs, and not raters.")
            draft.doubt(message % {"names": listed(sheet.answers(column).index)})
        elif draft.lacks("system") and _may_be_systems(draft, column):
            names = list(sheet.answers(column).index)
            role = (
                "rater"
                if draft.lacks("rater") and any(contents.hints(n, "rater") for n in names)
                else "system"
            )
            draft.assign(role, column)
            message = _("%(names)s could each be one system, one rater or one batch.")
            draft.doubt(message % {"names": listed(names)})
        elif draft.lacks("rater") and not _holds_one_system_each(draft, column):
            draft.assign("rater", column)


def _role_in_names(draft: Draft, names: list[str]) -> str:
    if (
        draft.lacks("criterion")
        and len(draft.answers) == 1
        and all(map(contents.mentions_a_criterion, names))
    ):
        return "criterion" if "rater" not in draft.stated.columns or draft.has("rater") else ""
    words = [
        {word for word in re.split(r"[\s._/]", name) if LANGUAGE_PAIR.fullmatch(word)}
        for name in names
    ]
    is_open = draft.lacks("pair") and not draft.has("language") and not draft.stated["item"]
    return "pair" if is_open and all(words) and len(set(map(min, words))) == len(names) else ""


def _may_be_systems(draft: Draft, column: str) -> bool:
    sheet, item = draft.sheet, draft["item"]
    if not any(contents.holds_a_scale(sheet, name) for name in draft.answers if name in sheet):
        return False
    is_shared = bool(item) and sheet.distinct(*item, column) > sheet.distinct(*item)
    return not (
        is_shared
        and draft["text"]
        and not len(contents.conflicting_rows(sheet, item, draft["text"][0]))
    )


def _holds_one_system_each(draft: Draft, column: str) -> bool:
    systems = draft["system"]
    return (
        bool(systems)
        and draft.sheet.distinct(*systems) > 1
        and contents.determines(draft.sheet, [column], systems[0])
    )


def ask_about_absent_roles(draft: Draft, only_hinted: bool = False) -> None:
    """A table may name no systems or no raters. It may also name them in words of its own."""
    is_stated = bool(draft.stated["item"]) and draft.answers_are_fixed
    for role in (role for role in ("system", "rater") if draft.lacks(role) and draft.answers):
        names = [name for name in draft.free if _could_name(draft, role, name)]
        hinted = [name for name in names if contents.hints(draft.label(name), role)]
        unknown = [] if is_stated else _unexplained(draft, role, names)
        if not hinted and (only_hinted or not unknown):
            continue
        unknown.sort(key=lambda name: contents.determines(draft.sheet, draft["item"], name))
        draft.assign(role, *(hinted or (unknown if role == "system" else []))[:1])
        message = (
            _("No column is named as the system, but it could be: %(columns)s.")
            if role == "system"
            else _("No column is named as the rater, but it could be: %(columns)s.")
        )
        draft.doubt(message % {"columns": listed(hinted or unknown)})


def _could_name(draft: Draft, role: str, name: str) -> bool:
    sheet = draft.sheet
    is_other = contents.holds_texts(sheet, name) or contents.holds_records(sheet, name)
    if is_other or contents.holds_times(sheet, name) or name in draft.pool:
        return False
    is_fraction = holds_numbers(sheet, name) and (contents.numbers_in(sheet, name) % 1 != 0).any()
    most = len(sheet) / 2 if role == "rater" else min(len(sheet) / 2, 100)
    return 2 <= sheet.distinct(name) <= most and not is_fraction


def _unexplained(draft: Draft, role: str, names: list[str]) -> list[str]:
    rated = [
        name
        for name in draft.free
        if contents.mentions_a_criterion(draft.label(name))
        and contents.holds_a_scale(draft.sheet, name)
    ]
    return [name for name in names if _is_unexplained(draft, role, name, rated)]


def _is_unexplained(draft: Draft, role: str, name: str, rated: list[str]) -> bool:
    sheet, label = draft.sheet, draft.label(name)
    answers = [one for one in draft.answers if one in sheet]
    if contents.is_clerical(label) or contents.hints(label, "tag") or name in rated:
        return False
    if role == "system" and not any(contents.holds_a_scale(sheet, one) for one in answers):
        return False
    known = [draft["system"], draft["rater"], *([one] for one in answers + rated)]
    if any(
        own and sheet.distinct(*own) < len(sheet) and contents.determines(sheet, own, name)
        for own in known
    ):
        return False
    is_of_items = bool(draft["item"]) and contents.determines(sheet, draft["item"], name)
    if is_of_items and sheet.distinct(name) == sheet.distinct(*draft["item"]):
        return False
    # Numbers that describe each output, such as a count of words, are many and uneven.
    counts = sheet.answers(name)
    return not holds_numbers(sheet, name) or (not is_of_items and counts.min() * 3 >= counts.max())


def add_tags(draft: Draft) -> None:
    """Columns of words that sort the outputs into a few groups."""
    if "tag" in draft.fixed and not draft.mapping["tag"]:
        return
    sheet = draft.sheet
    outputs = [*draft["item"], *draft["pair"], *draft["system"]]
    most = min(_MOST_TAG_VALUES, (sheet.distinct(*outputs) if draft["item"] else len(sheet)) // 2)
    tags = [
        name
        for name in draft.free
        if 2 <= len(sheet.answers(name)) <= most
        and contents.holds_labels(sheet, name)
        and not (
            holds_numbers(sheet, name)
            or contents.holds_texts(sheet, name)
            or name in draft.mapping.split
        )
        and not (contents.is_clerical(name) or contents.hints(name, "id"))
        and (not draft["item"] or contents.determines(sheet, outputs, name))
    ]
    draft.assign("tag", *draft.mapping["tag"], *tags[:_MOST_TAGS])


def add_comment(draft: Draft) -> None:
    """It changes no figure. A row of several raters, systems or items does not say whose it is."""
    if "comment" in draft.fixed or draft.mapping.each != "criterion" or draft.compound:
        return
    sheet = draft.sheet
    written = [
        name
        for name in draft.named("comment")
        if not (holds_numbers(sheet, name) or contents.holds_records(sheet, name))
    ]
    draft.assign("comment", *written[:1])
