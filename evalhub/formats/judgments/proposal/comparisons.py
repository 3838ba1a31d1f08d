"""Tables that compare systems: which they are, and which columns name a winner."""

import re

from evalhub.core.i18n import _
from evalhub.errors import Setting
from evalhub.formats.cells import as_number, as_truth, is_no_value
from evalhub.formats.directions import has_worded_remark, known_direction, words_of
from evalhub.formats.judgment_mapping import CONSTANT, SIDES
from evalhub.formats.judgments import vocabulary
from evalhub.formats.judgments.patterns import SLOT
from evalhub.formats.judgments.proposal import contents
from evalhub.formats.judgments.proposal.answers import is_plain, read_raters_in_headers
from evalhub.formats.judgments.proposal.draft import Draft
from evalhub.formats.judgments.proposal.shapes import SLOT_IN_NAME, families
from evalhub.formats.judgments.sheet import listed, per_value
from evalhub.formats.judgments.winners import FIRST, SECOND, TIE, side_of
from evalhub.formats.names import plain_name

_SIDE_IN_NAME = re.compile(rf"{SLOT_IN_NAME.pattern}|[ab]$")
_LONGEST_NAME = 60
_CODES = ("-1", "0", "0.5", "3", "c", "C")
_JOINTS = ("_vs_", " vs ", " vs. ", "-vs-", "|", "#", "/", ",", "_", "-")


def find_comparison(draft: Draft) -> bool:
    """Whether the table holds comparisons. If so, they are now in the draft."""
    if draft.mapping["winner"] or draft.mapping["loser"]:
        if not draft.has("system") and not draft.is_comparison:
            _find_sides(draft)
    elif not (draft.is_comparison or (draft.lacks("system") and _find_sides(draft))):
        return False
    if draft.is_comparison and not draft.answers:
        _find_winners(draft)
    if draft.is_comparison:
        _read_codes(draft)
    return True


def find_named_winners(draft: Draft) -> None:
    """Answers that are two names and `tie` compare those two, though no column says so."""
    sheet, answers = draft.sheet, draft.answers
    if not draft.lacks("system") or not answers or draft.stated.protocol:
        return
    cells = {cell for name in answers for cell in sheet.answers(name).index}
    names = sorted(cell for cell in cells if side_of(cell) != TIE)
    if len(names) == 2 < len(cells) and not any(contents.holds_a_scale(sheet, n) for n in answers):
        _set_sides(draft, *(CONSTANT + name for name in names))
        draft.reshape(answers)
        message = _("The answers may say which of %(first)s and %(second)s won.")
        draft.doubt(message % {"first": names[0], "second": names[1]})


def find_compared_texts(draft: Draft) -> None:
    """`response_a` and `response_b` are the texts of `model_a` and `model_b`."""
    if not draft.is_comparison or not draft.lacks("text"):
        return
    first, second = (set(words_of(draft[side][0])) for side in SIDES)
    sides = first - second, second - first
    outputs = [name for name in draft.free if contents.mentions_an_output(name)]
    pairs = [
        (one, other)
        for one in outputs
        for other in outputs
        if (set(words_of(one)) - set(words_of(other)), set(words_of(other)) - set(words_of(one)))
        == sides
        and contents.holds_texts(draft.sheet, one)
    ]
    if all(sides) and len(pairs) == 1:
        draft.assign("text", *pairs[0])


