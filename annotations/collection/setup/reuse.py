"""Carrying an earlier campaign's judgments into a new one."""

import math
from collections import Counter, defaultdict
from itertools import combinations

from django.contrib.auth.models import User
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign, Output
from annotations.campaigns.selectors import campaigns_of
from annotations.collection import slots
from annotations.collection.models import Annotator, Chat, Judgment, Task, Unit
from annotations.collection.setup.writer import last_task
from annotations.database import batches, pages, writing_in_bulk
from evalhub.core.kinds import Kind
from evalhub.core.progress import Progress
from evalhub.protocols.problems import SettingError

# Old outputs judged by both crowds are what shows that one crowd is the harsher.
SHARE_JUDGED_AGAIN = 0.25
FEWEST_JUDGED_AGAIN = 10


def earlier_campaign(campaign: Campaign, owner: User) -> Campaign | None:
    slug = campaign.spec.reuse
    if not slug:
        return None
    earlier = campaigns_of(owner).filter(slug=slug).first()
    if earlier is None:
        known = ", ".join(campaigns_of(owner).values_list("slug", flat=True)[:20]) or _("none")
        message = _("There is no campaign %(slug)s. These exist: %(known)s.")
        raise SettingError(message % {"slug": slug, "known": known}, "reuse")
    if earlier.protocol.meaning() != campaign.protocol.meaning() or campaign.protocol.stages > 1:
        message = _("%(slug)s asked other questions, so its judgments cannot be reused.")
        raise SettingError(message % {"slug": slug}, "reuse")
    return earlier


def reuse_judgments(campaign: Campaign, earlier: Campaign, progress: Progress) -> None:
    new_units, new_outputs = _screens(campaign)
    old_units, old_outputs = _screens(earlier)
    matches = {
        old_units[screen].pk: unit for screen, unit in new_units.items() if screen in old_units
    }
    output_ids = {output: id_ for id_, output in new_outputs.items()}
    counted = Task.objects.filter(slots__campaign=earlier, state=Task.State.ANSWERED)
    raters: dict[int, Annotator] = {}
    reused: Counter[int] = Counter()
    for page in pages(counted.select_related("annotator"), 200):
        found = [(task, matches.get(task.unit_id or 0)) for task in page]
        # A ranking made before one of its systems was withdrawn is of another screen.
        tasks = [(t, unit) for t, unit in found if unit and len(t.outputs) == len(unit.outputs)]
        with writing_in_bulk():
            copies = [
                Task(
                    annotator=_rater_for(task.annotator, campaign, earlier, raters),
                    unit=unit,
                    conflict=unit.conflict or unit.pk,
                    place=task.place,
                    outputs=[output_ids[unit.item_id, old_outputs[pk][1]] for pk in task.outputs],
                    state=task.state,
                    revision=0,
                    surplus=True,
                )
                for task, unit in tasks
            ]
            _copy_answers([task for task, _unit in tasks], Task.objects.bulk_create(copies))
        reused.update(unit.pk for _task, unit in tasks)
        progress(_("Reusing judgments"), reused.total(), 0)
    late = _mark_late(new_units, old_units, earlier)
    carried = [unit for unit in matches.values() if reused[unit.pk]]
    _fill_slots(campaign, carried, reused, ask_again=not _would_tilt(campaign, carried, late))


def reuse_notes(campaign: Campaign) -> list[str]:
    if not campaign.spec.reuse:
        return []
    reused = Task.objects.filter(annotator__campaign=campaign).exclude(annotator__round="")
    note = _(
        "%(judgments)s judgments of %(screens)s screens come from %(slug)s. %(again)s of these "
        "screens are judged again, to compare the two sets of raters."
    ) % {
        "judgments": reused.count(),
        "screens": reused.values("unit").distinct().count(),
        "slug": campaign.spec.reuse,
        "again": Unit.objects.filter(item__campaign=campaign, extra_slots__gt=0).count(),
    }
    return [note]


