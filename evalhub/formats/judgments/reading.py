"""From whatever the caller holds to one study for each group, or to a question."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.phrases import phrase
from evalhub.core.progress import Progress, no_progress
from evalhub.core.study import Study
from evalhub.errors import InputError
from evalhub.formats.directions import stated_direction
from evalhub.formats.judgment_mapping import (
    ANSWER_ROLES,
    CriterionMapping,
    JudgmentMapping,
    is_same_name,
)
from evalhub.formats.judgments.applying import GROUP, apply_mapping
from evalhub.formats.judgments.criteria import settle_criteria
from evalhub.formats.judgments.judge_scores import is_named
from evalhub.formats.judgments.levels import LABEL_LEVELS
from evalhub.formats.judgments.parsed import Decoded, Findings, Question, Sample, no_judgments
from evalhub.formats.judgments.proposal import propose
from evalhub.formats.judgments.released import studies_of_release
from evalhub.formats.judgments.reshape import spelt
from evalhub.formats.judgments.sheet import Sheet, joined, listed, per_value
from evalhub.formats.judgments.side_files import SideFiles, scores_of_pair
from evalhub.formats.judgments.sources import Sources
from evalhub.formats.judgments.studies import build_study, check_ids
from evalhub.formats.judgments.tools import OWN, own
from evalhub.formats.mapping import Columns, as_names
from evalhub.formats.names import plain_name
from evalhub.formats.text import FilePath
from evalhub.protocols import load_protocol

GivenMapping = JudgmentMapping | Mapping[str, Any] | FilePath | None

_MOST_GROUPS = 500
_SAMPLE_ROWS = 5
_CELL_CHARACTERS = 200


@dataclass
class Reading:
    """How files were read. While there are doubts, the studies are only what the proposal gives."""

    mapping: JudgmentMapping
    sample: Sample
    found: Findings
    studies: dict[str, Study] = field(default_factory=dict)
    error: InputError | None = None
    """What keeps the mapping from being applied."""

    def checked(self) -> dict[str, Study]:
        if self.found.doubts:
            doubts = [*self.found.doubts, *filter(None, [self.error])]
            raise Question(doubts, self.mapping, self.sample)
        if self.error:
            raise self.error
        # A misspelt name with a direction would leave the ranking upside down.
        if unknown := self._unknown_names():
            message = _("“%(name)s” is no criterion or metric here. They are: %(names)s.")
            raise InputError(message % {"name": unknown[0], "names": listed(self._names(), 50)})
        return self.studies

    def _names(self) -> dict[str, None]:
        criteria = [one.name for own in self.studies.values() for one in own.design.criteria]
        metrics = [one.name for own in self.studies.values() for one in own.metrics]
        return dict.fromkeys([*criteria, *metrics])

    def _unknown_names(self) -> list[str]:
        known = [*self._names(), *self.found.headers, *self.found.headers.values()]
        return [
            said for said in self.mapping.criteria if not any(is_same_name(said, n) for n in known)
        ]

    def forget_unknown_names(self) -> None:
        unknown = self._unknown_names() if self.studies else []
        known = {name: said for name, said in self.mapping.criteria.items() if name not in unknown}
        self.mapping = self.mapping.changed(criteria=known)

    @property
    def adjustable(self) -> set[str]:
        """The criteria whose level and direction no layout has fixed."""
        return self.found.headers.keys() - self.found.criteria.keys()

    def better(self, criterion: Criterion) -> Literal["higher", "lower", "none", ""]:
        """As a mapping would say it of the file's values, and empty where that is unknown."""
        if criterion.level in LABEL_LEVELS:
            return "none"
        said = self.mapping.about(criterion.name, self.found.headers[criterion.name])
        if said.better or not criterion.direction_known:
            return said.better or ""
        is_flipped = criterion.level == "rank" and stated_direction(
            self.found.headers[criterion.name], 2
        )
        return "higher" if criterion.higher_is_better or is_flipped else "lower"

    @property
    def whole_mapping(self) -> JudgmentMapping:
        """With the level and direction that each criterion was given."""
        criteria = dict(self.mapping.criteria)
        for one in (one for study in self.studies.values() for one in study.design.criteria):
            if one.name in self.adjustable:
                better = self.better(one)
                known = better if better in ("higher", "lower") else None
                criteria[one.name] = CriterionMapping(level=one.level, better=known)
        return self.mapping.changed(criteria=criteria)


