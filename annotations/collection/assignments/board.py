"""Who has which document, and how far they are. It reads every unit: not for the work routes."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import Count, Q
from django.db.models.functions import Length

from annotations.campaigns.models import Campaign
from annotations.collection.digests import digest_of
from annotations.collection.document_layout import lineup_of
from annotations.collection.models import Annotator, Task, Unit
from evalhub.core.kinds import Kind

PieceKey = tuple[int, int]
"""A document's block, and the number of one of its lineups."""


@dataclass
class PersonProgress:
    """One person's part in one piece. The sets hold the ids of units."""

    is_assigned: bool = False
    answered: set[int] = field(default_factory=set)
    skipped: set[int] = field(default_factory=set)
    holding: set[int] = field(default_factory=set)
    """Unanswered, with a slot."""
    drafts: int = 0


@dataclass
class Piece:
    """A document in one lineup of systems: the least that can be given to someone."""

    key: PieceKey
    document: str
    reserved: int = 0
    systems: set[str] = field(default_factory=set)
    characters: int = 0
    """Of its source, once for each column."""
    open_slots: dict[int, int] = field(default_factory=dict)
    """By the id of each of its units."""
    people: dict[int, PersonProgress] = field(default_factory=lambda: defaultdict(PersonProgress))
    """By annotator."""

    @property
    def segments(self) -> int:
        return len(self.open_slots)

    @property
    def lineup_name(self) -> str:
        return " + ".join(sorted(self.systems))

    def left_for(self, person: int) -> set[int]:
        """The units that they hold, or could still be given."""
        own = self.people.get(person, PersonProgress())
        free = {unit for unit, count in self.open_slots.items() if count}
        return (free - own.answered - own.skipped) | own.holding


@dataclass
class Board:
    campaign: Campaign
    people: dict[int, Annotator]
    pieces: dict[PieceKey, Piece]

    @cached_property
    def versions(self) -> dict[int, list[Piece]]:
        """Each document's pieces, by its block."""
        documents = defaultdict(list)
        for piece in self.pieces.values():
            documents[piece.key[0]].append(piece)
        return documents

    def is_active(self, person: int) -> bool:
        return not (self.people[person].stopped or self.people[person].excluded)

    def assignees(self, piece: Piece) -> list[int]:
        return [person for person, own in piece.people.items() if own.is_assigned]

    def unclaimed(self, piece: Piece) -> Counter[int]:
        """For each unit, its open slots less one for each assignee who is still to take one."""
        spare = Counter(piece.open_slots)
        for person in filter(self.is_active, self.assignees(piece)):
            spare.subtract(piece.left_for(person) - piece.people[person].holding)
        return spare

    def raters_wanted(self, piece: Piece) -> int:
        return max(0, *self.unclaimed(piece).values())

    def has_room_for(self, piece: Piece, person: int) -> bool:
        """Whether they would get a slot that nobody else is promised."""
        own, spare = piece.people.get(person, PersonProgress()), self.unclaimed(piece)
        wanted = piece.left_for(person) - own.holding
        return not own.is_assigned and any(spare[unit] > 0 for unit in wanted)

    @property
    def assignments(self) -> set[tuple[int, PieceKey]]:
        return {(one, key) for key, piece in self.pieces.items() for one in self.assignees(piece)}

    @property
    def version(self) -> str:
        return digest_of(sorted(self.assignments))


def board_of(campaign: Campaign) -> Board:
    pieces: dict[PieceKey, Piece] = {}
    piece_of: dict[int, Piece] = {}
    units = Unit.objects.filter(item__campaign=campaign, withdrawn=False).order_by("item", "run")
    described = units.annotate(
        free=Count("slots", filter=Q(slots__task=None)), length=Length("item__source")
    ).values_list(
        *("pk", "block", "run", "item__document", "item__key", "systems", "outputs"),
        *("reserved", "free", "length"),
    )
    for pk, block, run, document, item, systems, outputs, reserved, free, length in described:
        key = (block, lineup_of(run))
        piece = piece_of[pk] = pieces.setdefault(key, Piece(key, document or item))
        piece.systems.update(systems)
        piece.reserved |= reserved
        piece.characters += max(1, length) * len(outputs)
        piece.open_slots[pk] = free
    tasks = Task.objects.filter(
        annotator__campaign=campaign, kind=Kind.REAL, unit__withdrawn=False
    ).values_list("annotator", "unit", "state", "slots", "draft_edited_at")
    for person, unit, state, slot, edited_at in tasks:
        # A unit that was added since the first query is not on this board.
        if unit in piece_of and (slot or state != Task.State.HELD or edited_at):
            _note(piece_of[unit].people[person], unit, state, bool(slot), bool(edited_at))
    for person, *key_parts in campaign.assignments.values_list("annotator", "block", "lineup"):
        if assigned := pieces.get((key_parts[0], key_parts[1])):
            assigned.people[person].is_assigned = True
    return Board(campaign, {one.pk: one for one in campaign.annotators.order_by("pk")}, pieces)


def _note(own: PersonProgress, unit: int, state: str, has_slot: bool, has_draft: bool) -> None:
    if state == Task.State.ANSWERED:
        own.answered.add(unit)
    elif state == Task.State.SKIPPED:
        own.skipped.add(unit)
    else:
        own.drafts += has_draft
        if has_slot:
            own.holding.add(unit)
