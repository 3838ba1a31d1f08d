"""Writing the index of a study."""

import json
import os
import sqlite3
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from annotations.outputs.disputes import find_disputes
from annotations.outputs.index import BY_OUTPUT, OF_SCREEN, SCHEMA, Contents, searchable
from annotations.outputs.judged import produced_outputs, screen_answers_for_each_output
from annotations.outputs.transcripts import turns_in
from evalhub.core.design import COHORT
from evalhub.core.kinds import Kind
from evalhub.core.study import METRIC_PREFIX, OBSERVATION_COLUMNS, Study
from evalhub.protocols.shown import spans_in
from evalhub.report.diagnosis import item_lengths
from evalhub.report.gold import gold_by_output
from evalhub.report.observations import LABEL_LEVELS, Observations

MOST_OUTPUTS_A_CARD = 24
_MOST_LABELS = 200
_WRITTEN_COLUMNS = ("comment", "edit", "transcript")
_NO_ANSWER = ("document", "source", "text", "length", "logprob", "design", "suggested_spans")
Rows = Iterable[Sequence[Any]]


@dataclass(frozen=True)
class CampaignDetails:
    """What a campaign knows beyond its study. A file has none of it."""

    rater_keys: Mapping[str, str]
    """By name. The index holds no name, so that erasing one leaves nothing behind."""
    item_words: Mapping[str, str] = field(default_factory=dict)
    output_words: Mapping[str, str] = field(default_factory=dict)
    """What else is shown with a text: turns, facts, references."""


def write_index(
    path: Path,
    study: Study,
    fingerprint: str,
    *,
    stored: CampaignDetails | None = None,
    started: float,
) -> None:
    unfinished = path.with_name(f"{uuid.uuid4().hex}.part")
    unfinished.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(unfinished)) as database:
            database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {SCHEMA}")
            writer = _Writer(database, study, stored)
            writer.write()
            contents = writer.contents(fingerprint, time.thread_time() - started)
            writer.insert("contents", [[json.dumps(asdict(contents))]])
            database.commit()
        with unfinished.open("rb+") as file:
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


