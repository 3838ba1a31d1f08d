"""From the rows of one group to its study."""

from dataclasses import replace

import pandas as pd

from evalhub.core.i18n import _, gettext_noop
from evalhub.core.kinds import Kind
from evalhub.core.phrases import phrase
from evalhub.core.study import OBSERVATION_COLUMNS, Design, Study, observation_frame
from evalhub.errors import InputError
from evalhub.formats.cells import as_number, as_truth
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.judge_scores import by_output, with_unjudged, with_verdicts
from evalhub.formats.judgments.outputs import (
    add_scores,
    described_metrics,
    output_columns,
    output_table,
    unread_scores,
)
from evalhub.formats.judgments.sheet import joined, numbers, per_value
from evalhub.formats.judgments.times import iso_times
from evalhub.formats.names import LANGUAGE_PAIR
from evalhub.protocols import load_protocol

_BOOKKEEPING = ("_file", "_line", "_source_language", "_language", "pair")
_TICKS = ("x", "✓", "✔", "√", "exclude", "excluded", "rejected")
_ALWAYS_TEXT = ("document", "expected", "round", "edit", "text", "source", "comment", "statement")


def check_ids(rows: pd.DataFrame) -> None:
    has_systems = "system" in rows and (rows["system"] != "").any()
    for role in ("item", "rater", "criterion", *(["system"] if has_systems else [])):
        if (empty := rows[role] == "").any():
            row = rows.loc[empty.idxmax()]
            message = _("The %(role)s is empty in this row. Fill it in, or remove the row.")
            raise InputError(message % {"role": role}, file=row["_file"], line=int(row["_line"]))


def build_study(
    rows: pd.DataFrame,
    design: Design,
    scores: pd.DataFrame,
    mapping: JudgmentMapping,
    foreign: bool,
) -> Study:
    warnings = list(design.warnings)
    design = replace(design, **_languages(rows))
    rows = rows[rows["value"].notna()]
    if foreign:
        warnings += unread_scores(rows)
    rows = rows.drop(columns=list(_BOOKKEEPING), errors="ignore")
    if foreign:
        rows = _with_screens(rows, design, warnings)
        rows, design = _with_ssa(rows, design)
        present = set(rows["criterion"].unique())
        design = replace(design, criteria=tuple(c for c in design.criteria if c.name in present))
    observations = observation_frame(_in_their_types(rows, design, foreign))
    outputs = output_table(observations, design.tags)
    if variate := design.options.get("control_variate"):
        outputs = with_unjudged(outputs, scores, variate)
    corpus = add_scores(outputs, by_output(scores), warnings)
    described = described_metrics(outputs, corpus, mapping, design)
    metrics = tuple(with_verdicts(metric, scores, outputs) for metric in described)
    if foreign:
        observations = observations.drop(columns=output_columns(observations))
    return Study(observations, replace(design, warnings=tuple(warnings)), outputs, metrics)


def _languages(rows: pd.DataFrame) -> dict:
    first, names = rows.iloc[0], ("source_language", "language")
    if named := {name: first[f"_{name}"] for name in names if f"_{name}" in rows}:
        return named
    codes = LANGUAGE_PAIR.fullmatch(first.get("pair", ""))
    return dict(zip(names, codes.groups(), strict=True)) if codes else {}


def _with_screens(rows: pd.DataFrame, design: Design, warnings: list[str]) -> pd.DataFrame:
    """Ranks compare within one screen, which is one rater's ranking of one item."""
    identity = ("item", "system", "rater", "criterion", "part", "kind", "task")
    again = rows.groupby([name for name in identity if name in rows], sort=False).cumcount()
    if "task" not in rows and any(criterion.level == "rank" for criterion in design.criteria):
        return rows.assign(task=joined(rows.assign(again=again), ["rater", "item", "again"]))
    if repeated := int(((again > 0) & (rows.get("kind", Kind.REAL) == Kind.REAL)).sum()):
        message = gettext_noop(
            "Judgments that repeat the same rater, item and system, and all count: %(n)s."
        )
        warnings.append(phrase(message, n=repeated))
    return rows


def _with_ssa(rows: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, Design]:
    """Add the mean of the two labels, a reply that is not sensible being not specific."""
    own = {one.name: one for one in load_protocol(design.protocol).criteria()}
    present = {criterion.name for criterion in design.criteria}
    if "ssa" not in own or "ssa" in present or not {"sensible", "specific"} <= present:
        return rows, design
    keys = [name for name in ("item", "system", "rater", "part", "kind") if name in rows]
    rows = rows.assign(again=rows.groupby([*keys, "criterion"]).cumcount())
    sensible, specific = (rows[rows["criterion"] == name] for name in ("sensible", "specific"))
    labels = specific[[*keys, "again", "value"]].rename(columns={"value": "specific"})
    both = sensible.merge(labels, how="left")
    label = both.pop("specific").mask(both["value"] == 0, 0.0)
    added = [
        both.assign(criterion="specific", value=label),
        both.assign(criterion="ssa", value=(both["value"] + label) / 2),
    ]
    rows = pd.concat([rows[rows["criterion"] != "specific"], *added], ignore_index=True)
    rows = rows.dropna(subset="value").drop(columns="again")
    return rows, replace(design, criteria=(own["ssa"], *design.criteria))


def _in_their_types(rows: pd.DataFrame, design: Design, foreign: bool) -> pd.DataFrame:
    for name in {"seconds", "position"} & set(rows):
        rows[name] = rows[name] if rows[name].dtype == float else numbers(rows[name].astype(str))
    if "excluded" in rows:
        rows["excluded"] = per_value(rows["excluded"], _is_ticked)
    if "kind" in rows:
        rows["kind"] = rows["kind"].mask(rows["kind"] == "", Kind.REAL.value)
    if "time" in rows and foreign:
        rows["time"] = iso_times(rows["time"])
    if "document" in rows and ((rows["document"] == "") | (rows["document"] == rows["item"])).all():
        del rows["document"]
    if "output" not in rows:
        rows["output"] = joined(
            rows.assign(system=rows.get("system", "")), ["item", "system"], "\x1f"
        )
    kept_as_text = {*OBSERVATION_COLUMNS, *_ALWAYS_TEXT, *design.tags, *output_columns(rows)}
    for name in set(rows) - kept_as_text:
        rows[name] = _protocol_column(rows[name])
    return rows


def _is_ticked(text: str) -> bool:
    return bool(as_truth(text)) or as_number(text) == 1 or text.lower() in _TICKS


def _protocol_column(cells: pd.Series) -> pd.Series:
    """What a protocol kept beside its values: numbers, flags or text, null where it kept none."""
    filled = [text for text in cells.unique() if text]
    if all(as_number(text) is not None for text in filled):
        return numbers(cells)
    if all(text.lower() in ("true", "false") for text in filled):
        return per_value(cells, as_truth)
    return cells.mask(cells == "")
