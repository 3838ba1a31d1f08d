"""What annotators entered besides judgments: their flags, and their lists of statements."""

from collections import defaultdict
from collections.abc import Iterator
from string import ascii_lowercase

from django.db.models import F

from annotations.analysis.observations import Row
from annotations.campaigns.models import Campaign, Item, Output
from annotations.collection.models import Flag, Judgment, Task, Unit
from annotations.collection.tasks import Control, own_screen, screen_of
from annotations.collection.throttle import throttled
from annotations.database import pages
from evalhub.core.kinds import Kind
from evalhub.protocols.answers import SCREEN_KEY
from evalhub.protocols.material import read_material

FLAG_COLUMNS = (
    *("item", "system", "rater", "comment", "skipped", "kind", "task", "time", "source", "text"),
)
STATEMENT_COLUMNS = ("item", "part", "statement", "weight", "used", "rater", "references", "task")


def flag_rows(campaign: Campaign) -> Iterator[Row]:
    """A row for each flag and each system on its screen."""
    flags = Flag.objects.filter(task__annotator__campaign=campaign)
    for page in throttled(pages(flags.select_related("task__unit__item", "task__annotator"))):
        outputs = Output.objects.in_bulk({pk for flag in page for pk in flag.task.outputs})
        for flag in page:
            task = flag.task
            about = {
                "rater": task.annotator.name,
                "comment": flag.comment,
                "skipped": task.state == Task.State.SKIPPED,
                "kind": task.kind,
                "task": task.public_id,
                "time": flag.time.isoformat(),
            }
            yield from (about | shown for shown in _shown(task, outputs))


def _shown(task: Task, outputs: dict[int, Output]) -> Iterator[Row]:
    control = task.control or Control()
    if task.unit is None:
        screen, item = own_screen(control), control["item"]
        systems = [[""]] * len(screen.outputs)
    else:
        screen, item = screen_of(task.unit, task.outputs, outputs, control), task.unit.item.key
        produced = (outputs[pk] for pk in task.outputs)
        systems = [[*one.systems, *one.former_systems] or [""] for one in produced]
    for output, names in zip(screen.outputs, systems, strict=True):
        for name in names:
            yield {"item": item, "system": name, "source": screen.source, "text": output.text}


def statement_rows(campaign: Campaign) -> Iterator[Row]:
    """Each annotator's latest list, and the lists that came with the items.

    Where `used` is true, `part` is the statement's number in the judgments.
    """
    for items in throttled(pages(campaign.items.all())):
        lists = Judgment.objects.filter(
            task__unit__item__in=items,
            task__unit__stage=Unit.Stage.PREPARING,
            task__kind=Kind.REAL,
            revision=F("task__revision"),
        ).annotate(item=F("task__unit__item"))
        written = defaultdict(list)
        for judgment in lists.select_related("task__annotator").order_by("pk"):
            written[judgment.item].append(judgment)
        shown = {pk for own in written.values() for one in own for pk in one.task.outputs}
        outputs = Output.objects.in_bulk(shown)
        for item in items:
            in_use = [unit.model_dump() for unit in read_material(item.material).content_units]
            for judgment in written[item.pk]:
                units = campaign.protocol.material_from([judgment.answers])["content_units"]
                is_used = units == in_use
                origins = _origins(campaign, item, judgment, outputs)
                for row, origin in zip(_numbered(item, units, is_used), origins, strict=True):
                    yield row | origin
                if is_used:
                    in_use = []
            yield from _numbered(item, in_use, is_used=True)


def _numbered(item: Item, units: list[Row], is_used: bool) -> Iterator[Row]:
    for part, unit in enumerate(units, 1):
        used = is_used and not item.withdrawn
        about = {"item": item.key, "part": part, "used": used}
        yield about | {"statement": unit["text"], "weight": unit["weight"]}


def _origins(
    campaign: Campaign, item: Item, judgment: Judgment, outputs: dict[int, Output]
) -> Iterator[Row]:
    """Who wrote each statement, and the numbers of the item's references that they found it in."""
    task = judgment.task
    name = next(one.name for one in campaign.protocol.questions if one.stage == 0)
    places = defaultdict(list)
    for number, text in enumerate(item.references, 1):
        places[text].append(number)
    # Two references may read the same.
    numbers = {
        key: places[outputs[pk].text].pop(0)
        for key, pk in zip(ascii_lowercase, task.outputs, strict=False)
    }
    for unit in judgment.answers[SCREEN_KEY][name]:
        references = " ".join(map(str, sorted(numbers[key] for key in unit["in"])))
        yield {"rater": task.annotator.name, "references": references, "task": task.public_id}