class _Writer:
    def __init__(
        self, database: sqlite3.Connection, study: Study, stored: CampaignDetails | None
    ) -> None:
        self.database, self.study, self.stored = database, study, stored
        self.observations = Observations(study)
        self.criteria = {one.name: one for one in study.design.criteria}
        rows = study.observations
        rows = rows[(rows["kind"] == Kind.REAL) & rows["value"].notna()]
        rows = rows[rows["criterion"].isin(list(self.criteria))]
        if "withdrawn" in rows:
            rows = rows[~rows["withdrawn"].eq(True)]
        rows = screen_answers_for_each_output(rows)
        if stored:
            rows = rows.assign(rater=rows["rater"].map(stored.rater_keys).fillna(""))
        self.produced = produced_outputs(study.outputs, rows)
        places = self.produced[["item", "output"]].drop_duplicates()
        self.ids = {place: n for n, place in enumerate(_tuples(places, "item", "output"))}
        self.produced["id"] = self._ids_of(self.produced)
        rows = rows.assign(id=self._ids_of(rows))
        # A shared output has its rows once for each system.
        self.answers = rows[rows["system"] == rows.groupby("id")["system"].transform("first")]

    def _ids_of(self, rows: pd.DataFrame) -> list[int | None]:
        return [self.ids.get(place) for place in _tuples(rows, "item", "output")]

    def insert(self, table: str, rows: Rows) -> None:
        width = len(self.database.execute(f"PRAGMA table_info({table})").fetchall())
        self.database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * width)})", rows)

    def write(self) -> None:
        self._write_outputs()
        self._write_descriptions()
        self._write_answers()
        self.insert("verdicts", self._gold())
        self.insert("verdicts", self._judge())
        for table in BY_OUTPUT:
            self.database.execute(f"CREATE INDEX {table}_by_output ON {table} (output)")
        for column in ("key", "item"):
            self.database.execute(f"CREATE INDEX outputs_by_{column} ON outputs ({column})")

    def _write_outputs(self) -> None:
        stored = self.stored or CampaignDetails({})
        outputs = self.produced.drop_duplicates("id")
        items = outputs.drop_duplicates("item")
        lengths = item_lengths(self.observations).to_dict()
        item_ids = {key: number for number, key in enumerate(items["item"])}
        self.insert(
            "items",
            (
                (
                    item_ids[key],
                    key,
                    document,
                    lengths.get(key),
                    _words(key, source, stored.item_words.get(key)),
                    source,
                )
                for key, document, source in _tuples(items, "item", "document", "source")
            ),
        )
        self.insert(
            "texts",
            (
                (id_, _words(text, stored.output_words.get(original)), text)
                for id_, text, original in _tuples(outputs, "id", "text", "original")
            ),
        )
        key_of = {
            id_: output if self._row_of(original) else _opaque_key(item, output)
            for id_, item, output, original in _tuples(outputs, "id", "item", "output", "original")
        }
        own = self.answers
        own = own[own[OF_SCREEN].isna()] if OF_SCREEN in own else own
        disputes, amounts = find_disputes(own, self.criteria.values())
        self.insert(
            "disputes",
            ((one.output, one.criterion, one.part, key_of.get(one.rival, "")) for one in disputes),
        )
        replaced = set(outputs.loc[outputs["output"] != outputs["original"], "original"])
        seen: Counter[str] = Counter()
        rows, cards = [], dict[tuple[str, int], int]()
        for id_, item, output, original in _tuples(outputs, "id", "item", "output", "original"):
            card = cards.setdefault((item, seen[item] // MOST_OUTPUTS_A_CARD), len(cards))
            seen[item] += 1
            pk, amount = self._row_of(original), amounts.get(id_, 0.0)
            rows.append((id_, key_of[id_], item_ids[item], card, pk, output in replaced, amount))
        self.insert("outputs", rows)
        self.outputs_a_card = len(rows) / max(len(cards), 1)

    def _row_of(self, output: str) -> int | None:
        """A file's outputs are not stored, and neither is a whole document."""
        return int(output) if self.stored and output.isdecimal() else None

    def _write_descriptions(self) -> None:
        produced = self.produced
        self.insert("systems", _tuples(produced[produced["system"] != ""], "id", "system"))
        for name in self.study.design.tags:
            if name in produced:
                tagged = produced[["id", name]].dropna().drop_duplicates()
                pairs = _tuples(tagged, "id", name)
                self.insert(
                    "tags", ((id_, name, str(value)) for id_, value in pairs if value != "")
                )
        for column in (name for name in produced if name.startswith(METRIC_PREFIX)):
            scores, name = produced.groupby("id")[column].mean().dropna(), column.partition(":")[2]
            self.insert("metrics", ((id_, name, score) for id_, score in scores.items()))

    def _write_answers(self) -> None:
        answers, design = self.answers, self.study.design
        described = {*OBSERVATION_COLUMNS, *design.tags, *_NO_ANSWER, COHORT, "id"} - {"round"}
        kept = [n for n in answers if n not in described and not n.startswith(METRIC_PREFIX)]
        columns = ("id", "rater", "criterion", "part", "value", "excluded", "task", *kept)
        rows, writings, errors = [], [], []
        for id_, rater, name, part, value, excluded, task, *cells in _tuples(answers, *columns):
            extra = {n: cell for n, cell in zip(kept, cells, strict=True) if not pd.isna(cell)}
            level = self.criteria[name].level
            value = str(value) if level in LABEL_LEVELS else float(value)
            rows.append((id_, rater, name, part, value, not excluded, task, _as_json(extra)))
            if level == "text":
                writings.append((id_, rater, True, searchable(str(value)), value))
            if extra:
                writings += [(id_, rater, *one) for one in _writings(extra)]
                errors += [
                    (id_, rater, not excluded, *(str(span.get(n) or "") for n in _ERROR_FIELDS))
                    for span in spans_in(extra) or ()
                ]
        self.insert("answers", rows)
        self.insert("writings", dict.fromkeys(writings))
        self.insert("errors", errors)
        self.database.execute(
            """INSERT INTO means SELECT output, criterion, round(avg(value), 9) FROM answers
            WHERE counts AND typeof(value) = 'real' GROUP BY output, criterion"""
        )

    def _gold(self) -> Iterator[Sequence[Any]]:
        for criterion, table in gold_by_output(self.observations).items():
            if criterion.level == "text":
                continue
            table = table.drop_duplicates(["item", "output", "part"])
            cells = _tuples(table, "part", "value", "method")
            for id_, (part, value, method) in zip(self._ids_of(table), cells, strict=True):
                if id_ is not None and not pd.isna(value):
                    value = str(value) if criterion.level in LABEL_LEVELS else float(value)
                    yield id_, "gold", criterion.name, part, value, "", _as_json({"method": method})

    def _judge(self) -> Iterator[Sequence[Any]]:
        for metric in self.study.metrics:
            for row in (one for one in metric.answers if "is_mean" not in one):
                if (id_ := self.ids.get((row["item"], row["output"]))) is not None:
                    extra = {name: row[name] for name in row.keys() - set(OBSERVATION_COLUMNS)}
                    task = f"{row.get('judge', '')}{row['task']}"
                    given = row["part"], row["value"], task, _as_json(extra)
                    yield id_, "judge", metric.criterion, *given

    def _labels(self) -> list[str]:
        nominal = [name for name, one in self.criteria.items() if one.level == "nominal"]
        given = self.answers.loc[self.answers["criterion"].isin(nominal), "value"].astype("str")
        return sorted(given.value_counts().index[:_MOST_LABELS])

    def contents(self, fingerprint: str, seconds: float) -> Contents:
        def distinct(column: str, table: str) -> list[str]:
            sql = f"SELECT DISTINCT {column} FROM {table} WHERE {column} != '' ORDER BY 1"
            return [value for (value,) in self.database.execute(sql)]

        tags = defaultdict(list)
        for name, value in self.database.execute("SELECT DISTINCT name, value FROM tags"):
            tags[name].append(value)
        paths = [path.split("/") for path in distinct("category", "errors")]
        categories = {"/".join(path[: depth + 1]) for path in paths for depth in range(len(path))}
        return Contents(
            fingerprint,
            seconds,
            self.criteria,
            self.study.design.language,
            self.study.design.source_language,
            distinct("name", "systems"),
            distinct("rater", "answers"),
            {name: sorted(values) for name, values in tags.items()},
            distinct("name", "metrics"),
            self._labels(),
            sorted(categories),
            distinct("severity", "errors"),
            self.outputs_a_card,
            {metric.name: metric.signature for metric in self.study.metrics},
        )


_ERROR_FIELDS = ("category", "severity")


def _tuples(rows: pd.DataFrame, *columns: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(rows[name].tolist() for name in columns), strict=True)


def _opaque_key(item: str, output: str) -> str:
    """A key goes into a form, and a name may hold anything, a system's name included."""
    return uuid.uuid5(uuid.NAMESPACE_OID, f"{item}\x1f{output}").hex


def _as_json(extra: Mapping[str, Any]) -> str | None:
    return json.dumps(extra, ensure_ascii=False, default=str) if extra else None


def _words(*texts: str | None) -> str:
    """A line for each, so that no phrase is found across two."""
    return "\n".join(searchable(text) for text in texts if text)


def _writings(extra: Mapping[str, Any]) -> Iterator[tuple[bool, str, str]]:
    for name in _WRITTEN_COLUMNS:
        if text := str(extra.get(name, "")).strip():
            if name == "transcript":
                text = "\n".join(turn["text"] for turn in turns_in(text))
            yield name == "comment", searchable(text), text
