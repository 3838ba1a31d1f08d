"""Every change to assignments. Each reads the board and writes under the pool's lock."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import log
from annotations.collection import slots
from annotations.collection.annotators import invite
from annotations.collection.assignments.board import Board, Piece, PieceKey, board_of
from annotations.collection.assignments.table import (
    AssignmentRow,
    PieceFinder,
    is_of_pair,
    unknown,
)
from annotations.collection.models import Assignment, Task
from annotations.collection.reservations import reservation_for
from annotations.database import batches, writing
from evalhub.core.kinds import Kind
from evalhub.errors import InputError

Work = tuple[int | None, int | None]
"""Whose it is, or None for nobody's; and a document's block, or None for all."""


def require_documents(campaign: Campaign) -> None:
    if not campaign.protocol.shows_documents:
        raise InputError(_("Work is assigned by document, so this needs `screen: document`."))


@contextmanager
def _changing(campaign: Campaign, names: Collection[str], user: User | None) -> Iterator[Board]:
    """Invites `names`, and stores the assignments that the board has when the block ends."""
    require_documents(campaign)
    with writing():
        slots.lock_pool(campaign)
        invite(campaign, list(names))
        board = board_of(campaign)
        before = board.assignments
        yield board
        if board.assignments != before:
            campaign.assignments.all().delete()
            Assignment.objects.bulk_create(
                Assignment(campaign=campaign, annotator_id=person, block=block, lineup=lineup)
                for person, (block, lineup) in sorted(board.assignments)
            )
            log(campaign, user, gettext_noop("Changed who has which documents"))


def _take_from(board: Board, piece: Piece, person: int) -> None:
    """What they have typed stays theirs to send, and is paid. The rest leaves their screen."""
    own = piece.people[person]
    held = Task.objects.filter(annotator=person, state=Task.State.HELD, kind=Kind.REAL)
    for units in batches(piece.open_slots, 5000):
        ids = list(held.filter(unit__in=units).values_list("pk", flat=True))
        tasks = Task.objects.filter(pk__in=ids)
        tasks.update(surplus=True)
        slots.free(board.campaign, tasks)
    for unit in own.holding:
        piece.open_slots[unit] += 1
    own.is_assigned, own.holding = False, set()


def assign_in_series(
    campaigns: Sequence[Campaign], rows: Sequence[AssignmentRow], user: User, version: str = ""
) -> None:
    """Replace the assignments of the first campaign, and of any other whose pair the rows name."""
    own = rows_by_campaign(campaigns, rows)
    with writing():
        for campaign in sorted(own or campaigns[:1], key=lambda one: one.pk):
            assign(campaign, own[campaign], user, version if campaign == campaigns[0] else "")


def rows_by_campaign(
    campaigns: Sequence[Campaign], rows: Sequence[AssignmentRow]
) -> dict[Campaign, list[AssignmentRow]]:
    """A row that names no pair is the first campaign's."""
    own: dict[Campaign, list[AssignmentRow]] = defaultdict(list)
    for row in rows:
        named = (one for one in campaigns if not row.pair or is_of_pair(row, _pair_of(one)))
        if (campaign := next(named, None)) is None:
            raise row.error(unknown(_("language pair"), row.pair, list(map(_pair_of, campaigns))))
        own[campaign].append(row)
    return own


def _pair_of(campaign: Campaign) -> str:
    spec = campaign.spec
    return spec.pair or f"{spec.source_language}-{spec.language}"


def assign(
    campaign: Campaign, rows: Sequence[AssignmentRow], user: User | None, version: str = ""
) -> None:
    """Replace all assignments, or none. With `version`, only if the board is still at it."""
    with _changing(campaign, dict.fromkeys(row.annotator for row in rows), user) as board:
        if version and version != board.version:
            raise InputError(_("The assignments were changed meanwhile. Load the page again."))
        ids = {annotator.name: person for person, annotator in board.people.items()}
        finder = PieceFinder(board)
        wanted: dict[tuple[int, PieceKey], AssignmentRow] = {}
        for row in rows:
            wanted |= {(ids[row.annotator], piece.key): row for piece in finder.named_by(row)}
        for person, key in board.assignments - wanted.keys():
            _take_from(board, board.pieces[key], person)
        for (person, key), row in wanted.items():
            piece = board.pieces[key]
            if person not in piece.people and not board.has_room_for(piece, person):
                raise row.error(_overbooked(board, piece))
            piece.people[person].is_assigned = True
        for (_person, key), row in wanted.items():
            if max(board.unclaimed(board.pieces[key]).values()) < 0:
                raise row.error(_overbooked(board, board.pieces[key]))


def _overbooked(board: Board, piece: Piece) -> str:
    message = _(
        "%(document)s, in the screen with %(systems)s, has its raters already: %(names)s. "
        "Remove a row, or ask for more raters."
    )
    having = (one for one, own in piece.people.items() if own.is_assigned or own.holding)
    done = (one for one, own in piece.people.items() if own.answered)
    names = sorted({board.people[person].name for person in [*having, *done]})
    about = {"document": piece.document, "systems": ", ".join(sorted(piece.systems))}
    return message % {**about, "names": ", ".join(names)}