def _screens(campaign: Campaign) -> tuple[dict[tuple, Unit], dict[int, tuple[int, str]]]:
    """Units by what they show, and each output's item and digest."""
    stored = Output.objects.filter(item__campaign=campaign).values_list("pk", "item", "digest")
    outputs = {pk: (item_id, digest) for pk, item_id, digest in stored}
    live = Unit.objects.filter(item__campaign=campaign, withdrawn=False)
    units: dict[tuple, Unit] = {}
    repeats: Counter[tuple] = Counter()
    for unit in live.annotate(shown=F("item__digest")).order_by("pk"):
        screen = (unit.shown, *sorted(outputs[pk][1] for pk in unit.outputs))
        repeats[screen] += 1
        units[*screen, repeats[screen]] = unit
    return units, outputs


def _rater_for(
    old: Annotator, campaign: Campaign, earlier: Campaign, raters: dict[int, Annotator]
) -> Annotator:
    if old.pk not in raters:
        raters[old.pk] = Annotator.objects.create(
            campaign=campaign,
            name=old.name if old.round else f"{earlier.slug}/{old.name}"[:200],
            round=old.round or earlier.slug,
            stopped="reused",
        )
    return raters[old.pk]


def _copy_answers(originals: list[Task], copies: list[Task]) -> None:
    copy_of = {old.pk: new.pk for old, new in zip(originals, copies, strict=True)}
    latest: QuerySet = Judgment.objects.filter(task__in=copy_of, revision=F("task__revision"))
    Judgment.objects.bulk_create(
        Judgment(task_id=copy_of[row.pop("task")], revision=0, instructions_version=1, **row)
        for row in latest.values("task", "answers", "seconds", "pasted", "time")
    )
    Chat.objects.bulk_create(
        Chat(task_id=copy_of[chat.task_id], turns=chat.turns)
        for chat in Chat.objects.filter(task__in=copy_of)
    )


def _mark_late(new: dict[tuple, Unit], old: dict[tuple, Unit], earlier: Campaign) -> list[Unit]:
    """Where the earlier campaign judged an item, the texts that it lacked are behind the others."""
    # A changed item may have no judgment left that counts, and is behind all the same.
    units = Unit.objects.filter(item__campaign=earlier)
    is_begun = Q(tasks__state=Task.State.ANSWERED, tasks__kind=Kind.REAL) | Q(after_task__gt=0)
    begun = set(units.filter(is_begun).values_list("item__digest", flat=True))
    known = {(item, text) for item, *texts, _repeat in old for text in texts}
    late = []
    for screen, unit in new.items():
        item, *texts, _repeat = screen
        was_late = screen in old and old[screen].after_task
        if item in begun and (was_late or any((item, text) not in known for text in texts)):
            late.append(unit)
    after_task = last_task()
    for batch in batches((unit.pk for unit in late), 5000):
        Unit.objects.filter(pk__in=batch).update(after_task=after_task)
    return late


def _would_tilt(campaign: Campaign, carried: list[Unit], late: list[Unit]) -> bool:
    """Each comparison counts once, so a pair's unchanged texts would gain by being judged again."""

    def pairs(units: list[Unit]) -> set[tuple[str, str]]:
        lineups = {tuple(unit.systems) for unit in units}
        return {pair for names in lineups for pair in combinations(names, 2)}

    return campaign.protocol.compares_outputs and not pairs(carried).isdisjoint(pairs(late))


def _fill_slots(
    campaign: Campaign, units: list[Unit], reused: Counter[int], *, ask_again: bool
) -> None:
    """Count the reused judgments, and ask again for whole items from the start of the order."""
    by_block = defaultdict(list)
    for unit in units:
        by_block[unit.block].append(unit.pk)
    count = max(FEWEST_JUDGED_AGAIN, math.ceil(SHARE_JUDGED_AGAIN * len(by_block)))
    raters = campaign.spec.raters_per_item
    count = min(count, math.ceil(len(by_block) / 2)) if raters and ask_again else 0
    again = {unit_id for block in sorted(by_block)[:count] for unit_id in by_block[block]}
    extra = {unit_id: reused[unit_id] for unit_id in again}
    for number in set(extra.values()):
        for batch in batches((pk for pk, value in extra.items() if value == number), 5000):
            Unit.objects.filter(pk__in=batch).update(extra_slots=number)
    slots.set_slots(campaign, {unit.pk: raters + extra.get(unit.pk, 0) for unit in units})
