"""A campaign's outputs as metrics read them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from annotations.campaigns.models import Campaign, Item
from annotations.campaigns.selectors import record_of
from annotations.database import pages
from evalhub.metrics import Metric, Segment, get_metric
from evalhub.metrics.inputs import guessed_language, segment_of

ByOutput = dict[str, dict[str, Any]]
"""Values by system, then by output id."""


def segments_of(items: Iterable[Item]) -> Iterator[tuple[int, Segment]]:
    """Each system's output with its id. Prefetch the items' outputs."""
    for item in items:
        record = record_of(item)
        ids = [output.pk for output in item.outputs.all() for _system in output.systems]
        for output_id, output in zip(ids, record.outputs, strict=True):
            yield output_id, segment_of(record, output)


class Texts:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        items = campaign.items.filter(withdrawn=False).prefetch_related("outputs")
        found = [pair for page in pages(items) for pair in segments_of(page)]
        found.sort(key=lambda pair: (pair[0], pair[1].system))
        self.ids = [output_id for output_id, _segment in found]
        self.segments = [segment for _output_id, segment in found]

    @cached_property
    def language(self) -> str:
        return self.campaign.spec.language or guessed_language(self.segments)

    def metric(self, name: str) -> Metric:
        return get_metric(
            name, language=self.language, pretokenized=self.campaign.spec.pretokenized
        )

    def by_output(self, values: Sequence[Any]) -> ByOutput:
        found: ByOutput = {}
        for output_id, segment, value in zip(self.ids, self.segments, values, strict=True):
            if value is not None:
                found.setdefault(segment.system, {})[str(output_id)] = value
        return found
