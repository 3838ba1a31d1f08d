"""A campaign's judgments as the rows of its export."""

import json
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
from annotations.analysis.stored_rows import (
    PAGE,
    StoredItem,
    StoredJudgment,
    StoredOutput,
    stored_judgments,
)
from annotations.campaigns.models import Campaign
from annotations.collection.models import Annotator, Chat, Judgment
from annotations.collection.tasks import own_screen, place_in_columns, screen_from
from annotations.collection.throttle import throttled
from annotations.database import batches, numbers, select, writing
from evalhub.core.design import COHORT
from evalhub.core.items import Screen
from evalhub.core.progress import Progress, no_progress
from evalhub.core.version import __version__
from evalhub.protocols import Measurement
from evalhub.protocols.documents import column_of

Row = dict[str, Any]
Measured = list[tuple[Measurement, int | None]]
"""Each with the position of its output on the screen."""
SLOW_SECONDS = 0.002
# A tag with one of these names would be taken for the column.
_RESERVED = {
    *("item", "system", "rater", "criterion", "value", "kind", "seconds", "excluded", "task"),
    *("output", "position", "part", "time", "document", "text", "source", "length", "logprob"),
    *("expected", "round", "pasted", "withdrawn", "status", "revision", "instructions", "design"),
    *("statement", "document_screen", "planted", "expected_spans", "spans_right", "set_aside"),
    COHORT,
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
    done, fair = 0, fair_sample_of(campaign)
    for batch in throttled(batches(ids, PAGE)):
        page = _Page(campaign, batch)
        for judgment in page.judgments:
            for row in page.rows(judgment, raters[judgment.annotator_id]):
                if fair.set_aside and (judgment.task_id, row["system"]) in fair.set_aside:
                    row["set_aside"] = True
                if fair.cohorts and (cohort := fair.cohorts.get((judgment.task_id, row["system"]))):
                    row[COHORT] = cohort
                if everything:
                    row |= {"status": _status(judgment), "revision": judgment.revision}
                yield row
        page.keep_slow_measurements()
        done += len(batch)
        progress("Reading judgments", done, len(ids))


def output_columns(item: StoredItem, output: StoredOutput, system: str) -> Row:
    """What describes one system's output, in the export and in a study's table of outputs."""
    produced = output.systems.get(system, {})
    row: Row = {"item": item.key, "system": system, "output": str(output.pk)}
    for name, value in (item.tags | produced.get("tags", {})).items():
        row[tag_column(name)] = value
    if item.document:
        row["document"] = item.document
    if produced.get("logprob") is not None:
        row["logprob"] = produced["logprob"]
    row["source"], row["text"] = item.source, output.text
    return row


def _status(judgment: StoredJudgment) -> str:
    if judgment.revision != judgment.latest_revision:
        return "superseded"
    return "surplus" if judgment.surplus else "latest"


class _Page:
    """Some judgments, with all that they refer to."""

    def __init__(self, campaign: Campaign, ids: list[int]) -> None:
        self.campaign, spec = campaign, campaign.spec
        self.judgments = stored_judgments(ids)
        tasks = (judgment.task_id for judgment in self.judgments)
        chats = Chat.objects.filter(task__in=list(tasks)) if campaign.protocol.chat else []
        self.transcripts = {chat.task_id: chat.turns for chat in chats}
        self.method = f"{__version__} {spec.language} {spec.pretokenized}"
        kept = select(
            "SELECT judgment_id, measurements FROM analysis_slowmeasurement "
            f"WHERE judgment_id IN ({numbers(ids)}) AND method = %s",
            self.method,
        )
        self.kept = {pk: json.loads(measurements) for pk, measurements in kept}
        self.slow: list[SlowMeasurement] = []
        self.shares_measurements = campaign.protocol.measures_answers_alone
        self.shared: dict[tuple[str, int], Measured] = {}

    def rows(self, judgment: StoredJudgment, rater: Annotator) -> Iterator[Row]:
        unit, control = judgment.unit, judgment.control
        common = self._common(judgment, rater)
        for measured, position in self._measured(judgment):
            if unit and position is None and (column := column_of(measured.key)) is not None:
                tags = {tag_column(name): value for name, value in unit.item.tags.items()}
                subjects = whole_document_subjects(judgment, column, tags)
            else:
                subjects = self._subjects(judgment, position)
            further = _against_known(judgment, measured, position) if control else measured.extra
            for about in subjects:
                yield {
                    **common,
                    **about,
                    "criterion": measured.criterion,
                    "value": measured.value,
                    "excluded": rater.excluded or "withdrawn" in about,
                    "position": about.get("position", position),
                    "part": measured.part,
                    **further,
                }

    def _measured(self, judgment: StoredJudgment) -> Measured:
        """Most answers on a scale have been given before, and need not be measured again."""
        key = judgment.answers_json, len(judgment.outputs)
        is_shared = self.shares_measurements and judgment.unit is not None
        if is_shared and key in self.shared:
            return self.shared[key]
        screen = self._screen(judgment)
        positions = {shown.key: position for position, shown in enumerate(screen.outputs)}
        found = [(one, positions.get(one.key)) for one in self._measure(judgment, screen)]
        if is_shared:
            self.shared[key] = found
        return found

    def _screen(self, judgment: StoredJudgment) -> Screen:
        if unit := judgment.unit:
            item = unit.item
            screen = screen_from(
                (item.source, item.references, item.context, item.media, item.material),
                [(o.pk, o.text, o.context, o.media, o.material) for o in judgment.outputs],
                unit.stage,
                judgment.control,
            )
        else:
            screen = own_screen(judgment.control)
        if judgment.layout:
            place_in_columns(screen, judgment.layout, [one.pk for one in judgment.outputs])
        if judgment.task_id in self.transcripts:
            screen.context = self.transcripts[judgment.task_id]
        return screen

    def _common(self, judgment: StoredJudgment, rater: Annotator) -> Row:
        row: Row = {
            "rater": rater.name,
            "seconds": judgment.seconds,
            "task": judgment.public_id,
            "time": judgment.time.isoformat(),
        }
        if rater.round:
            row["round"] = rater.round
        if judgment.layout:
            row["document_screen"] = judgment.layout["screen"]
        if judgment.pasted:
            row["pasted"] = True
        if self.campaign.instructions_version > 1:
            row["instructions"] = judgment.instructions_version
        return row

    def _subjects(self, judgment: StoredJudgment, position: int | None) -> Iterator[Row]:
        """Who a measurement counts for: every system that produced the output."""
        unit, kind = judgment.unit, judgment.kind
        if unit is None:
            name = judgment.control["item"]
            yield {"item": name, "system": "", "output": f"{name}/{position}", "kind": kind}
            return
        if position is None:
            about: Row = {"item": unit.item.key, "system": "", "output": f"screen-{unit.pk}"}
            yield about | {"kind": kind} | ({"withdrawn": True} if unit.withdrawn else {})
            return
        output = judgment.outputs[position]
        text = output.text
        # On a screen with one altered text, the others are simply seen a second time.
        if altered := judgment.control.get("texts"):
            kind = kind if str(output.pk) in altered else "repeat"
            text = altered.get(str(output.pk), text)
        columns = columns_by_system(judgment, output.pk)
        for system in [*output.systems, *output.former_systems] or [""]:
            if columns is not None and system not in columns:
                continue
            about = output_columns(unit.item, output, system)
            if columns:
                about["position"] = columns[system]
            about["kind"], about["text"] = kind, text
            if self.campaign.protocol.blank:
                about["output"] = judgment.public_id
            if unit.withdrawn or system in output.former_systems:
                about["withdrawn"] = True
            yield about

    def _measure(self, judgment: StoredJudgment, screen: Screen) -> list[Measurement]:
        if judgment.pk in self.kept:
            return [Measurement(**fields) for fields in self.kept[judgment.pk]]
        spec, started = self.campaign.spec, time.thread_time()
        measured = self.campaign.protocol.measure(
            screen,
            json.loads(judgment.answers_json),
            seconds=judgment.seconds,
            language=spec.language,
            pretokenized=spec.pretokenized,
        )
        if time.thread_time() - started > SLOW_SECONDS:
            fields = [asdict(one) for one in measured]
            self.slow.append(
                SlowMeasurement(judgment_id=judgment.pk, method=self.method, measurements=fields)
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


def _against_known(judgment: StoredJudgment, measured: Measurement, position: int | None) -> Row:
    """A control's further columns, with what it expected."""
    control = judgment.control
    expected = control.get("expected", {}).get(measured.key, {}).get(measured.criterion)
    output_id = judgment.outputs[position].pk if judgment.unit and position is not None else None
    known = {} if expected is None else {"expected": expected}
    return known | measured.extra | span_checks(control, measured, output_id)
