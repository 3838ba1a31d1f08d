"""Comparisons as `model_a, model_b, winner`, and WMT's relative rankings."""

import re
from collections.abc import Iterator

import pandas as pd

from evalhub.criteria import Criterion
from evalhub.formats.cells import as_truth, is_no_value
from evalhub.formats.judgments.choices import Choices
from evalhub.formats.judgments.layouts.general import UNKNOWN_RATER
from evalhub.formats.judgments.roles import Roles
from evalhub.formats.judgments.sheet import (
    Found,
    Sheet,
    joined,
    numbers,
    one_row_a_system,
    per_value,
    stacked,
)
from evalhub.formats.names import USUAL_NAMES, bare_name, plain_name
from evalhub.i18n import _, gettext_noop
from evalhub.phrases import phrase

_FIRST, _SECOND, _WINNER = (USUAL_NAMES[role] for role in ("model_a", "model_b", "winner"))
_SIDES = {
    **dict.fromkeys([*_FIRST, "a", "first", "x"], "a"),
    **dict.fromkeys([*_SECOND, "b", "second", "y"], "b"),
    **dict.fromkeys(["tie", "tiebothbad", "bothbad", "bothgood", "draw", "equal", "same"], "tie"),
    **dict.fromkeys(["nopreference", "equallygood", "equallybad", "一样好", "差不多"], "tie"),
    **dict.fromkeys(["both", "neither", "平局", "unentschieden"], "tie"),
}
_SIGNS = {
    **dict.fromkeys(["A>B", "A>>B", "B<A"], "a"),
    **dict.fromkeys(["B>A", "B>>A", "A<B"], "b"),
    **dict.fromkeys(["=", "==", "A=B"], "tie"),
}
_IS_BETTER = re.compile(r"((is)?(much|slightly)?better|wins|更好)$")
_RANKS = {"a": ("1", "2"), "b": ("2", "1"), "tie": ("1", "1")}


def _rank_criterion(name: str) -> Criterion:
    return Criterion(name, "rank", higher_is_better=False, minimum=1)


def _row_numbers(sheet: Sheet) -> pd.Series:
    return pd.Series(range(1, len(sheet) + 1)).astype(str).astype(object)


def read_pairs(sheet: Sheet, choices: Choices) -> Found | None:
    sides = {"model_a": sheet.named(*_FIRST), "model_b": sheet.named(*_SECOND)}
    if not all(column or role in choices.columns for role, column in sides.items()):
        return None
    named = sides | {"winner": sheet.named(*_WINNER), "part": sheet.named("turn")}
    known = {role: [name] for role, name in named.items() if name}
    roles = Roles(sheet, choices, known | {"system": [], "text": [], "task": [], "position": []})
    if not roles["model_a"] or not roles["model_b"]:
        raise sheet.unclear("model_a", "model_b")
    first, second = roles.values("model_a"), roles.values("model_b")
    outcomes = _outcomes(roles, first, second)
    base = roles.base()
    base["task"] = sheet.file + ":" + _row_numbers(sheet)
    base["item"] = base.get("item", base.get("source", _row_numbers(sheet)))
    base["rater"] = base.get("rater", UNKNOWN_RATER)
    tags = roles.add_tags(base)
    rows = stacked(
        base.assign(
            system=system,
            position=str(position),
            criterion=base.get("criterion", name),
            value=outcome.map({side: ranks[position] for side, ranks in _RANKS.items()}),
        )[outcome.notna() & (first != second)]
        for name, outcome in outcomes.items()
        for position, system in enumerate((first, second))
    )
    criteria = {name: _rank_criterion(name) for name in rows["criterion"].unique()}
    notes: list[str] = [phrase("Columns read: %(columns)s.", columns=roles.described())]
    if same := int((first == second).sum()):
        notes.append(phrase("Comparisons of a system with itself left out: %(n)s.", n=same))
    layout = phrase("comparisons of two systems")
    warnings = list(_doubts(roles, first, second))
    return Found(
        sheet, rows, layout, "pairwise", criteria, tags, notes, warnings, roles=roles.columns
    )


def _doubts(roles: Roles, first: pd.Series, second: pd.Series) -> Iterator[str]:
    """Winners that could be read in another way."""
    for column in roles.chosen.get("value") or roles["winner"] or roles["value"]:
        winner = roles.sheet[column]
        words = set(winner.unique())
        sides = {word for word in words if _SIDES.get(plain_name(word)) in ("a", "b")}
        swapped = per_value(first, lambda name: _SIDES.get(plain_name(name)) == "b", bool)
        by_name = (winner == first) | (winner == second)
        if sides and swapped.any() and by_name[winner.isin(sides)].all():
            message = gettext_noop(
                "The winners in %(column)s were read as names of systems. If they are sides, "
                "write model_a and model_b."
            )
            yield phrase(message, column=column)
        if {"0", "2"} <= words and not by_name.any():
            message = gettext_noop(
                "In %(column)s, 1 was read as the first system, 2 as the second and 0 as a tie. "
                "If they mean otherwise, write model_a, model_b and tie."
            )
            yield phrase(message, column=column)
        if nobody := sum(int((winner == word).sum()) for word in words if word.lower() == "none"):
            message = gettext_noop(
                "Comparisons whose winner is “none” were left out: %(n)s. If they are ties, "
                "write tie."
            )
            yield phrase(message, n=nobody)


