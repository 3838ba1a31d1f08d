"""Controls where a screen shows a document.

A segment out of its place would stand out. So the control is a whole screen that the rater has
done, with its columns in another order, and with errors planted in one of them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from random import Random

from annotations.campaigns.models import Campaign, Item, Output
from annotations.collection.document_layout import PARTS, Layout, outputs_in
from annotations.collection.documents.leasing import new_screen_id
from annotations.collection.models import Annotator, Task, Unit
from annotations.collection.tasks import KINDS_WITH_FEEDBACK, Control, PlannedTask
from evalhub.core.kinds import Kind
from evalhub.planning.controls import EAGERNESS, PARTNER_DISTANCE, STANDARD_MIX, plant_error

_REMEMBERED_TASKS = 1000
_DONORS = 40
_DEGRADED_SHARE = STANDARD_MIX[Kind.BAD_REFERENCE] / sum(STANDARD_MIX.values())


def control_screen(
    annotator: Annotator, lease: list[PlannedTask], share: float, rng: Random
) -> list[PlannedTask]:
    """To follow a lease, if controls then take no more than their `share` of the rater's work."""
    current = Unit.objects.get(pk=lease[0].unit_id or 0)
    # Nothing real comes between the parts of a document.
    if current.run % PARTS + 1 < current.layout["parts"]:
        return []
    work = annotator.tasks.exclude(kind__in=KINDS_WITH_FEEDBACK).exclude(state=Task.State.SKIPPED)
    kinds = Counter([*work.values_list("kind", flat=True), *(task.kind for task in lease)])
    controls = kinds.total() - kinds[Kind.REAL]
    room = int((share * kinds.total() - controls) / (1 - share) + 1e-9)
    if cap := annotator.campaign.spec.max_tasks:
        room = min(room, cap - annotator.done - len(lease))
    if room < 1 or rng.random() >= EAGERNESS:
        return []
    unpaired = _unpaired_screens(annotator, lease, current.block)
    earlier = [screen for screen in unpaired if len(screen) <= room]
    # A part without the others would stand out too.
    earlier = [screen for screen in earlier if screen[0].layout["parts"] == 1] or earlier
    return _shown_again(annotator.campaign, rng.choice(earlier), rng) if earlier else []


def _unpaired_screens(
    annotator: Annotator, lease: list[PlannedTask], current_block: int
) -> Iterator[list[Task]]:
    """Those of other documents, done a while ago, that are as they were and not yet shown again."""
    latest = annotator.tasks.exclude(unit=None).select_related("unit").order_by("-place")
    tasks = list(latest[:_REMEMBERED_TASKS])
    paired = {task.unit_id for task in tasks if task.kind != Kind.REAL}
    screens = defaultdict(list)
    for task in reversed(tasks):
        screens[task.layout["screen"]].append(task)
    # The oldest may be remembered only in part.
    for screen in list(screens.values())[len(tasks) == _REMEMBERED_TASKS :]:
        is_far = annotator.next_place + len(lease) - screen[0].place >= PARTNER_DISTANCE
        if is_far and all(_may_return(task, paired, current_block) for task in screen):
            yield screen


def _may_return(task: Task, paired: set[int | None], current_block: int) -> bool:
    unit = task.unit
    is_as_it_was = unit is not None and not unit.withdrawn and unit.block != current_block
    return is_as_it_was and task.state == Task.State.ANSWERED and task.unit_id not in paired


def _shown_again(campaign: Campaign, screen: list[Task], rng: Random) -> list[PlannedTask]:
    count = len(screen[0].layout["columns"])
    order, degraded, name = rng.sample(range(count), count), rng.randrange(count), new_screen_id()
    outputs = Output.objects.in_bulk({pk for task in screen for pk in task.outputs})
    donors = _donors(campaign, next(iter(outputs.values())).item, rng)
    tasks = []
    for task in screen:
        columns = [task.layout["columns"][column] for column in order]
        layout: Layout = task.layout | {"columns": columns, "screen": name}
        output, control = outputs.get(columns[degraded]["output"]), Control()
        # Suggested spans and an output's own media belong to the very text that would change.
        is_plain = output and not (output.material or output.media)
        if output and is_plain and rng.random() < _DEGRADED_SHARE:
            control = planted_in(output.pk, output.text, rng.sample(donors, len(donors)), rng)
        kind = Kind.BAD_REFERENCE if control else Kind.REPEAT
        tasks.append(PlannedTask(kind, task.unit_id, outputs_in(columns), control, layout=layout))
    return tasks


def planted_in(output_id: int, text: str, donors: Iterable[str], rng: Random) -> Control:
    """Empty if nothing in the text can be changed."""
    planted = plant_error(text, donors, rng)
    if planted is None:
        return Control()
    key = str(output_id)
    return Control(texts={key: planted.text}, planted={key: [planted.start, planted.end]})


def _donors(campaign: Campaign, item: Item, rng: Random) -> list[str]:
    """From other documents, since a phrase of this one would be on the screen twice."""
    near = Item.objects.filter(campaign=campaign, pk__range=(item.pk - 1000, item.pk + 1000))
    others = near.exclude(document=item.document) if item.document else near.exclude(pk=item.pk)
    ids = list(others.values_list("pk", flat=True))
    chosen = rng.sample(ids, min(len(ids), _DONORS))
    references = Item.objects.filter(pk__in=chosen).values_list("references", flat=True)
    texts = [text for own in references for text in own]
    return texts or list(Output.objects.filter(item__in=chosen).values_list("text", flat=True))
