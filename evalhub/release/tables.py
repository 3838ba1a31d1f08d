"""The tables of a release."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from evalhub.core.kinds import Kind
from evalhub.core.phrases import WITHHELD
from evalhub.core.study import METRIC_PREFIX, Design, Study
from evalhub.release.ordering import ordering_criteria
from evalhub.release.parts import Part
from evalhub.release.preferences import preference_rows
from evalhub.report.gold import gold_table
from evalhub.report.observations import MASKED_TEXTS

Row = Mapping[str, Any]
_ABOUT_A_COMMENT = ["item", "system", "rater", "criterion", "task"]


@dataclass(frozen=True)
class Rows:
    rows: list[Row]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Rows":
        cells = frame.astype(object).where(frame.notna(), None)
        return cls([dict(zip(frame, row, strict=True)) for row in cells.itertuples(index=False)])

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row))


def tables_of(part: Part) -> dict[str, Rows]:
    """Those that have rows."""
    study = part.study
    tables = {
        "judgments": Rows.of(_judgments(study)),
        "gold": Rows.of(_readable(gold_table(study), study)),
        "outputs": Rows.of(_readable(study.outputs, study)),
        "comments": Rows.of(_comments(study)),
        **{name: Rows(list(rows)) for name, rows in part.tables.items()},
        "background": Rows(list(part.setup.background)),
    }
    if part.items and ordering_criteria(study.design.criteria):
        tables["preferences"] = Rows(list(preference_rows(study, part.items)))
    return {name: table for name, table in tables.items() if table.rows}


def exported_design(study: Study) -> Design:
    """As an export has it, so that the file of judgments can be read alone."""
    directions = {one.name: one.higher_is_better for one in study.metrics}
    return replace(study.design, options={**study.design.options, "metric_directions": directions})


def _readable(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    return frame.drop(columns=study.design.options.get(MASKED_TEXTS, []), errors="ignore")


def _judgments(study: Study) -> pd.DataFrame:
    """With the texts and scores of the outputs. A degraded copy has neither of its original's."""
    rows, outputs = study.observations, _readable(study.outputs, study)
    judges = {METRIC_PREFIX + one.name for one in study.metrics if one.is_model_judge}
    keys = ["item", "system"]
    added = [name for name in outputs if name not in rows and name not in judges]
    if outputs.empty or rows.empty:
        return rows
    joined = rows[keys].merge(outputs.drop_duplicates(keys)[[*keys, *added]], "left", keys)
    is_original = rows["kind"].isin([Kind.REAL.value, Kind.REPEAT.value]).to_numpy()
    known = joined[added].set_axis(rows.index)[is_original]
    return rows.join(known)


def _comments(study: Study) -> pd.DataFrame:
    rows = study.observations
    written = [one.name for one in study.design.criteria if one.level == "text"]
    found = [rows[rows["criterion"].isin(written)].assign(comment=lambda own: own["value"])]
    if "comment" in rows:
        found.append(rows[rows["comment"].notna() & (rows["comment"] != "")])
    comments = pd.concat(one[[*_ABOUT_A_COMMENT, "comment"]] for one in found)
    return comments[comments["comment"] != WITHHELD]


def of_all_pairs(tables: Mapping[str, Mapping[str, Rows]]) -> dict[str, Rows]:
    """Each kind of table once, with a column for the language pair where there are several."""
    names = dict.fromkeys(name for own in tables.values() for name in own)

    def rows(name: str) -> Iterable[Row]:
        for pair, own in tables.items():
            for row in own[name].rows if name in own else ():
                yield {**row, "pair": pair} if pair else row

    return {name: Rows(list(rows(name))) for name in names}
