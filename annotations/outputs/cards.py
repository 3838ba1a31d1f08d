"""A page's items, each with its outputs side by side."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from django.http import QueryDict

from annotations.outputs.deciding import Control, control_for, field_name
from annotations.outputs.found import FoundOutput, load_outputs, rivals_of
from annotations.outputs.lines import Line, Wording
from annotations.outputs.material import Material, Presenter
from annotations.outputs.notes import Draft, draft_of
from annotations.outputs.reading import Reading
from annotations.quality.adjudication import decidable_criteria
from evalhub.core.criteria import Criterion
from evalhub.core.items import Screen
from evalhub.protocols.shown import short_number


@dataclass
class Row:
    line: Line
    name: str
    control: Control | None


@dataclass
class Column:
    output: FoundOutput
    letter: str
    matches: bool
    """Otherwise it is here because a match was compared with it."""
    rows: list[Row]
    metrics: list[tuple[str, str]]
    tags: list[tuple[str, str]]
    task: dict[str, Any] | None
    note: Draft

    @property
    def can_decide(self) -> bool:
        return any(row.control for row in self.rows)


@dataclass
class Card:
    item: str
    document: str
    source: str
    tags: list[tuple[str, str]]
    material: Material
    columns: list[Column]
    screen_rows: list[Row]
    has_more: bool
    """Whether the item has outputs that are not on this card."""

    @property
    def is_trial(self) -> bool:
        """Whether the item is one run of a task, which then stands in place of a document."""
        return "trial" in dict(self.tags) and self.item.startswith(f"{self.document}/")


class Cards:
    def __init__(
        self, reading: Reading, address: str, *, deciding: bool, refused: QueryDict | None = None
    ) -> None:
        self.reading, self.address, self.refused = reading, address, refused
        self.campaign = campaign = reading.source.campaign
        self.wording = Wording(reading.contents.criteria, campaign.protocol if campaign else None)
        self.to_decide: Mapping[str, Criterion] = {}
        if campaign and deciding:
            several = campaign.protocol.outputs_per_screen > 1
            self.to_decide = {
                name: criterion
                for name, criterion in decidable_criteria(campaign).items()
                if (question := self.wording.questions.get(name))
                and name in reading.contents.criteria
                and not (several and question.about == "screen")
            }

    def of(self, matches: Sequence[Sequence[int]]) -> list[Card]:
        rivals = rivals_of(self.reading, [id_ for own in matches for id_ in own])
        beside = [
            dict.fromkeys([*own, *(r for id_ in own for r in rivals[id_])]) for own in matches
        ]
        shown = [sorted(list(own)[: len(ascii_uppercase)]) for own in beside]
        found = load_outputs(self.reading, [id_ for own in shown for id_ in own])
        by_id = {one.id: one for one in found}
        presenter = Presenter(self.reading.source, found, self.address)
        return [
            self._card([by_id[id_] for id_ in ids], set(own), presenter)
            for ids, own in zip(shown, matches, strict=True)
        ]

    def _card(self, outputs: list[FoundOutput], matches: set[int], presenter: Presenter) -> Card:
        if self.reading.blind:
            # Or each system would always stand in the same place.
            outputs.sort(key=lambda one: hashlib.sha256(one.key.encode()).digest())
        material, first = presenter.material(outputs), outputs[0]
        names = [", ".join(o.systems) or x for o, x in zip(outputs, ascii_uppercase, strict=False)]
        named = list(zip(outputs, names, strict=True))
        shared = [tag for tag in first.tags.items() if all(tag in o.tags.items() for o in outputs)]
        columns, label = [], self.reading.contents.metric_label
        for place, (output, screen) in enumerate(zip(outputs, material.screens, strict=True)):
            rivals = [one for one in named if one[0] is not output]
            to_decide = self.to_decide if output.stored else {}
            lines = self.wording.lines(output, screen, rivals, to_decide=to_decide)
            columns.append(
                Column(
                    output,
                    ascii_uppercase[place],
                    output.id in matches,
                    [self._row(line, output, screen) for line in lines],
                    [(label(n), short_number(v)) for n, v in output.metrics.items()],
                    [tag for tag in output.tags.items() if tag not in shared],
                    material.own[place] if material.own else None,
                    draft_of(output.notes, self.reading.reader.writer, self._refused(output)),
                )
            )
        together = self.wording.screen_lines(named, material.screens[0])
        (count,) = self.reading.index.rows(
            """SELECT count(*) FROM outputs WHERE NOT is_placeholder
            AND item = (SELECT item FROM outputs WHERE id = ?)""",
            first.id,
        )[0]
        rows = [Row(line, "", None) for line in together]
        has_more = count > len(outputs)
        return Card(
            first.item, first.document, first.source, shared, material, columns, rows, has_more
        )

    def _refused(self, output: FoundOutput) -> QueryDict | None:
        return self.refused if self.refused and self.refused.get("output") == output.key else None

    def _row(self, line: Line, output: FoundOutput, screen: Screen) -> Row:
        name, _part, rival = line.place
        criterion, control = self.to_decide.get(name), None
        if self.campaign and criterion and (rival or criterion.level != "rank"):
            question, sent = self.wording.questions[name], self._refused(output)
            control = control_for(line, criterion, question, self.campaign.protocol, screen, sent)
        return Row(line, field_name(line.place), control)
