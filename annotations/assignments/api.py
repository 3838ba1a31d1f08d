"""Who has which documents."""

from dataclasses import asdict

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.collection.assignments import services
from annotations.collection.assignments.board import board_of
from annotations.collection.assignments.matrix import share_in, unassigned_in
from annotations.collection.assignments.table import AssignmentRow, unknown
from annotations.studio.api.base import CampaignApi
from annotations.studio.forms.campaign import MOST_LINKS_AT_ONCE
from annotations.studio.selectors import editable_series
from evalhub.errors import InputError
from evalhub.formats import limits


class AssignmentSerializer(serializers.Serializer):
    annotator = serializers.CharField(max_length=limits.NAME_CHARACTERS)
    pair = serializers.CharField(default="", allow_blank=True)
    document = serializers.CharField()
    system = serializers.CharField(default="", allow_blank=True, help_text="Empty for all.")
    done = serializers.IntegerField(read_only=True, help_text="Segments that are sent.")
    left = serializers.IntegerField(read_only=True)


class AssignmentsSerializer(serializers.Serializer):
    assignments = AssignmentSerializer(many=True)
    version = serializers.CharField(default="", help_text="If sent, it must be the current one.")
    unassigned = serializers.IntegerField(read_only=True, help_text="Segments that nobody has.")


class MoveSerializer(serializers.Serializer):
    annotator = serializers.CharField(
        default="", help_text="Whose unfinished work it is. Without one, what nobody has."
    )
    documents = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Without any, all."
    )
    to = serializers.ListField(
        child=serializers.CharField(max_length=limits.NAME_CHARACTERS),
        min_length=1,
        max_length=MOST_LINKS_AT_ONCE,
        help_text="They share it evenly. A new name is invited.",
    )


class _AssignmentsApi(CampaignApi):
    def current(self) -> Response:
        board = board_of(self.campaign)
        pieces = board.pieces.values() if self.campaign.protocol.shows_documents else []
        rows = [
            {"annotator": board.people[person].name, "pair": self.campaign.spec.pair}
            | {"document": piece.document, "system": piece.lineup_name}
            | asdict(share_in([piece], person))
            for piece in pieces
            for person in board.assignees(piece)
        ]
        state = {"version": board.version, "unassigned": unassigned_in(board, pieces)}
        return Response(AssignmentsSerializer({"assignments": rows, **state}).data)


class Assignments(_AssignmentsApi):
    @extend_schema(operation_id="assignments", responses=AssignmentsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """A row for each person and each screen's systems, with their progress."""
        return self.current()

    @extend_schema(
        operation_id="assignments_set",
        request=AssignmentsSerializer,
        responses=AssignmentsSerializer,
    )
    def put(self, request: Request, slug: str) -> Response:
        """Replace this campaign's assignments, and those of any other pair that a row names."""
        given = self.given(AssignmentsSerializer)
        numbered = enumerate(given["assignments"], 1)
        rows = [AssignmentRow(**row, file="assignments", line=line) for line, row in numbered]
        series = editable_series(self.user, self.campaign)
        services.assign_in_series(series, rows, self.user, given["version"])
        return self.current()


class Moves(_AssignmentsApi):
    @extend_schema(
        operation_id="assignments_move", request=MoveSerializer, responses=AssignmentsSerializer
    )
    def post(self, request: Request, slug: str) -> Response:
        """Share someone's unfinished work, or the work that nobody has, among named people."""
        given, board = self.given(MoveSerializer), board_of(self.campaign)
        people = {"": None} | {one.name: person for person, one in board.people.items()}
        blocks = {pieces[0].document: block for block, pieces in board.versions.items()}
        if given["annotator"] not in people:
            raise InputError(unknown(_("annotator"), given["annotator"], list(people)[1:]))
        for name in given["documents"]:
            if name not in blocks:
                raise InputError(unknown(_("document"), name, blocks))
        person = people[given["annotator"]]
        work: list[services.Work] = [(person, blocks[name]) for name in given["documents"]]
        services.move(self.campaign, work or [(person, None)], given["to"], self.user)
        return self.current()