def read_judgments(source: Any, **options: Any) -> dict[str, Study]:
    """A study for each language pair and each group of `by`; a single one has the key "".

    The options are those of `interpret`. A file that could be read in several ways raises
    `Question`.
    """
    return interpret(source, **options).checked()


def interpret(
    source: Any,
    *,
    mapping: GivenMapping = None,
    protocol: str | None = None,
    columns: Columns = None,
    by: str | Sequence[str] | None = None,
    method: str = "default",
    metrics: Sequence[str] = (),
    scores: Any = (),
    control_variate: str | None = None,
    truth: FilePath | None = None,
    progress: Progress = no_progress,
) -> Reading:
    """`source` is a path, several paths, rows or a data frame.

    A `mapping` that names the answers is applied as it stands. Otherwise the rest is proposed.
    `metrics` names columns of metric scores, `scores` are files or data frames of more, and
    `truth` is a file of known answers. `control_variate` names the metric or judge whose scores
    of unjudged items narrow the ranking.
    """
    given = JudgmentMapping.of(mapping or {})
    stated = given.with_columns(columns)
    protocol = protocol or stated.protocol
    stated = stated.changed(
        protocol=protocol and load_protocol(protocol).name, by=as_names(by or stated.by)
    )
    if metrics:
        stated = stated.with_columns({"metric": [*stated["metric"], *as_names(metrics)]})
    is_adjusted = isinstance(scores, pd.DataFrame) or bool(stated.to_dict() or scores or truth)
    if studies := studies_of_release(source, method, is_adjusted):
        return Reading(stated, Sample([], [], [], []), Findings(), studies)
    side_files, found = SideFiles.of(scores, truth, control_variate or ""), Findings()
    sources = Sources(stated, side_files, found, progress)
    tables = sources.read(source)
    reading = Reading(sources.stated, _sample(tables[0].sheet, sources.sheets), found)
    try:
        progress(_("Checking judgments"), 1, 2)
        rows = _rows(tables, sources, reading, is_whole=bool(given.answer_columns))
        if rows is not None:
            progress(_("Checking judgments"), 2, 2)
            reading.studies = _studies(rows, reading.mapping, found, side_files, method)
    except InputError as error:
        reading.error = error
    found.doubts = list({one.message: one for one in reversed(found.doubts)}.values())[::-1]
    reading.mapping = reading.mapping.with_settings(s for one in found.doubts for s in one.settings)
    return reading


def _sample(sheet: Sheet, sheets: list[str]) -> Sample:
    shown = [name for name in sheet.columns if name not in sheet.unnamed] or sheet.columns
    rows = sheet.frame[shown].head(_SAMPLE_ROWS).map(lambda cell: cell[:_CELL_CHARACTERS])
    return Sample(shown, rows.to_numpy().tolist(), list(sheet.columns), sheets)


def _rows(
    tables: list[Decoded], sources: Sources, reading: Reading, is_whole: bool
) -> pd.DataFrame | None:
    """The judgments of all the tables. The mapping that is shown is the first one in doubt."""
    found = reading.found
    frames: list[pd.DataFrame] = []
    is_shown = False
    while tables:
        # Only the rows are needed from here on, and a large sheet should not outlive them.
        decoded = tables.pop(0)
        mapping, choices = _mapping_of(decoded, sources, found, is_whole)
        if not frames or (found.doubts and not is_shown):
            reading.mapping, is_shown = mapping, bool(found.doubts)
            reading.sample = _sample(decoded.sheet, sources.sheets)
            reading.sample.choices = [] if decoded.is_whole else reading.sample.choices + choices
        if decoded.is_whole:
            replaced = ANSWER_ROLES if mapping.answer_columns else ()
            fixed = {role: own for role, own in decoded.columns.items() if role not in replaced}
            mapping = mapping.changed(columns=fixed | mapping.columns)
        if decoded.tool == OWN:
            frames.append(own.observations(decoded.sheet, mapping))
        elif mapping.answer_columns:
            mapping = mapping.with_settings(
                s for one in found.doubts for s in one.settings if s.name == "by"
            )
            frames.append(apply_mapping(decoded, mapping, found))
        elif found.doubts:
            return None
        else:
            raise decoded.sheet.error(_("No column seems to hold answers."))
        if frames[-1].empty:
            raise no_judgments(decoded.sheet.error("").file)
    rows = pd.concat(frames, ignore_index=True)
    for name in rows.columns.difference(["_line"]):
        if rows[name].dtype != object or rows[name].hasnans:
            rows[name] = rows[name].astype(object).fillna("")
    if len(frames) > 1 and not found.design:
        _spell_criteria_alike(rows)
    return rows


