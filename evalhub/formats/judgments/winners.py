"""Comparisons, as ranks on one screen. A cell names the winner, or the loser."""

import re

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _, gettext_noop
from evalhub.core.phrases import phrase
from evalhub.errors import Setting
from evalhub.formats.cells import is_no_value
from evalhub.formats.judgment_mapping import CONSTANT, SIDES, JudgmentMapping
from evalhub.formats.judgments.mistyped import leave_out
from evalhub.formats.judgments.parsed import Findings, error_in
from evalhub.formats.judgments.sheet import Sheet, joined, per_value, stacked
from evalhub.formats.names import USUAL_NAMES, plain_name

FIRST, SECOND = SIDES
TIE = "tie"
SIDE_TEXTS = ("_first_text", "_second_text")
_TIES = """tie tied tie_bothbad both_bad both_good draw equal same no_preference equally_good
    equally_bad about_the_same both_are_good both_are_bad 一样好 差不多 both neither 平局
    unentschieden"""
_NOUN = (
    r"(?:model|system|sys|response|output|answer|summary|text|option|story|translation|模型|回答)?"
)
_WORDS = {
    **dict.fromkeys([*USUAL_NAMES[FIRST], "first", "x"], FIRST),
    **dict.fromkeys([*USUAL_NAMES[SECOND], "second", "y"], SECOND),
    **dict.fromkeys(map(plain_name, _TIES.split()), TIE),
}
# Signs count, so these are matched as written: -1 is not 1, and `?` is no tie.
_SIGNS = {
    **dict.fromkeys(["A>B", "A>>B", "B<A", "1"], FIRST),
    **dict.fromkeys(["B>A", "B>>A", "A<B", "2"], SECOND),
    **dict.fromkeys(["=", "==", "A=B"], TIE),
}
_LETTERED = re.compile(rf"{_NOUN}(?:([a1])|[b2])")
_IS_BETTER = re.compile(r"((is)?(much|slightly)?better|wins|更好)$")


def side_of(word: str) -> str | None:
    """The side that an answer names by itself, or a tie."""
    if not word[:1].isalpha() or word.replace(" ", "").upper() in _SIGNS:
        return _SIGNS.get(word.replace(" ", "").upper().removesuffix(".0"))
    plain = _IS_BETTER.sub("", plain_name(word))
    if match := _LETTERED.fullmatch(plain):
        return FIRST if match[1] else SECOND
    return _WORDS.get(plain)


def sides_of(winner: pd.Series, first: pd.Series, second: pd.Series) -> pd.Series:
    side = per_value(winner, side_of)
    is_first, is_second = winner == first, winner == second
    # Systems may be called A and B, and so may the sides. Names win only if they explain all.
    if (side.isin(SIDES) & ~is_first & ~is_second).sum() * 20 > (is_first | is_second).sum():
        is_first, is_second = is_first & side.isna(), is_second & side.isna()
    else:
        side = side.mask(side.isin(SIDES))
    return side.mask(is_first, FIRST).mask(is_second, SECOND)


def as_ranks(
    rows: pd.DataFrame, sheet: Sheet, mapping: JudgmentMapping, found: Findings
) -> pd.DataFrame:
    if FIRST in rows and SECOND in rows:
        found.protocol, found.layout = (
            "pairwise",
            found.layout or phrase("comparisons of two systems"),
        )
        rows = _pairs(rows, mapping, found)
    elif "system" in rows and FIRST not in rows:
        found.protocol = "best_worst" if mapping["winner"] and mapping["loser"] else "ranking"
        rows = _best_and_worst(rows, mapping, found)
    else:
        message = _("A comparison needs the systems that were compared.")
        raise sheet.error(message, None, *(Setting("column", role) for role in SIDES))
    if any(name.startswith(CONSTANT) for name in (*mapping.answer_columns, *mapping[FIRST])):
        found.options["positions_shown"] = False
    for name in rows["criterion"].unique():
        found.compared.add(name)
        found.criteria[name] = Criterion(name, "rank", higher_is_better=False, minimum=1)
    return rows


def _asks_for_worst(rows: pd.DataFrame, mapping: JudgmentMapping) -> pd.Series:
    """Where lower is better, as for errors, the system that was picked has lost."""
    is_lower = [
        per_value(rows[column], lambda name: mapping.about(name).better == "lower", bool)
        for column in ("criterion", "_header")
    ]
    return rows["_header"].isin(mapping["loser"]) | is_lower[0] | is_lower[1]


def _refuse_unknown(
    rows: pd.DataFrame, unknown: pd.Series, mapping: JudgmentMapping, found: Findings
) -> None:
    if unknown.any():
        row = unknown.idxmax()
        message = _(
            "“%(value)s” in %(column)s names no winner. A winner is model_a, model_b, tie or a "
            "system's name."
        )
        cell = {"value": rows.at[row, "value"][:40], "column": rows.at[row, "_header"]}
        error = error_in(rows, row, message % cell, settings=[Setting("answer", cell["value"])])
        leave_out(rows[unknown], len(rows), error, mapping, found)


