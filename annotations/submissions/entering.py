"""Making the runs that people are to judge systems of the campaign."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import stored_records
from annotations.collection.setup.records import EditedRecords, about_systems
from annotations.collection.setup.update import change_settings
from annotations.database import writing
from annotations.submissions.inputs import NEIGHBOURS
from annotations.submissions.models import Run, SharedTask
from annotations.submissions.selectors import primaries, runs_of
from evalhub.core.items import ItemRecord, OutputRecord
from evalhub.core.progress import Progress
from evalhub.formats.items.documents import in_reading_order, with_neighbours
from evalhub.formats.items.reading import context_reach


def enter_runs(task: SharedTask, progress: Progress) -> None:
    """Do what is left of sending, and take out a team that has been withdrawn since."""
    runs = [run for team, run in primaries(runs_of(task)).items() if team in (task.judged or ())]
    wanted = {run.team.name: run.pk for run in runs}
    if wanted == task.entered and not task.asked:
        return
    campaign, teams = task.campaign, set(task.teams.values_list("name", flat=True))

    def changes(now: Campaign) -> dict[str, Any]:
        if not now.protocol.chat:
            return task.asked
        # A withdrawn bot keeps its entry, since a chat with it may be under way.
        return task.asked | {"bots": now.spec.bots | {run.team.name: run.bot for run in runs}}

    records = EditedRecords(lambda warn: _records(campaign, runs, teams), about_systems(teams))
    change_settings(campaign, changes, records=records, progress=progress)
    with writing():
        own = SharedTask.objects.filter(pk=task.pk)
        own.update(entered=wanted)
        if own.select_for_update(no_key=True).get().asked == task.asked:
            own.update(asked={})


def _records(
    campaign: Campaign, runs: Sequence[Run], teams: Collection[str]
) -> Iterator[ItemRecord]:
    documents = defaultdict(list)
    for item in stored_records(campaign):
        own = [output for output in item.outputs if output.system not in teams]
        sent = [OutputRecord(run.team.name, run.outputs.get(item.key, "")) for run in runs]
        context = [turn for turn in item.context if turn["role"] not in NEIGHBOURS]
        documents[item.document].append(replace(item, outputs=own + sent, context=context))
    for document, items in documents.items():
        if document and not campaign.protocol.blank and all(map(_is_a_segment, items)):
            reach = context_reach(campaign.spec.data, campaign.protocol)
            yield from with_neighbours(in_reading_order(items), reach)
        else:
            yield from items


def _is_a_segment(item: ItemRecord) -> bool:
    """A dialogue's turns and a task's trials share a document too, but have no neighbours."""
    has_turns = any(turn["role"] in ("user", "assistant") for turn in item.context)
    return not (has_turns or "trial" in item.tags)