def _outcomes(roles: Roles, first: pd.Series, second: pd.Series) -> dict[str, pd.Series]:
    """For each criterion, `a`, `b`, `tie` or nothing in each row."""
    sheet = roles.sheet
    if columns := roles.chosen.get("value") or roles["winner"] or roles["value"]:
        return {bare_name(name): _sides(sheet, name, first, second) for name in columns}
    flags = {"a": "winner_model_a", "b": "winner_model_b", "tie": "winner_tie"}
    outcome = pd.Series(None, index=first.index, dtype=object)
    for side, name in flags.items():
        if not (column := sheet.named(name)):
            raise sheet.unclear("winner")
        roles.columns.setdefault("winner", []).append(column)
        outcome[(numbers(sheet[column]) == 1) | per_value(sheet[column], as_truth).eq(True)] = side
    return {"winner": outcome}


def _sides(sheet: Sheet, column: str, first: pd.Series, second: pd.Series) -> pd.Series:
    winner = sheet[column]
    # Signs count, so these are matched as written: -1 is not 1, and `?` is no tie.
    signs = _SIGNS | ({"1": "a", "2": "b", "0": "tie"} if "2" in set(winner) else {})

    def side_of(word: str) -> str | None:
        named = _SIDES.get(_IS_BETTER.sub("", plain_name(word))) if word[:1].isalpha() else None
        return signs.get(word.replace(" ", "").upper(), named)

    side = per_value(winner, side_of)
    by_name = (winner == first) | (winner == second)
    # Systems may be called A and B, and so may the sides. Names win only if they explain all.
    if not (side.isin(["a", "b"]) & ~by_name).any():
        side = side.mask(winner == first, "a").mask(winner == second, "b")
    unknown = side.isna() & ~per_value(winner, is_no_value, bool)
    if unknown.any():
        message = _("“%(value)s” names no winner. Write model_a, model_b, tie or a system's name.")
        row = unknown.idxmax()
        raise sheet.error(message % {"value": winner[row][:40]}, row)
    return side


def read_rankings(sheet: Sheet, choices: Choices) -> Found | None:
    """WMT's files: up to five systems a row, or each ranking written out as its pairs."""
    places = [
        m[1] for name in sheet.columns if (m := re.fullmatch(r"system(\d+)rank", plain_name(name)))
    ]
    slots = [
        (system, rank)
        for place in places
        if (system := sheet.named(f"system{place}id"))
        and (rank := sheet.named(f"system{place}rank"))
    ]
    if len(slots) < 2:
        return None
    item = [name for name in [sheet.named("srcIndex")] if name]
    known = {"system": [s for s, _rank in slots], "value": [r for _system, r in slots]}
    roles = Roles(sheet, choices, known | {"document": []} | ({"item": item} if item else {}))
    if not roles["item"] or not roles["rater"]:
        raise sheet.unclear("item", "rater")
    base = roles.base("system").assign(criterion="rank")
    own_row = sheet.file + ":" + _row_numbers(sheet)
    base["task"] = joined(base, ["rater", "item", "task"]) if "task" in base else own_row
    rows = stacked(base.assign(system=sheet[system], value=sheet[rank]) for system, rank in slots)
    rows = rows[(rows["system"] != "") & ~rows["value"].isin(["", "-1"])]
    if len(slots) == 2:
        rows = _whole_rankings(rows, own_row)
    rows["position"] = rows.groupby("task", sort=False).cumcount().astype(str)
    layout, criteria = phrase("WMT's relative rankings"), {"rank": _rank_criterion("rank")}
    options = {"positions_shown": False}
    return Found(sheet, one_row_a_system(rows), layout, "ranking", criteria, options=options)


def _whole_rankings(rows: pd.DataFrame, own_row: pd.Series) -> pd.DataFrame:
    """Put pairs back together, but only where that implies exactly the pairs in the file."""
    by_task = rows.groupby("task", sort=False)["system"]
    systems = by_task.transform("nunique")
    ranks = rows.groupby(["task", "system"], sort=False)["value"].transform("nunique")
    agrees = (ranks == 1).groupby(rows["task"].to_numpy()).transform("all")
    whole = agrees & (by_task.transform("size") == systems * (systems - 1))
    rows = rows.assign(task=rows["task"].where(whole, own_row[rows.index]))
    return rows.drop_duplicates(["task", "system"])
