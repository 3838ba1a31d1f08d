"""A campaign's judgments as the rows of its export."""

import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.db.models import F

from annotations.analysis.document_rows import (
    columns_by_system,
    span_checks,
    whole_document_subjects,
)
from annotations.analysis.fair_samples import fair_sample_of
from annotations.analysis.models import SlowMeasurement
from annotations.campaigns.models import Campaign, Item, Output
from annotations.collection.giving_way import giving_way
from annotations.collection.models import Annotator, Chat, Judgment, Task
from annotations.collection.tasks import own_screen, place_in_columns, screen_of
from annotations.database import batches, writing
from evalhub.core.items import Screen
from evalhub.core.progress import Progress, no_progress
from evalhub.core.version import __version__
from evalhub.protocols import Measurement
from evalhub.protocols.documents import column_of

Row = dict[str, Any]
SLOW_SECONDS = 0.002
# A tag with one of these names would be taken for the column.
_RESERVED = {
    *("item", "system", "rater", "criterion", "value", "kind", "seconds", "excluded", "task"),
    *("output", "position", "part", "time", "document", "text", "source", "length", "logprob"),
    *("expected", "round", "pasted", "withdrawn", "status", "revision", "instructions", "design"),
    *("statement", "document_screen", "planted", "expected_spans", "spans_right", "set_aside"),
}


def tag_column(name: str) -> str:
    return f"tag_{name}" if name.lower() in _RESERVED else name


def observation_rows(
    campaign: Campaign, *, everything: bool = False, progress: Progress = no_progress
) -> Iterator[Row]:
    """The latest answers in the order they came, those of excluded raters included.

    `everything` adds superseded and surplus answers, and a `status` that tells them apart.
    """
    judgments = Judgment.objects.filter(task__annotator__campaign=campaign)
    if not everything:
        judgments = judgments.filter(revision=F("task__revision"), task__surplus=False)
    ids = sorted(judgments.values_list("pk", flat=True))
    raters = {annotator.pk: annotator for annotator in campaign.annotators.all()}
    done, set_aside = 0, fair_sample_of(campaign).set_aside
    for batch in giving_way(batches(ids, 500)):
        page = _Page(campaign, batch)
        for judgment in page.judgments:
            rows = page.rows(judgment, raters[judgment.task.annotator_id])
            if set_aside:
                rows = (
                    _marked(row, (judgment.task_id, row["system"]) in set_aside) for row in rows
                )
            if everything:
                status = {"status": _status(judgment), "revision": judgment.revision}
                rows = (row | status for row in rows)
            yield from rows
        page.keep_slow_measurements()
        done += len(batch)
        progress("Reading judgments", done, len(ids))


def output_columns(item: Item, output: Output, system: str) -> Row:
    """What describes one system's output, in the export and in a study's table of outputs."""
    produced = output.systems.get(system, {})
    tags = {
        tag_column(name): value for name, value in (item.tags | produced.get("tags", {})).items()
    }
    known = {"document": item.document or None, "logprob": produced.get("logprob")}
    return {
        "item": item.key,
        "system": system,
        "output": str(output.pk),
        **tags,
        **{name: value for name, value in known.items() if value is not None},
        "source": item.source,
        "text": output.text,
    }


def _marked(row: Row, is_set_aside: bool) -> Row:
    return row | {"set_aside": True} if is_set_aside else row


def _status(judgment: Judgment) -> str:
    if judgment.revision != judgment.task.revision:
        return "superseded"
    return "surplus" if judgment.task.surplus else "latest"


