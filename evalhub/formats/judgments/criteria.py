"""The criteria of a file: their levels and directions, and the design that holds them."""

from dataclasses import replace

import pandas as pd

from evalhub.core.criteria import Criterion, Level
from evalhub.core.i18n import gettext_noop
from evalhub.core.known_answers import expected_range
from evalhub.core.phrases import phrase
from evalhub.core.study import Design
from evalhub.formats.cells import as_truth
from evalhub.formats.directions import has_worded_remark, known_direction, stated_direction
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments import levels, scales, spellings, vocabulary
from evalhub.formats.judgments.parsed import Findings, no_judgments
from evalhub.formats.judgments.sheet import per_value
from evalhub.formats.names import plain_name
from evalhub.protocols import load_protocol

_LEVEL_NOTES = {
    "interval": gettext_noop("%(name)s: a continuous score."),
    "ordinal": gettext_noop("%(name)s: points on a scale."),
    "binary": gettext_noop("%(name)s: yes or no."),
    "nominal": gettext_noop("%(name)s: labels without an order."),
    "rank": gettext_noop("%(name)s: ranks within one screen."),
    "text": gettext_noop("%(name)s: text."),
}
_UNORDERED = gettext_noop(
    "The answers under %(name)s are labels of no known order, so they rank no systems. If they "
    "are a scale, write each with its number, as in “4 - good”."
)
_SSA_NAMES = {"sensibleness": "sensible", "specificity": "specific"}


def settle_criteria(rows: pd.DataFrame, mapping: JudgmentMapping, found: Findings) -> Design:
    """The design that all groups share. The rows' values become floats or labels."""
    has_systems = "system" in rows and bool((rows["system"] != "").any())
    parts = {
        name: rows.index[at] for name, at in rows.groupby("criterion", sort=False).indices.items()
    }
    given = mapping.protocol or found.protocol
    criteria = _levels(rows, parts, mapping, found, has_systems)
    protocol = given or levels.protocol_of(list(criteria.values()), rows)
    values = []
    for name, own in parts.items():
        header = found.headers.get(name, name)
        criterion, level = criteria[name], mapping.about(name, header).level
        if name not in found.criteria:
            criterion = levels.in_protocol(criterion, protocol, len(parts) == 1, bool(given))
        if level and level != criterion.level:
            criterion = levels.of_level(criterion.name, level)
        if criterion.level == "nominal" and not found.design:
            spellings.tidy_labels(rows, own, mapping, found)
            if has_systems and not (given or level):
                found.warnings.append(phrase(_UNORDERED, name=name))
        cells = rows.loc[own, ["_file", "_line", "value"]]
        typed = levels.typed(cells, criterion, mapping, found)
        criteria[name], typed = _directed(criterion, name, typed, mapping, found)
        if name not in found.criteria:
            typed = levels.without_strays(cells, typed, criteria[name], mapping, found)
        if criterion.scorer == "spans" and "spans" in rows and typed.min() >= 0:
            # These penalties are sums of weights, as in a campaign.
            criteria[name] = replace(criteria[name], minimum=0)
        values.append(typed)
    if "expected" in rows:
        known = rows[["_file", "_line"]].assign(value=rows["expected"])
        typed_known = (_known(known.loc[parts[n]], criteria[n], mapping, found) for n in parts)
        rows["expected"] = pd.concat(typed_known)
    rows["value"] = pd.concat(values)
    if rows["value"].isna().all():
        raise no_judgments(rows["_file"].iloc[0])
    rows["criterion"] = per_value(rows["criterion"], lambda name: criteria[name].name)
    return _design(protocol, list(criteria.values()), found, cited=bool(given))


def _known(
    cells: pd.DataFrame, criterion: Criterion, mapping: JudgmentMapping, found: Findings
) -> pd.Series:
    """Known answers are read as answers are, but a range such as `60..100` stays as it is."""
    texts = cells["value"]
    is_range = per_value(texts, lambda cell: ".." in str(cell) and bool(expected_range(cell)), bool)
    typed = levels.typed(cells.assign(value=texts.mask(is_range, "")), criterion, mapping, found)
    return typed.astype(object).mask(is_range, texts) if is_range.any() else typed