def share_evenly(campaign: Campaign, names: Collection[str], user: User | None) -> None:
    """Give these people all that nobody has."""
    move(campaign, [(None, None)], names, user)


def move(
    campaign: Campaign, work: Collection[Work], names: Collection[str], user: User | None
) -> tuple[int, int]:
    """Share unfinished work among `names`.

    Returns how many pieces were given, and how many stay since each of `names` has them already.
    """
    with _changing(campaign, names, user) as board:
        takers, before = _active(board, names), board.assignments
        moved, unowned, staying = [], [], 0
        for piece in board.pieces.values():
            owners = {person for person, block in work if block in (None, piece.key[0])}
            if None in owners:
                unowned.append(piece)
            free = [one for one in takers if _may_move_to(board, piece, one)]
            for person in sorted(one for one in piece.people if one in owners):
                own = piece.people[person]
                if not (own.holding or (own.is_assigned and piece.left_for(person))):
                    continue
                if not free:
                    staying += 1
                    continue
                free.pop()
                _take_from(board, piece, person)
                moved.append(piece)
        _deal(board, moved, takers, once_each=True)
        _deal(board, unowned, takers)
        return len(board.assignments - before), staying


def _may_move_to(board: Board, piece: Piece, person: int) -> bool:
    is_barred = board.campaign.protocol.second_look == "forbidden"
    return not (_has(piece, person) or (is_barred and _has_seen(board, piece, person)))


def _has(piece: Piece, person: int) -> bool:
    own = piece.people.get(person)
    if own is None:
        return False
    return own.is_assigned or bool(own.holding) or len(own.answered | own.skipped) == piece.segments


def _active(board: Board, names: Collection[str]) -> list[int]:
    chosen = [person for person, annotator in board.people.items() if annotator.name in names]
    for person in chosen:
        if not board.is_active(person):
            message = _("%(name)s is stopped or excluded, and gets no work.")
            raise InputError(message % {"name": board.people[person].name})
    return chosen


def _deal(board: Board, pieces: list[Piece], people: list[int], *, once_each: bool = False) -> None:
    """The longest first, each to whoever has least text. `once_each` is for moved pieces."""
    load: Counter[int] = Counter()
    for piece in board.pieces.values():
        for person, own in piece.people.items():
            # What someone is at work on stays theirs, now that they get nothing unassigned.
            own.is_assigned |= person in people and bool(own.holding)
            load[person] += piece.characters * (own.is_assigned or bool(own.answered))
    rng = random.Random(board.campaign.spec.seed)
    wanted = [(one, 1 if once_each else board.raters_wanted(one)) for one in pieces]
    for bundle in _bundles(board, wanted, len(people)):
        while bundle:
            open_to = {
                person: [one for one in bundle if _may_take(board, one, person, once_each)]
                for person in rng.sample(people, len(people))
            }
            if not any(open_to.values()):
                break
            able = [person for person, own in open_to.items() if own]
            taker = min(able, key=lambda one: (_has_seen(board, bundle[0], one), load[one]))
            for piece in open_to[taker]:
                if not piece.people[taker].is_assigned:
                    piece.people[taker].is_assigned = True
                    load[taker] += piece.characters
                    bundle.remove(piece)


def _bundles(board: Board, wanted: list[tuple[Piece, int]], people: int) -> list[list[Piece]]:
    """A piece is listed once for each rater that it lacks.

    One person compares all of a document's systems, unless a second look spoils it or the
    document is too much of anyone's share.
    """
    documents: dict[int, list[Piece]] = defaultdict(list)
    for piece, count in wanted:
        documents[piece.key[0]] += [piece for _rater in range(count)]

    def size(bundle: list[Piece]) -> int:
        return sum({piece.key: piece.characters for piece in bundle}.values())

    share = sum(piece.characters * count for piece, count in wanted) / max(1, people)
    bundles = []
    for own in documents.values():
        is_whole = board.campaign.protocol.second_look == "fine" and size(own) <= share / 2
        bundles += [own] if is_whole else [[piece] for piece in own]
    return sorted(bundles, key=size, reverse=True)


def _may_take(board: Board, piece: Piece, person: int, is_named_for_it: bool) -> bool:
    theirs = reservation_for(board.campaign.spec, board.people[person].name)
    if piece.reserved and not (piece.reserved & theirs or is_named_for_it):
        return False
    if board.campaign.protocol.second_look == "forbidden" and _has_seen(board, piece, person):
        return False
    return board.has_room_for(piece, person)


def _has_seen(board: Board, piece: Piece, person: int) -> bool:
    """Whether a second look matters here, and they have another version of the document."""
    if board.campaign.protocol.second_look == "fine":
        return False
    return any(person in other.people for other in board.versions[piece.key[0]])