def _mapping_of(
    decoded: Decoded, sources: Sources, found: Findings, is_whole: bool
) -> tuple[JudgmentMapping, list[str]]:
    """The table's mapping, and the paths and patterns that were found in it."""
    sheet, stated = decoded.sheet, sources.stated
    stated = stated.changed(
        tool=stated.tool or decoded.tool,
        columns={
            role: tuple(spelt(sheet, name) for name in names)
            for role, names in stated.columns.items()
        },
        by=tuple(spelt(sheet, name) for name in stated.by),
    )
    if decoded.is_whole:
        return stated, []
    mapping, choices = stated, []
    if not is_whole:
        draft = propose(decoded, stated, found, sources.several_files)
        mapping, choices = draft.mapping, draft.compound
    each = {} if mapping.each == "criterion" else dict.fromkeys(ANSWER_ROLES, mapping.each)
    said = (
        f"{each.get(role, role)}={n}" for role, own in mapping.columns.items() for n in own[:12]
    )
    found.notes.insert(0, phrase("Columns read: %(columns)s.", columns=", ".join(said)))
    return mapping, choices


def _spell_criteria_alike(rows: pd.DataFrame) -> None:
    """One file's column `Score` is another's `score`."""
    first = {plain_name(name): name for name in rows["criterion"].unique()[::-1]}
    rows["criterion"] = per_value(rows["criterion"], lambda name: first[plain_name(name)])


def _studies(
    rows: pd.DataFrame,
    mapping: JudgmentMapping,
    found: Findings,
    side_files: SideFiles,
    method: str,
) -> dict[str, Study]:
    found.layout = found.layout or phrase("a table with a row for each judgment")
    side_files.add_to(rows, mapping, found)
    if not found.design:
        check_ids(rows)
    design = replace(settle_criteria(rows, mapping, found), method=method)
    if side_files.control_variate:
        options = {**design.options, "control_variate": side_files.control_variate}
        design = replace(design, options=options)
    studies = {}
    for name, group in _groups(rows):
        scores = scores_of_pair(side_files.scores, group["pair"].iloc[0] if "pair" in group else "")
        studies[name] = build_study(group, design, scores, mapping, not found.design)
    _check_control_variate(side_files.control_variate, studies)
    return studies


def _check_control_variate(name: str, studies: Mapping[str, Study]) -> None:
    known = dict.fromkeys(one.name for study in studies.values() for one in study.metrics)
    if name and not is_named(pd.Series(list(known), dtype="str"), name).any():
        message = _(
            "No scores of judged outputs are named “%(name)s”, so it cannot be the control "
            "variate. These are: %(names)s."
        )
        raise InputError(message % {"name": name, "names": listed(known, 50) or _("none")})


def _groups(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    chosen = [name for name in rows if name.startswith(GROUP)]
    keys = chosen
    if "pair" in rows and rows["pair"].nunique() > 1:
        pairs_in_group = rows.groupby(chosen)["pair"].nunique().max() if chosen else 2
        keys = ["pair", *chosen] if pairs_in_group > 1 else chosen
    if not keys:
        yield "", rows
        return
    names = joined(rows, keys).replace("", "–")
    if names.nunique() > _MOST_GROUPS:
        message = _("This would make more than %(limit)s reports. Group by another column.")
        raise InputError(message % {"limit": _MOST_GROUPS})
    yield from rows.drop(columns=chosen).groupby(names)
