"""The one step from a sheet and its mapping to a row for each judgment."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from evalhub.core.i18n import _, gettext_noop
from evalhub.core.kinds import Kind
from evalhub.core.phrases import phrase
from evalhub.core.study import METRIC_PREFIX
from evalhub.errors import Setting
from evalhub.formats import limits
from evalhub.formats.cells import as_text
from evalhub.formats.judgment_mapping import ANSWER_ROLES, ROLES, JudgmentMapping
from evalhub.formats.judgments import vocabulary
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.patterns import PLACEHOLDER, SLOT, label_set
from evalhub.formats.judgments.repeats import name_unnamed_raters, without_copies
from evalhub.formats.judgments.reshape import columns_in, is_compound, reshape, shape_of
from evalhub.formats.judgments.sheet import Sheet, joined, numbers, per_value, stacked, text_frame
from evalhub.formats.judgments.spellings import merge_spellings
from evalhub.formats.judgments.winners import SIDE_TEXTS, as_ranks
from evalhub.formats.material import structured
from evalhub.formats.names import bare_name, plain_name

GROUP = "_group"
_VERBATIM = ("text", "source")
_NOT_COPIED = (*ANSWER_ROLES, "count", "tag", "metric")
_NO_LABEL = "(none)"


def apply_mapping(decoded: Decoded, mapping: JudgmentMapping, found: Findings) -> pd.DataFrame:
    """Columns bear the names of observations and outputs, and hold text."""
    sheet = _a_row_a_vote(decoded.sheet, mapping) if mapping["count"] else decoded.sheet
    shapes: dict[Any, list[str]] = {}
    for name in mapping.answer_columns:
        shapes.setdefault(shape_of(sheet, name), []).append(name)
    names = _criterion_names(sheet, mapping)
    frames = []
    for answers in shapes.values():
        shaped = reshape(sheet, mapping, answers)
        base = _described_rows(shaped, mapping, found)
        frames.append(stacked(_answers(base, shaped, n, names[n], mapping, found) for n in answers))
    rows = frames[0] if len(frames) == 1 else pd.concat(frames).fillna("")
    rows = rows.reset_index(drop=True)
    if not decoded.is_whole:
        merge_spellings(
            rows, found, items_are_texts=bool(set(mapping["item"]) & set(mapping["text"]))
        )
        rows = rows if mapping["count"] else without_copies(rows, sheet, mapping, found)
        _tell_texts_apart(rows, found)
        _mark_degraded_system(rows, found)
    is_comparison = "model_a" in rows or bool(mapping["winner"] or mapping["loser"])
    name_unnamed_raters(rows, found)
    if is_comparison:
        rows = as_ranks(rows, sheet, mapping, found)
    elif mapping.answers:
        rows["value"] = per_value(rows["value"], lambda text: mapping.answers.get(text, text))
    rows = rows[rows["value"] != ""] if (rows["value"] == "").any() else rows
    if not is_comparison and _lists_systems_only(mapping):
        rows = _with_shared_outputs(rows)
    rows = rows.drop(columns=["_row", "_header", "_slot"], errors="ignore")
    return _one_row_a_system(rows) if decoded.shares_outputs else rows


def _a_row_a_vote(sheet: Sheet, mapping: JudgmentMapping) -> Sheet:
    column = sheet.column(mapping["count"][0])
    counts = numbers(sheet[column])
    if (wrong := ~((counts >= 0) & (counts % 1 == 0))).any():
        raise sheet.error(_("A number of votes is a whole number from 0 up."), wrong.idxmax())
    if counts.sum() > limits.ROWS:
        raise limits.too_many_rows(sheet.places["_file"].iloc[0])
    votes = sheet.reshaped(sheet.frame.loc[sheet.frame.index.repeat(counts.astype(int))])
    votes.places["_row"] = range(len(votes))
    return votes


def _described_rows(shaped: Sheet, mapping: JudgmentMapping, found: Findings) -> pd.DataFrame:
    """All that a row says apart from its answers."""
    columns = columns_in(shaped, mapping)
    cells = {
        role: _cells(shaped, role, own) for role, own in columns.items() if role not in _NOT_COPIED
    }
    if "model_a" in columns and len(columns.get("text", ())) == 2:
        del cells["text"]
        cells |= {own: shaped.frame[n] for own, n in zip(SIDE_TEXTS, columns["text"], strict=True)}
    for name in columns.get("metric", ()):
        cells[METRIC_PREFIX + name.removeprefix(METRIC_PREFIX)] = shaped[name]
    tags = {_tag_name(name): shaped[name] for name in columns.get("tag", ())}
    found.tags = list(
        dict.fromkeys([*found.tags, *(["domain"] if "domain" in cells else []), *tags])
    )
    if SLOT in shaped:
        cells["_slot"] = shaped[SLOT]
    rows = pd.concat([text_frame(cells | tags), shaped.places], axis="columns")
    if "item" not in rows and mapping.each != "item":
        rows["item"] = per_value(rows["_row"], lambda row: str(row + 1))
        found.notes.append(phrase("No column names the items, so each row counts as its own."))
    if "kind" in rows:
        rows["kind"] = _kinds(shaped, rows["kind"])
    languages = [name for name in ("source_language", "language") if name in cells]
    if languages and "pair" not in rows:
        rows["pair"] = joined(rows, languages, "-")
    rows = rows.rename(columns={name: f"_{name}" for name in languages})
    if "seconds" in rows and "item" in rows and not rows["_row"].is_unique:
        _share_seconds(rows)
    for number, name in enumerate(mapping.by):
        is_role = name in rows and (name not in shaped or name in ("system", "document"))
        rows[f"{GROUP}{number}"] = rows[name] if is_role else shaped[shaped.column(name)]
    return rows


def _cells(shaped: Sheet, role: str, names: Sequence[str]) -> pd.Series:
    """Several columns are joined, as in `abs/bart`."""
    if role in _VERBATIM:
        return joined(shaped.frame, names, "\n")
    return joined(text_frame({name: shaped[name] for name in names}), names)


def _tag_name(name: str) -> str:
    is_taken = name in ROLES and name not in ("source_language", "language")
    return f"tag:{name}" if is_taken or name.startswith("_") else name


def _kinds(shaped: Sheet, words: pd.Series) -> pd.Series:
    kinds = per_value(words, vocabulary.kind_of)
    if kinds.isna().any():
        row = kinds.isna().idxmax()
        message = _("“%(value)s” is not a kind of task. Use real, repeat or bad_reference.")
        raise shaped.error(message % {"value": words[row][:40]}, row)
    return kinds


def _share_seconds(rows: pd.DataFrame) -> None:
    """One time for a row of many outputs is their total."""
    keys = [name for name in ("_row", "item", "system") if name in rows]
    if rows.groupby("_row")["seconds"].nunique().max() == 1:
        outputs = rows["_row"].map(rows.drop_duplicates(keys)["_row"].value_counts())
        rows["seconds"] = per_value(numbers(rows["seconds"]) / outputs, as_text)


def _criterion_names(sheet: Sheet, mapping: JudgmentMapping) -> dict[str, str]:
    """Each column of answers without its group, remark and placeholders; empty if that is all."""
    headers = mapping.answer_columns
    if mapping.each != "criterion":
        return dict.fromkeys(headers, "")
    short = {name: _stem(name) if is_compound(sheet, name) else bare_name(name) for name in headers}
    distinct = len(set(map(plain_name, short.values()))) == len(headers)
    return short if distinct else {name: name for name in headers}


def _stem(name: str) -> str:
    if re.search(r"[\]}]\.\w|\.\{\w+\}$", name) or name.endswith("[]"):
        steps = (PLACEHOLDER.sub("", step).strip("[]_ ") for step in name.split("."))
        return next((step for step in reversed(list(steps)) if step), "")
    if PLACEHOLDER.fullmatch(name):
        return name[1:-1] if name == "{rank}" else ""
    pieces = PLACEHOLDER.sub("\0", re.sub(r"(?i)^answer\.", "", name)).split("\0")
    stem = max((piece.strip("[]()_-:. ") for piece in pieces), key=len)
    return stem if len(stem) > 1 and not vocabulary.names_a_rater(stem + "1") else ""


def _answers(
    base: pd.DataFrame,
    shaped: Sheet,
    header: str,
    name: str,
    mapping: JudgmentMapping,
    found: Findings,
) -> pd.DataFrame:
    has_path = header.endswith("[]") or PLACEHOLDER.search(header)
    label = _stem(header) if has_path else header
    said: dict[str, Any] = {} if mapping.each == "criterion" else {mapping.each: label or header}
    if mapping.each == "item" and "item" in base:
        said["item"] = per_value(base["item"], lambda item: f"{item}/{header}")
    rows = base.assign(value=_plain_answers(shaped, header), _header=header, **said)
    if "criterion" not in rows:
        others = (one for one in mapping.answer_columns if one in shaped)
        made_up = (
            "score" if any(vocabulary.holds_numbers(shaped, one) for one in others) else "label"
        )
        made_up = "preference" if mapping["winner"] or "model_a" in rows else made_up
        rows["criterion"] = pd.Series(name or made_up, rows.index, object)
    for criterion in rows["criterion"].unique():
        is_own = header in shaped and mapping.each == "criterion" and not PLACEHOLDER.search(header)
        stated = header if is_own and "[]" not in header else name
        found.headers[criterion] = stated or (criterion if "criterion" in base else "")
    return rows[rows["value"] != ""]


def _plain_answers(shaped: Sheet, header: str) -> pd.Series:
    """A list of labels is one answer, in whatever order they stand."""
    cells = shaped[header]
    if not any(text[:1] in "[{" for text in shaped.answers(header).index):
        return cells
    records = per_value(cells, structured)
    flat = records.map(lambda one: not isinstance(one, dict) and _is_flat(one))
    if not flat.all():
        message = _("The cells of %(column)s hold records. Give the path to the answer in them.")
        raise shaped.error(message % {"column": header}, flat.idxmin(), Setting("column", "value"))
    return records.map(_as_answer).astype(object)


def _is_flat(cell: Any) -> bool:
    return not isinstance(cell, list) or not any(isinstance(one, dict | list) for one in cell)


def _as_answer(cell: Any) -> str:
    return (label_set(map(as_text, cell)) or _NO_LABEL) if isinstance(cell, list) else cell


def _tell_texts_apart(rows: pd.DataFrame, found: Findings) -> None:
    """Where a system has several texts for one input, each further text is another item."""
    if not {"text", "system"} <= set(rows) or "kind" in rows:
        return
    keys = [name for name in rows if name in ("pair", "item", "system", "part") or GROUP in name]
    texts = per_value(rows["text"], lambda text: vocabulary.loosely(text) or None)
    order = pd.Series(pd.factorize(texts, sort=True)[0], rows.index).where(texts.notna())
    number = order.groupby([rows[name] for name in keys]).rank(method="dense")
    if (later := number > 1).any():
        rows["document"] = rows.get("document", rows["item"])
        rows.loc[later, "item"] += " (" + number[later].astype(int).astype(str).astype(object) + ")"
        message = gettext_noop(
            "Where a system has several texts for one item, each is an output of its own. "
            "Intervals allow for the shared item."
        )
        found.notes.append(phrase(message))


def _mark_degraded_system(rows: pd.DataFrame, found: Findings) -> None:
    if "system" not in rows or "kind" in rows:
        return
    names = [n for n in rows["system"].unique() if plain_name(n) in vocabulary.DEGRADED_SYSTEMS]
    if names:
        kinds = np.where(rows["system"].isin(names), Kind.BAD_REFERENCE.value, Kind.REAL.value)
        rows["kind"] = pd.Series(kinds, rows.index, object)
        message = gettext_noop(
            "%(system)s was read as a degraded system that tests raters, and is not ranked."
        )
        found.notes.append(phrase(message, system=names[0]))


def _lists_systems_only(mapping: JudgmentMapping) -> bool:
    """Whether one answer stands beside a list of the systems that gave the output."""
    others = [*mapping.answer_columns, *mapping["rater"], *mapping["text"]]
    is_list = any(name.endswith("[]") for name in mapping["system"])
    is_plain = not any("[]" in name or PLACEHOLDER.search(name) for name in others)
    return is_list and is_plain and not mapping["output"]


def _with_shared_outputs(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[rows["system"] != ""]
    named = rows[["_row", "system"]].drop_duplicates().sort_values("system")
    systems = rows["_row"].map(named.groupby("_row")["system"].agg("+".join))
    return rows.assign(output=joined(rows.assign(system=systems), ["item", "system"], "\x1f"))


def _one_row_a_system(rows: pd.DataFrame) -> pd.DataFrame:
    """WMT writes `A+B` where two systems gave one output. `Command R+` is just a name."""

    def systems(name: str) -> list[str]:
        return sorted(parts) if all(parts := name.split("+")) else [name]

    if not any(len(systems(name)) > 1 for name in rows["system"].unique()):
        return rows
    split = per_value(rows["system"], systems)
    rows = rows.assign(system=split.map("+".join))
    outputs = joined(rows, ["item", "system"], "\x1f")
    return rows.assign(output=outputs, system=split).explode("system")