def _levels(
    rows: pd.DataFrame,
    parts: dict[str, pd.Index],
    mapping: JudgmentMapping,
    found: Findings,
    has_systems: bool,
) -> dict[str, Criterion]:
    criteria = {}
    for name, own in parts.items():
        if name in found.criteria:
            criteria[name] = found.criteria[name]
            continue
        header = found.headers.get(name, name)
        level = mapping.about(name, header).level
        if level is None and (protocol := mapping.protocol or found.protocol):
            meant: Level | None = load_protocol(protocol).criteria()[0].level
        else:
            meant = level
        if meant not in levels.LABEL_LEVELS:
            _number_words(rows, own, found, is_scale=bool(meant) or has_systems)
        level = level or levels.infer(name, rows.loc[own, "value"], has_systems, header)
        criteria[name] = levels.of_level(name, level)
    _name_as_ssa(criteria, [name for name in parts if name not in found.criteria])
    return criteria


def _directed(
    criterion: Criterion, name: str, values: pd.Series, mapping: JudgmentMapping, found: Findings
) -> tuple[Criterion, pd.Series]:
    """Which way is better is stated, known or unknown. It is never guessed."""
    if criterion.level in levels.LABEL_LEVELS or name in found.compared:
        return criterion, values
    header = found.headers.get(name, name)
    better = mapping.about(name, header, criterion.name).better
    higher = None if better is None else better == "higher"
    if higher is None and name not in found.criteria:
        higher = stated_direction(header, values.max())
        if higher is None and criterion.level != "rank":
            is_chosen = bool(mapping.protocol or found.protocol)
            higher = _known_direction(criterion, name, header, values, is_chosen)
            criterion = replace(criterion, higher_is_better=True, direction_known=False)
    if criterion.level == "rank":
        # Some count their ranks from 0.
        return criterion, values.max() + 1 - values if higher else values + int(values.min() == 0)
    if higher is not None:
        criterion = replace(criterion, higher_is_better=higher, direction_known=True)
    return criterion, values


def _known_direction(
    criterion: Criterion, name: str, header: str, values: pd.Series, is_chosen: bool
) -> bool | None:
    if has_worded_remark(header) or has_worded_remark(name):
        return None
    # A column `errors` counts errors of every criterion in it. A column `score` may score anything.
    if known_direction(header) is False:
        higher: bool | None = False
    elif criterion.direction_known and (is_chosen or header):
        higher = criterion.higher_is_better
    else:
        higher = known_direction(name) if header else None
    if values.min() < 0 and values.max() <= 0 and higher is False:
        return True  # A penalty that is stored negated.
    is_quality = plain_name(name) == "mqm" and values.max() <= 100 and values.median() > 50
    return True if is_quality else higher


def _number_words(rows: pd.DataFrame, own: pd.Index, found: Findings, is_scale: bool) -> None:
    """Give the words of a scale their points, unless they are more likely meant as classes."""
    name = rows.at[own[0], "criterion"]
    points = scales.points_of(rows.loc[own, "value"].unique())
    is_long = len(set(points.values())) > 3 and not vocabulary.is_label_name(name)
    if not (is_scale or is_long) or all(as_truth(word) is not None for word in points):
        return
    rows.loc[own, "value"] = per_value(rows.loc[own, "value"], lambda t: str(points.get(t, "")))
    if "expected" in rows:
        known = {plain_name(word): str(point) for word, point in points.items()}
        cells = rows.loc[own, "expected"]
        rows.loc[own, "expected"] = per_value(cells, lambda t: known.get(plain_name(t), t))
    words = {str(points[word]): word for word in sorted(points, key=lambda w: (points[w], w))}
    found.options.setdefault("words", {})[name] = words
    listed = ", ".join(f"{word} = {point}" for point, word in words.items())
    message = gettext_noop("%(name)s was read as a scale: %(points)s.")
    found.notes.append(phrase(message, name=name, points=listed))


def _name_as_ssa(criteria: dict[str, Criterion], inferred: list[str]) -> None:
    """Meena's paper calls the two labels by their nouns."""
    own = [name for name in inferred if plain_name(name) in _SSA_NAMES]
    if len(own) == 2 and all(criteria[name].level == "binary" for name in own):
        for name in own:
            criteria[name] = replace(criteria[name], name=_SSA_NAMES[plain_name(name)])


def _design(protocol: str, criteria: list[Criterion], found: Findings, cited: bool) -> Design:
    notes: list[str] = [
        phrase("Read as %(layout)s, protocol %(protocol)s.", layout=found.layout, protocol=protocol)
    ]
    if found.design:
        known = {one.name: one for one in (*found.design.criteria, *criteria)}
        design = replace(found.design, protocol=protocol, criteria=tuple(known.values()))
        return replace(design, notes=(*design.notes, *notes))
    notes += dict.fromkeys(found.notes)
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
        warnings=tuple(dict.fromkeys(found.warnings)),
        adapted=cited and load_protocol(protocol).adapted,
    )