def _find_sides(draft: Draft) -> bool:
    sheet = draft.sheet
    slots = families((name for name in draft.free if name in draft.original), _SIDE_IN_NAME)
    named = [name for side in SIDES for name in (draft[side] or draft.named(side))[:1]]
    is_one_of_many = any(len(own) > 2 and set(named) <= set(own.values()) for own in slots.values())
    hold_names = not any(contents.holds_texts(sheet, name) for name in named)
    # Names such as `Code Llama Instruct (7B)` read like texts, but each comes back again and again.
    hold_names |= all(
        max(map(len, sheet.answers(name).index), default=0) < _LONGEST_NAME
        and sheet.distinct(name) * 10 < len(sheet)
        for name in named
    )
    hold_names &= not all(contents.holds_a_scale(sheet, name) for name in named)
    if len(named) == 2 and hold_names and not is_one_of_many:
        _set_sides(draft, *named)
        return True
    won, lost = draft.named("winner")[:1], draft.named("loser")[:1]
    for pattern, own in slots.items():
        if _name_systems(draft, pattern, list(own.values())):
            return _from_slots(draft, pattern, own)
    if won and lost and _name_systems(draft, "system", won + lost) and not draft.answers:
        _set_sides(draft, won[0], lost[0])
        draft.assign("winner", CONSTANT + FIRST)
        draft.reshape(draft.answers)
        return True
    return _from_two_texts(draft, slots)


def _set_sides(draft: Draft, first: str, second: str) -> None:
    draft.assign(FIRST, first)
    draft.assign(SECOND, second)


def _name_systems(draft: Draft, pattern: str, columns: list[str]) -> bool:
    sheet = draft.sheet
    if not all(
        contents.holds_labels(sheet, n, 500) and not contents.holds_texts(sheet, n) for n in columns
    ):
        return False
    if any(contents.holds_a_scale(sheet, name) or name in draft.pool for name in columns):
        return False
    label = pattern.replace(SLOT, " ")
    first, second = (set(sheet.answers(name).index) for name in columns[:2])
    is_shuffled = len(first & second) > 1 and (sheet[columns[0]] != sheet[columns[1]]).mean() > 0.95
    return contents.hints(label, "system") or (is_shuffled and len(first | second) * 3 < len(sheet))


def _from_slots(draft: Draft, pattern: str, columns: dict[str, str]) -> bool:
    message = _("%(columns)s seem to name the systems that were compared.")
    if len(columns) == 2:
        _set_sides(draft, *(columns[slot] for slot in sorted(columns)))
        draft.doubt(message % {"columns": listed(columns.values())})
        return True
    names = {cell for name in columns.values() for cell in draft.sheet.answers(name).index}
    choices = draft.answers or [
        name
        for name in draft.pool or draft.free
        if name not in columns.values()
        and any(contents.hints(name, hint) for hint in ("winner", "worst"))
        and contents.holds_labels(draft.sheet, name, len(names) + len(columns))
    ]
    if not choices:
        return False
    draft.assign("system", pattern)
    _assign_winners(draft, choices)
    draft.reshape(draft.answers)
    draft.doubt(message % {"columns": listed(columns.values())})
    return True


def _from_two_texts(draft: Draft, slots: dict[str, dict[str, str]]) -> bool:
    """Two outputs side by side and a verdict, where no column names their systems."""
    sheet = draft.sheet
    columns = [name for name in sheet.columns if name not in sheet.unnamed | set(draft.answers)]
    outputs = [
        name
        for name in columns
        if contents.mentions_an_output(draft.label(name)) or name in draft.compound
        if not contents.holds_a_scale(sheet, name) and sheet.distinct(name) > min(3, len(sheet) - 1)
    ]
    pairs = [
        sorted(own.values())
        for own in slots.values()
        if len(own) == 2
        and all(n in outputs or contents.holds_texts(sheet, n) for n in own.values())
    ]
    verdicts = draft.answers or _possible_winners(draft, set())
    if not pairs and any(contents.hints(name, "winner") for name in verdicts):
        ends = [
            [n for n in outputs if words_of(n)[end] == words_of(one)[end]]
            for one in outputs
            if words_of(one)
            for end in (-1, 0)
        ]
        pairs = [own for own in ends if len(own) == 2]
    if not pairs or not verdicts or not all(_is_verdict(draft, name, set()) for name in verdicts):
        return False
    if not _split_names(draft):
        first, second = (re.split(r"[_. ]+", name) for name in pairs[0])
        own = [
            "_".join(w for w in mine if w not in other)
            for mine, other in ((first, second), (second, first))
        ]
        names = own if all(len(name) > 1 for name in own) else pairs[0]
        # `overall_writer_better` is true where the writer wins.
        if any(names[1] in words_of(v) and names[0] not in words_of(v) for v in verdicts):
            names.reverse()
        _set_sides(draft, *(CONSTANT + name for name in names))
    draft.assign("text")
    draft.reshape(draft.answers)
    message = _(
        "%(first)s and %(second)s seem to be two outputs that were compared. A ranking is right "
        "only if the systems behind them are the ones proposed."
    )
    draft.doubt(message % {"first": pairs[0][0], "second": pairs[0][1]})
    return True


