"""From the rows of one group to its study."""

from dataclasses import replace

import pandas as pd

from evalhub.criteria import Criterion
from evalhub.errors import InputError
from evalhub.formats.cells import as_number, as_truth, is_no_value
from evalhub.formats.judgments import levels, spellings
from evalhub.formats.judgments.choices import Choices
from evalhub.formats.judgments.outputs import add_scores, output_columns, output_table
from evalhub.formats.judgments.sheet import Found, joined, numbers, per_value
from evalhub.formats.names import LANGUAGE_PAIR, plain_name
from evalhub.i18n import _, gettext_noop
from evalhub.phrases import phrase
from evalhub.protocols import load_protocol
from evalhub.study import OBSERVATION_COLUMNS, Design, Study, observation_frame

_LEVEL_NOTES = {
    "interval": gettext_noop("%(name)s: a continuous score."),
    "ordinal": gettext_noop("%(name)s: points on a scale."),
    "binary": gettext_noop("%(name)s: yes or no."),
    "nominal": gettext_noop("%(name)s: labels without an order (--protocol rating reads a scale)."),
    "rank": gettext_noop("%(name)s: ranks within one screen."),
    "text": gettext_noop("%(name)s: text."),
}
_BOOKKEEPING = ("_file", "_line", "_source_language", "_language", "pair")
_ALWAYS_TEXT = ("document", "expected", "round", "edit", "text", "source", "comment")


def settle_criteria(rows: pd.DataFrame, found: Found, choices: Choices) -> Design:
    """The design that all groups share. The rows' values become floats or labels."""
    has_systems = "system" in rows and bool((rows["system"] != "").any())
    parts = rows.groupby("criterion", sort=False).indices
    criteria = {
        name: found.criteria.get(name) or levels.infer(name, rows["value"].iloc[at], has_systems)
        for name, at in parts.items()
    }
    given = choices.protocol or found.protocol
    protocol = given or levels.guess_protocol(list(criteria.values()), rows)
    higher = directions(choices)
    for name, criterion in criteria.items():
        if name not in found.criteria:
            criterion = levels.in_protocol(criterion, protocol, len(parts) == 1, bool(given))
        better = higher.get(plain_name(name), criterion.higher_is_better)
        criteria[name] = replace(criterion, higher_is_better=better)
    if not found.design:
        found.warnings += spellings.look_alikes(rows)
        for name in (name for name, one in criteria.items() if one.level == "nominal"):
            found.warnings += spellings.tidy_labels(rows, rows.index[parts[name]])
    for column in {"value", "expected"} & set(rows):
        cells = rows[["_file", "_line", column]]
        typed = [
            levels.typed(cells.iloc[parts[name]], column, one) for name, one in criteria.items()
        ]
        rows[column] = pd.concat(typed)
    if rows["value"].isna().all():
        raise no_judgments(rows["_file"].iloc[0])
    for name in (name for name in criteria if name not in found.criteria):
        own = rows[["_file", "_line", "value"]].iloc[parts[name]]
        found.warnings += levels.stray_value(own, criteria[name])
    rows["criterion"] = per_value(rows["criterion"], lambda name: criteria[name].name)
    return _design(protocol, list(criteria.values()), found, cited=bool(given))


def no_judgments(file: str | None) -> InputError:
    return InputError(_("There are no judgments here. Check that it is the right file."), file=file)


def directions(choices: Choices) -> dict[str, bool]:
    """Whether higher is better, for each criterion or metric of which the caller has said so."""
    said = {"lower": False, "higher": True}
    return {plain_name(name): said[role] for role in said for name in choices.columns.get(role, ())}


def _design(protocol: str, criteria: list[Criterion], found: Found, cited: bool) -> Design:
    notes: list[str] = [
        phrase("Read as %(layout)s, protocol %(protocol)s.", layout=found.layout, protocol=protocol)
    ]
    if found.design:
        known = {one.name: one for one in (*found.design.criteria, *criteria)}
        design = replace(found.design, protocol=protocol, criteria=tuple(known.values()))
        return replace(design, notes=(*design.notes, *notes))
    notes += found.notes
    for criterion in criteria:
        notes.append(phrase(_LEVEL_NOTES[criterion.level], name=criterion.name))
        if not criterion.higher_is_better and criterion.level != "rank":
            notes.append(phrase("%(name)s: lower is better.", name=criterion.name))
    return Design(
        protocol,
        tuple(criteria),
        citation=load_protocol(protocol).citation if cited else "",
        tags=tuple(found.tags),
        options=found.options,
        notes=tuple(notes),
        warnings=tuple(found.warnings),
    )


def check_ids(rows: pd.DataFrame) -> None:
    has_systems = "system" in rows and (rows["system"] != "").any()
    for role in ("item", "rater", "criterion", *(["system"] if has_systems else [])):
        if (empty := rows[role] == "").any():
            row = rows.loc[empty.idxmax()]
            message = _("The %(role)s is empty in this row. Fill it in, or remove the row.")
            raise InputError(message % {"role": role}, file=row["_file"], line=int(row["_line"]))


def build_study(
    rows: pd.DataFrame, design: Design, scores: pd.DataFrame, choices: Choices, foreign: bool
) -> Study:
    warnings = list(design.warnings)
    design = replace(design, **_languages(rows))
    rows = rows[rows["value"].notna()].drop(columns=list(_BOOKKEEPING), errors="ignore")
    if foreign:
        rows = _with_screens(rows, design, warnings)
        rows, design = _with_ssa(rows, design)
        present = set(rows["criterion"].unique())
        design = replace(design, criteria=tuple(c for c in design.criteria if c.name in present))
    observations = observation_frame(_in_their_types(rows, design, foreign))
    outputs = output_table(observations, design.tags)
    metrics = add_scores(outputs, scores, directions(choices), warnings)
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
    if repeated := int(((again > 0) & (rows.get("kind", "real") == "real")).sum()):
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
        rows["excluded"] = per_value(rows["excluded"], lambda t: as_truth(t) or as_number(t) == 1)
    if "kind" in rows:
        rows["kind"] = rows["kind"].mask(rows["kind"] == "", "real")
    if "time" in rows and foreign:
        rows["time"] = _times(rows["time"])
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


def _protocol_column(cells: pd.Series) -> pd.Series:
    """What a protocol kept beside its values: numbers, flags or text, null where it kept none."""
    filled = [text for text in cells.unique() if text]
    if all(as_number(text) is not None for text in filled):
        return numbers(cells)
    if all(text.lower() in ("true", "false") for text in filled):
        return per_value(cells, as_truth)
    return cells.mask(cells == "")


def _times(cells: pd.Series) -> pd.Series:
    """ISO 8601 from itself or from Unix time. A date such as 01/02/2024 is not guessed at."""
    distinct = pd.Series([text for text in cells.unique() if not is_no_value(text)], dtype=object)
    seconds = numbers(distinct)
    if seconds.notna().all():
        parsed = pd.to_datetime(seconds.where(seconds.between(1e8, 4e9)), unit="s", utc=True)
    else:
        parsed = pd.to_datetime(distinct, format="ISO8601", utc=True, errors="coerce")
    moments = parsed.dt.tz_localize(None).to_numpy().astype("datetime64[us]").astype(str)
    times = {text: f"{at}+00:00" for text, at in zip(distinct, moments, strict=True) if at != "NaT"}
    return per_value(cells, lambda text: times.get(text, ""))
