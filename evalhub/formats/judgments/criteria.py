"""The criteria of a file: their levels and directions, and the design that holds them."""

from dataclasses import replace
from typing import Any

import pandas as pd

from evalhub.criteria import Criterion
from evalhub.errors import InputError
from evalhub.formats import directions
from evalhub.formats.cells import as_truth
from evalhub.formats.judgments import levels, scales, spellings, vocabulary
from evalhub.formats.judgments.choices import Choices
from evalhub.formats.judgments.sheet import Found, per_value
from evalhub.formats.names import plain_name
from evalhub.i18n import _, gettext_noop
from evalhub.phrases import phrase
from evalhub.protocols import load_protocol
from evalhub.study import Design

_LEVEL_NOTES = {
    "interval": gettext_noop("%(name)s: a continuous score."),
    "ordinal": gettext_noop("%(name)s: points on a scale."),
    "binary": gettext_noop("%(name)s: yes or no."),
    "nominal": gettext_noop("%(name)s: labels without an order (--protocol rating reads a scale)."),
    "rank": gettext_noop("%(name)s: ranks within one screen."),
    "text": gettext_noop("%(name)s: text."),
}
_UNORDERED = gettext_noop(
    "The answers under %(name)s are labels of no known order, so they rank no systems. If they "
    "are a scale, write each with its number, as in “4 - good”."
)
_TAKEN_AS_HIGHER = gettext_noop(
    "Higher values of %(name)s were taken to be better. If lower ones are, add "
    "--column lower=%(name)s."
)
_SSA_NAMES = {"sensibleness": "sensible", "specificity": "specific"}


def settle_criteria(rows: pd.DataFrame, found: Found, choices: Choices) -> Design:
    """The design that all groups share. The rows' values become floats or labels."""
    has_systems = "system" in rows and bool((rows["system"] != "").any())
    parts = rows.groupby("criterion", sort=False).indices
    given = choices.protocol or found.protocol
    inferred = [name for name in parts if name not in found.criteria]
    criteria = {name: found.criteria.get(name) or Criterion(name, "text") for name in parts}
    for name in inferred:
        _number_words(rows, rows.index[parts[name]], found, given, has_systems)
        values, header = rows["value"].iloc[parts[name]], found.headers.get(name, name)
        criteria[name] = levels.infer(name, values, has_systems, header)
    _name_as_ssa(criteria, inferred)
    protocol = given or levels.guess_protocol(list(criteria.values()), rows)
    for name in inferred:
        criteria[name] = levels.in_protocol(criteria[name], protocol, len(parts) == 1, bool(given))
    if not found.design:
        found.warnings += spellings.look_alikes(rows)
        for name in (name for name, one in criteria.items() if one.level == "nominal"):
            found.warnings += spellings.tidy_labels(rows, rows.index[parts[name]])
            found.warnings += [phrase(_UNORDERED, name=name)] if has_systems and not given else []
    for column in {"value", "expected"} & set(rows):
        cells = rows[["_file", "_line", column]]
        typed = [
            levels.typed(cells.iloc[parts[name]], column, one) for name, one in criteria.items()
        ]
        rows[column] = pd.concat(typed)
    if rows["value"].isna().all():
        raise no_judgments(rows["_file"].iloc[0])
    for name in criteria:
        criteria[name] = _directed(name, criteria[name], rows, parts[name], found, choices)
    for name in inferred:
        own = rows[["_file", "_line", "value"]].iloc[parts[name]]
        found.warnings += levels.stray_value(own, criteria[name])
    rows["criterion"] = per_value(rows["criterion"], lambda name: criteria[name].name)
    return _design(protocol, list(criteria.values()), found, cited=bool(given))


def _directed(
    name: str, criterion: Criterion, rows: pd.DataFrame, at: Any, found: Found, choices: Choices
) -> Criterion:
    """The caller's word on which way is better comes first, then a remark in the header."""
    header = found.headers.get(name, name)
    higher = choices.direction(name, header, criterion.name)
    if higher is None and name not in found.criteria and criterion.level not in levels.LABEL_LEVELS:
        higher = directions.stated_direction(header, rows["value"].iloc[at].astype(float).max())
        in_doubt = higher is None and any(map(directions.leaves_doubt, (name, header)))
        if in_doubt and criterion.higher_is_better:
            found.warnings.append(phrase(_TAKEN_AS_HIGHER, name=name))
    if higher and criterion.level == "rank":
        ranks = rows["value"].iloc[at]
        rows.loc[ranks.index, "value"] = ranks.max() + 1 - ranks
        return criterion
    return criterion if higher is None else replace(criterion, higher_is_better=higher)


def no_judgments(file: str | None) -> InputError:
    return InputError(_("There are no judgments here. Check that it is the right file."), file=file)


def _number_words(
    rows: pd.DataFrame, own: pd.Index, found: Found, protocol: str, has_systems: bool
) -> None:
    """Give the words of a scale their points, unless they are more likely meant as classes."""
    name = rows.at[own[0], "criterion"]
    points = scales.points_of(rows.loc[own, "value"].unique())
    if protocol:
        is_scale = load_protocol(protocol).criteria()[0].level not in levels.LABEL_LEVELS
    else:
        is_long = len(set(points.values())) > 3 and not vocabulary.is_label_name(name)
        is_scale = has_systems or is_long
    if not is_scale or all(as_truth(word) is not None for word in points):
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