def _split_names(draft: Draft) -> bool:
    """A column such as `oak_vs_elm` names both."""
    for name in (name for name in draft.free if contents.holds_labels(draft.sheet, name, 500)):
        cells = draft.sheet.answers(name).index
        is_hinted = re.search("pair|model|system|cmp|compar|match|vs", name.lower())
        for joint in _JOINTS:
            if all(cell.count(joint) == 1 for cell in cells) and (is_hinted or "vs" in joint):
                draft.change(split=draft.mapping.split | {name: f"{{{FIRST}}}{joint}{{{SECOND}}}"})
                return True
    return False


def _is_verdict(draft: Draft, name: str, systems: set[str]) -> bool:
    counts = draft.sheet.answers(name)
    fits = [
        bool(side_of(c) or c in systems or as_truth(c) is not None or c in _CODES)
        for c in counts.index
    ]
    is_rating = {"3", "4"} <= set(counts.index) or (
        "5" in counts.index and counts["5"] * 20 > counts.sum()
    )
    return counts[fits].sum() >= 0.75 * counts.sum() > 0 and not is_rating


def _possible_winners(draft: Draft, systems: set[str]) -> list[str]:
    names = [
        name
        for name in draft.free
        if (not draft.pool or name in draft.pool)
        and _is_verdict(draft, name, systems)
        and not (contents.is_clerical(draft.label(name)) or contents.hints(draft.label(name), "id"))
    ]

    def is_in_words(name: str) -> bool:
        counts = draft.sheet.answers(name)
        sides = [
            (cell[0].isalpha() and side_of(cell) in SIDES) or cell in systems
            for cell in counts.index
        ]
        return counts[sides].sum() * 4 > counts.sum()

    def is_hinted(name: str) -> bool:
        is_named = is_plain(draft, name) or vocabulary.rater_and_criterion(name) is not None
        return is_named or any(
            contents.hints(draft.label(name), hint) for hint in ("winner", "worst")
        )

    return [name for name in names if is_in_words(name) or is_hinted(name)] or (
        names if draft.is_comparison else []
    )


def _systems(draft: Draft) -> set[str]:
    return {cell for side in SIDES for cell in draft.sheet.answers(draft[side][0]).index}


def _find_winners(draft: Draft) -> None:
    names = _possible_winners(draft, _systems(draft))
    plain = [*draft.named("winner"), *draft.named("loser")]
    plain = [name for name in plain if name in names or not contents.holds_texts(draft.sheet, name)]
    if read_raters_in_headers(draft, "winner", names):
        return
    names = [name for name in draft.free if name in (*names, *plain)]
    if not names:
        draft.doubt(_("No column seems to name the winners."), None, Setting("column", "winner"))
        return
    _assign_winners(draft, names)
    if draft.lacks("rater") and any(
        list(own.values()) == names for own in families(names).values()
    ):
        draft.change(each="rater")
    asked = [
        draft.label(name)
        for name in names
        if name not in plain and not draft.named("value", [name])
    ]
    asked += [cell for name in draft["criterion"] for cell in draft.sheet.answers(name).index]
    unknown = [name for name in asked if not known_direction(name) or has_worded_remark(name)]
    if swaps := [name for name in draft.free if contents.hints(name, "swap")]:
        message = _(
            "%(column)s may say that the sides were swapped. Winners are read as they stand."
        )
        draft.doubt(message % {"column": swaps[0]})
    if unknown or len(draft.named("winner", names)) + len(draft.named("value", names)) > 1:
        message = _("The better system may be named in %(columns)s, but so may the worse one.")
        draft.doubt(message % {"columns": listed(names)})


