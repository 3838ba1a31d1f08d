"""Which slots a lease takes: a few whole items, and little before a person's first answer."""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.collection import choosing, slots
from annotations.collection.choosing import Run
from annotations.collection.colleagues import ABSENT_AFTER, Share, share_of
from annotations.collection.documents import leasing
from annotations.collection.loaded_annotator import LoadedAnnotator
from annotations.collection.models import Annotator, Assignment, Pool
from annotations.collection.passing import Source, pass_work
from annotations.collection.reservations import reservation_for
from annotations.collection.searching import (
    BegunByOthers,
    Block,
    OpenSlot,
    WorkSeeker,
    begun_by_others,
    open_blocks,
)

MOST_TASKS = 16
FIRST_TASKS = 4
"""Of an item or document that is too long for a first lease."""
# Slots are reopened behind the cursor by expiry and exclusion, and added there by updates.
LEASES_BETWEEN_SCANS = 16
_rng = random.SystemRandom()


class Size(NamedTuple):
    wanted: int
    most: int | None
    """What the cap on a person's tasks leaves."""
    share: Share | None


def allot(annotator: LoadedAnnotator, most: int | None) -> list[OpenSlot]:
    """Lock the pool, and choose slots for an empty queue, in the order of their tasks."""
    # Small leases near the end, so that nobody waits while another sits on the rest.
    wanted = max(1, min(MOST_TASKS, slots.lock_pool(annotator.campaign) // 32))
    share = None if has_assignments(annotator) else share_of(annotator)
    size = Size(wanted if _has_answered(annotator) else 1, most, share)
    return _rest_of_begun_block(annotator, size) or _new_work(annotator, size)


def has_assignments(annotator: LoadedAnnotator) -> bool:
    theirs = Assignment.objects.filter(annotator=annotator.id)
    return annotator.campaign.protocol.shows_documents and theirs.exists()


def _has_answered(annotator: LoadedAnnotator) -> bool:
    """With an empty queue, each of their real tasks is answered or skipped."""
    return annotator.counters.real_tasks > annotator.counters.skipped


def _rotates(annotator: LoadedAnnotator) -> bool:
    return annotator.campaign.protocol.second_look != "fine"


def seeker_of(annotator: LoadedAnnotator) -> WorkSeeker:
    reservation = reservation_for(annotator.campaign.spec, annotator.name)
    return WorkSeeker(annotator.campaign, annotator.id, annotator.counters.real_tasks, reservation)


def _rest_of_begun_block(annotator: LoadedAnnotator, size: Size) -> list[OpenSlot]:
    counters = annotator.counters
    block, run = counters.begun_block, counters.begun_run
    if block is None:
        return []
    counters.begun_block = counters.begun_run = None
    seeker = seeker_of(annotator)
    theirs = BegunByOthers(runs=begun_by_others(seeker).runs - {(block, run)})
    rest = [slot for found in open_blocks(seeker, block, theirs, end=block) for slot in found]
    if annotator.campaign.protocol.shows_documents:
        if _is_at_share(annotator, size):
            return []
        return leasing.next_part(annotator, rest, run or 0, size.most, _rotates(annotator))
    if _rotates(annotator):
        rest = [slot for slot in rest if slot.run == run]
    if not rest:
        return []
    ordered = choosing.shuffled(_runs_to_take(annotator, rest, turn=0), first_run=run)[: size.most]
    return ordered[: max(0, size.share.tasks - counters.real_tasks)] if size.share else ordered


def _is_at_share(annotator: LoadedAnnotator, size: Size) -> bool:
    return size.share is not None and annotator.counters.real_tasks >= size.share.tasks


def _new_work(annotator: LoadedAnnotator, size: Size) -> list[OpenSlot]:
    seeker = seeker_of(annotator)
    if _is_at_share(annotator, size):
        blocks = _search(annotator, _takers(annotator, seeker), BegunByOthers())
    else:
        blocks = next(filter(None, _offers(annotator, _takers(annotator, seeker))), [])
    chosen = _choose(annotator, blocks, size)
    if chosen or not (blocks and size.share):
        return chosen
    own = replace(seeker, leaving_to=size.share.reservations)
    if seeker.reservation and (
        blocks := _search(annotator, _takers(annotator, own), BegunByOthers())
    ):
        return _choose(annotator, blocks, size._replace(share=None))
    annotator.reason_to_wait = _(
        "You have done your share for now. The rest is kept for colleagues who have yet to "
        "start, for a day at most."
    )
    return []


def _takers(annotator: LoadedAnnotator, seeker: WorkSeeker) -> list[WorkSeeker]:
    """The ways in which this person may take work, the better first."""
    if not _rotates(annotator):
        return [seeker]
    unseen = replace(seeker, unseen_only=True)
    return [unseen] if _one_version_each(annotator) else [unseen, seeker]


def _offers(annotator: LoadedAnnotator, seekers: list[WorkSeeker]) -> Iterator[list[Block]]:
    """Ever more costly ways to find work, each tried only if those before it found none."""

    def passed(source: Source) -> Iterator[list[Block]]:
        # Once may not be enough: an answer that was surplus fills an opened slot first.
        while pass_work(seekers[-1], source):
            left = _begun(annotator, seekers[0])
            yield _search(annotator, seekers, left) or _search(
                annotator, seekers, BegunByOthers(runs=left.runs)
            )

    begun = _begun(annotator, seekers[0])
    yield _search(annotator, seekers, begun)
    yield from passed(Source.IDLE)
    if begun.blocks:
        yield _search(annotator, seekers, BegunByOthers(runs=begun.runs))
    yield from passed(Source.ITEMS)
    yield from passed(Source.VISITORS)
    if begun.runs:
        yield _search(annotator, seekers, BegunByOthers())
    yield from passed(Source.BEGUN)


def _begun(annotator: LoadedAnnotator, seeker: WorkSeeker) -> BegunByOthers:
    begun = begun_by_others(seeker)
    # Where systems rotate, the other versions of a document are for other people anyway.
    blocks = frozenset[int]() if _rotates(annotator) else begun.blocks
    if annotator.campaign.protocol.shows_documents:
        blocks |= leasing.drafted_and_lapsed(seeker)
    return BegunByOthers(blocks, begun.runs)


def _search(
    annotator: LoadedAnnotator, seekers: list[WorkSeeker], avoiding: BegunByOthers
) -> list[Block]:
    counters = annotator.counters
    starts = [counters.cursor, 0]
    in_documents = annotator.campaign.protocol.shows_documents
    if choosing.compares_many_systems(annotator.campaign) and not in_documents:
        starts[0] = counters.cursor or choosing.first_block(annotator.campaign, annotator.id)
    elif not _rotates(annotator) and counters.leases % LEASES_BETWEEN_SCANS == 0:
        starts = [0]
    for seeker in seekers:
        for start in dict.fromkeys(starts):
            if blocks := open_blocks(seeker, start, avoiding):
                return blocks
    return []


def _choose(annotator: LoadedAnnotator, blocks: list[Block], size: Size) -> list[OpenSlot]:
    if annotator.campaign.protocol.shows_documents:
        if not blocks or _is_at_share(annotator, size):
            return []
        return leasing.first_part(annotator, blocks, size.most, _rotates(annotator))
    counters = annotator.counters
    chosen: list[Run] = []
    count = 0
    for block in blocks:
        runs = _runs_to_take(
            annotator, block, turn=annotator.id + counters.real_tasks + len(chosen)
        )
        length = sum(map(len, runs))
        if length > MOST_TASKS and not _has_answered(annotator):
            start = _rng.choice(runs)[:FIRST_TASKS][: size.most]
            counters.begun_block, counters.begun_run = start[0].block, start[0].run
            counters.cursor = start[0].block + 1
            return start
        if (
            size.share
            and counters.real_tasks
            and counters.real_tasks + count + length > size.share.tasks
        ):
            if chosen or length <= max(MOST_TASKS, size.share.tasks):
                break
            left = max(0, size.share.tasks - counters.real_tasks)
            return choosing.shuffled(runs)[:left][: size.most]
        if size.most is not None and count + length > size.most:
            # A part of an item only where the cap leaves room for no whole one.
            return choosing.shuffled(chosen or runs)[: size.most]
        chosen += runs
        count += length
        counters.cursor = block[0].block + 1
        if count >= size.wanted:
            break
    return choosing.shuffled(chosen)


def _runs_to_take(annotator: LoadedAnnotator, block: Block, turn: int) -> list[Run]:
    if _rotates(annotator):
        return [choosing.next_version(block, turn)]
    if choosing.compares_many_systems(annotator.campaign):
        return choosing.a_few_screens(block)
    return choosing.runs_of(block)


def _one_version_each(annotator: LoadedAnnotator) -> bool:
    """A second look is allowed with too few raters to rotate, or with nobody left to come."""
    campaign = annotator.campaign
    pool = Pool.objects.get(campaign=campaign)
    needed = pool.most_versions * campaign.spec.raters_per_item
    active = Annotator.objects.filter(campaign=campaign, stopped="", excluded=False)
    since = timezone.now() - ABSENT_AFTER
    others_to_come = active.exclude(pk=annotator.id).filter(
        Q(created_at__gt=since) | Q(shown_at__gt=since.timestamp()), real_tasks__lt=pool.items
    )
    one_each = campaign.protocol.second_look == "forbidden" or (
        active.count() >= needed and others_to_come.exists()
    )
    if one_each != pool.one_version_each:
        slots.describe_pool(campaign, one_version_each=one_each)
    return one_each