class _Page:
    """Some judgments, with all that they refer to."""

    def __init__(self, campaign: Campaign, ids: list[int]) -> None:
        self.campaign, spec = campaign, campaign.spec
        stored = Judgment.objects.filter(pk__in=ids).select_related("task__unit__item")
        self.judgments = list(stored.order_by("pk"))
        tasks = [judgment.task for judgment in self.judgments]
        self.outputs = Output.objects.in_bulk({pk for task in tasks for pk in task.outputs})
        chats = Chat.objects.filter(task__in=tasks) if campaign.protocol.chat else []
        self.transcripts = {chat.task_id: chat.turns for chat in chats}
        self.method = f"{__version__} {spec.language} {spec.pretokenized}"
        kept = SlowMeasurement.objects.filter(judgment__in=ids, method=self.method)
        self.kept = dict(kept.values_list("judgment", "measurements"))
        self.slow: list[SlowMeasurement] = []

    def rows(self, judgment: Judgment, rater: Annotator) -> Iterator[Row]:
        task, unit = judgment.task, judgment.task.unit
        control: Any = task.control or {}
        screen = (
            screen_of(unit, task.outputs, self.outputs, control) if unit else own_screen(control)
        )
        place_in_columns(screen, task.layout, task.outputs)
        if task.pk in self.transcripts:
            screen.context = self.transcripts[task.pk]
        positions = {shown.key: position for position, shown in enumerate(screen.outputs)}
        common = {
            "rater": rater.name,
            "seconds": judgment.seconds,
            "task": task.public_id,
            "time": judgment.time.isoformat(),
        }
        optional = {
            "round": rater.round,
            "document_screen": task.layout and task.layout["screen"],
            "pasted": judgment.pasted,
            "instructions": self.campaign.instructions_version > 1
            and judgment.instructions_version,
        }
        common |= {name: value for name, value in optional.items() if value}
        for measured in self._measure(judgment, screen):
            position = positions.get(measured.key)
            expected = control.get("expected", {}).get(measured.key, {}).get(measured.criterion)
            output_id = task.outputs[position] if unit and position is not None else None
            checks = span_checks(control, measured, output_id) if control else {}
            if unit and (column := column_of(measured.key)) is not None:
                tags = {tag_column(name): value for name, value in unit.item.tags.items()}
                subjects = whole_document_subjects(task, column, tags)
            else:
                subjects = self._subjects(task, screen, position)
            for about in subjects:
                yield {
                    **common,
                    **about,
                    "criterion": measured.criterion,
                    "value": measured.value,
                    "excluded": rater.excluded or "withdrawn" in about,
                    "position": about.get("position", position),
                    "part": measured.part,
                    **({} if expected is None else {"expected": expected}),
                    **measured.extra,
                    **checks,
                }

    def _subjects(self, task: Task, screen: Screen, position: int | None) -> Iterator[Row]:
        """Who a measurement counts for: every system that produced the output."""
        unit, control = task.unit, task.control or {}
        if unit is None:
            name = control["item"]
            yield {"item": name, "system": "", "output": f"{name}/{position}", "kind": task.kind}
            return
        if position is None:
            about: Row = {"item": unit.item.key, "system": "", "output": f"screen-{unit.pk}"}
            yield about | {"kind": task.kind} | ({"withdrawn": True} if unit.withdrawn else {})
            return
        output = self.outputs[task.outputs[position]]
        # On a screen with one altered text, the others are simply seen a second time.
        altered = control.get("texts")
        kind = "repeat" if altered and str(output.pk) not in altered else task.kind
        columns = columns_by_system(task, output.pk)
        for system in [*output.systems, *output.former_systems] or [""]:
            if columns is not None and system not in columns:
                continue
            about = output_columns(unit.item, output, system)
            if columns:
                about["position"] = columns[system]
            about |= {"kind": kind, "text": screen.outputs[position].text}
            if self.campaign.protocol.blank:
                about["output"] = task.public_id
            if unit.withdrawn or system in output.former_systems:
                about["withdrawn"] = True
            yield about

    def _measure(self, judgment: Judgment, screen: Screen) -> list[Measurement]:
        if judgment.pk in self.kept:
            return [Measurement(**fields) for fields in self.kept[judgment.pk]]
        spec, started = self.campaign.spec, time.thread_time()
        measured = self.campaign.protocol.measure(
            screen,
            judgment.answers,
            seconds=judgment.seconds,
            language=spec.language,
            pretokenized=spec.pretokenized,
        )
        if time.thread_time() - started > SLOW_SECONDS:
            fields = [asdict(one) for one in measured]
            self.slow.append(
                SlowMeasurement(judgment=judgment, method=self.method, measurements=fields)
            )
        return measured

    def keep_slow_measurements(self) -> None:
        if self.slow:
            with writing():
                SlowMeasurement.objects.bulk_create(
                    self.slow,
                    update_conflicts=True,
                    unique_fields=["judgment"],
                    update_fields=["method", "measurements"],
                )