def _may_ask_for_worst(name: str) -> bool:
    return contents.hints(name, "worst") or known_direction(name) is False


def _assign_winners(draft: Draft, names: list[str]) -> None:
    worst = list(filter(_may_ask_for_worst, names))
    draft.assign("value")
    draft.assign("winner", *(name for name in names if name not in worst))
    draft.assign("loser", *worst)


def _read_codes(draft: Draft) -> None:
    """Numbers, true and false, and `none` say nothing by themselves about who won."""
    sheet, systems = draft.sheet, _systems(draft)
    columns = [name for name in draft.answers if name in sheet and not name.startswith(CONSTANT)]
    if worst := [
        name
        for name in filter(_may_ask_for_worst, draft.mapping["value"])
        if not draft.mapping.about(name).better
    ]:
        _assign_winners(draft, list(draft.mapping["value"]))
        draft.doubt(_("%(columns)s may ask for the worse system.") % {"columns": listed(worst)})
    cells = {cell for name in columns for cell in sheet[name].unique()}
    cells -= {*systems, *draft.mapping.answers}
    numbers = {as_number(cell) for cell in cells}
    codes: dict[float | None, str]
    if {1, 2} <= numbers and numbers & {0, 3, -1}:
        codes = {1: FIRST, 2: SECOND, 0: TIE, 3: TIE, -1: TIE if 0 not in numbers else ""}
    elif -1 in numbers:
        codes = {1: FIRST, -1: SECOND, 0: TIE}
    else:
        codes = {0: FIRST, 1: SECOND, 0.5: TIE} if 0 in numbers and 2 not in numbers else {}
        codes = {0: TIE, 2: SECOND} if {0, 2} <= numbers else codes
    answers = {cell: codes[number] for cell in cells if (number := as_number(cell)) in codes}
    answers |= {
        cell: FIRST if truth else SECOND
        for cell in cells
        if (truth := as_truth(cell)) is not None and not side_of(cell)
    }
    answers |= {cell: TIE for cell in cells if cell.lower() in ("none", "c")}
    answers |= _sides_that_are_names(draft, columns)
    if answers:
        draft.change(answers=draft.mapping.answers | dict(sorted(answers.items())))
        message = _("The winners are written in a code, which only you can confirm: %(answers)s.")
        draft.doubt(
            message
            % {
                "answers": listed(
                    f"{cell} = {_in_words(answers[cell])}" for cell in sorted(answers)
                )
            }
        )


def _in_words(answer: str) -> str:
    words = {FIRST: _("the first system"), SECOND: _("the second system"), TIE: _("a tie")}
    return words.get(answer) or answer.removeprefix(CONSTANT) or _("no answer")


def _sides_that_are_names(draft: Draft, columns: list[str]) -> dict[str, str]:
    """Systems called A and B, shown in either order, with winners A and B."""
    first = draft.sheet[draft[FIRST][0]]
    cells = {
        cell for name in columns for cell in draft.sheet[name].unique() if not is_no_value(cell)
    }
    sides = {cell for cell in cells - set(draft.mapping.answers) if side_of(cell) in SIDES}
    is_swapped = per_value(first, lambda name: side_of(plain_name(name)) == SECOND, bool).any()
    return (
        {cell: f"{CONSTANT}{cell}" for cell in sides}
        if is_swapped and sides <= _systems(draft)
        else {}
    )