def _pairs(rows: pd.DataFrame, mapping: JudgmentMapping, found: Findings) -> pd.DataFrame:
    first, second, winner = rows.pop(FIRST), rows.pop(SECOND), rows["value"]
    is_stated = winner.isin(list(mapping.answers))
    stated = per_value(winner, lambda text: mapping.answers.get(text, text))
    side = sides_of(winner[~is_stated], first[~is_stated], second[~is_stated]).reindex(rows.index)
    side = side.mask(is_stated, per_value(stated, side_of))
    for name, system in ((FIRST, first), (SECOND, second)):
        side = side.mask(is_stated & (stated == CONSTANT + system), name)
    _refuse_unknown(rows, side.isna() & ~per_value(stated, is_no_value, bool), mapping, found)
    asks_for_worst = _asks_for_worst(rows, mapping)
    side = side.mask(asks_for_worst, side.map({FIRST: SECOND, SECOND: FIRST, TIE: TIE}))
    if same := int((first == second).sum()):
        found.notes.append(phrase("Comparisons of a system with itself left out: %(n)s.", n=same))
    screen = rows.assign(first=first, second=second)
    keys = ["_row", "rater", "item", "first", "second", *(["part"] if "part" in rows else [])]
    repeats = screen.duplicated([*keys[1:], "criterion"]) & ~screen.duplicated([*keys, "criterion"])
    if repeats.any():
        message = gettext_noop("Comparisons that a rater made again, and that all count: %(n)s.")
        found.warnings.append(phrase(message, n=int(repeats.sum())))
    again = screen.groupby([*keys, "criterion"], sort=False).cumcount()
    number = screen.assign(again=again).groupby([*keys, "again"], sort=False).ngroup()
    rows["task"] = rows["_file"] + ":" + per_value(number, lambda n: str(n + 1))
    texts = [{"text": rows.pop(name)} if name in rows else {} for name in SIDE_TEXTS]
    pairs = stacked(
        rows.assign(
            system=system,
            position=str(position),
            value=per_value(side == other, _rank),
            **texts[position],
        )[side.notna() & (first != second)]
        for position, (system, other) in enumerate(((first, SECOND), (second, FIRST)))
    )
    if texts[0]:
        # A study has one text for an item and a system, which would misstate the others' style.
        versions = pairs.groupby(["item", "system"])["text"].transform("nunique")
        pairs["text"] = pairs["text"].mask(versions > 1, "")
    return pairs


def _rank(lost: bool) -> str:
    return "2" if lost else "1"


def _best_and_worst(rows: pd.DataFrame, mapping: JudgmentMapping, found: Findings) -> pd.DataFrame:
    """A row for each system on a screen. The cell holds a system's name, or its slot."""
    winner = per_value(rows["value"], lambda text: mapping.answers.get(text, text))
    rows["task"] = rows["_file"] + ":" + joined(rows, ["_row", "rater", "item"])
    screen = [rows["task"], rows["_header"]]
    is_named = per_value(winner, plain_name) == per_value(rows["system"], plain_name)
    if "_slot" in rows:
        in_slot = per_value(winner, _slot_number) == per_value(rows["_slot"], _slot_number)
        is_named |= in_slot & ~is_named.groupby(screen).transform("any")
    is_gap = per_value(winner, is_no_value, bool)
    is_known = is_named.groupby(screen).transform("any") | (per_value(winner, side_of) == TIE)
    once = ~rows.duplicated(["task", "_header"])
    _refuse_unknown(rows[once], (~is_known & ~is_gap)[once], mapping, found)
    # The best and the worst of one question make one ranking.
    if len(mapping["winner"]) == len(mapping["loser"]) and rows["criterion"].nunique() > 1:
        names = rows.groupby("_header")["criterion"].first()
        best = dict(zip(mapping["loser"], mapping["winner"], strict=True))
        if rows.groupby("_header")["criterion"].nunique().max() == 1:
            rows["criterion"] = per_value(
                rows["_header"], lambda h: names.get(best.get(h), names[h])
            )
    rows["value"] = is_named * _asks_for_worst(rows, mapping).map({True: 1, False: -1})
    rows = rows[is_known]
    keys = ["task", "criterion", "system"]
    rows = rows.assign(value=rows.groupby(keys)["value"].transform("sum")).drop_duplicates(keys)
    screens = rows.groupby(keys[:2], sort=False)["value"]
    ranks = screens.rank(method="dense").astype(int)
    return rows.assign(value=per_value(ranks, str), position=per_value(screens.cumcount(), str))


def _slot_number(text: str) -> str:
    """`B`, `2` and `Summary 2` are one slot."""
    last = re.split(r"[\W_]+|(?<=\D)(?=\d)", text.strip())[-1].lower()
    return str(ord(last) - ord("a") + 1) if len(last) == 1 and last.isalpha() else last
