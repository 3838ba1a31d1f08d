"""A campaign's annotators, members, invitations and log."""

from collections.abc import Callable
from functools import cached_property

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.campaigns import members
from annotations.campaigns.models import Invitation, LogEntry, Membership
from annotations.collection.links import personal_url
from annotations.collection.models import Annotator
from annotations.collection.panel_ids import may_see_link
from annotations.studio.access import Role
from annotations.studio.api.base import CampaignApi, Pages
from annotations.studio.forms.campaign import MOST_LINKS_AT_ONCE
from annotations.studio.selectors import annotators_of, log_of
from annotations.studio.services import hand_out_links, invitation_url
from evalhub.formats import limits

_WITHHELD = "Null for a viewer. That of someone from a panel is for owners only."


class AnnotatorSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField(help_text=_WITHHELD)
    token = serializers.SerializerMethodField(help_text=_WITHHELD)

    class Meta:
        model = Annotator
        fields = ["name", "url", "token", "done", "held", "seconds", "excluded", "stopped"]
        read_only_fields = fields

    @cached_property
    def _has_link(self) -> Callable[[Annotator], bool]:
        view = self.context["view"]
        return may_see_link(view.campaign, view.user) if view.can_edit else lambda _one: False

    def get_url(self, annotator: Annotator) -> str | None:
        request = self.context["view"].request
        return personal_url(annotator, request) if self._has_link(annotator) else None

    def get_token(self, annotator: Annotator) -> str | None:
        return annotator.token if self._has_link(annotator) else None


class NewLinksSerializer(serializers.Serializer):
    names = serializers.ListField(
        child=serializers.CharField(max_length=limits.NAME_CHARACTERS),
        max_length=MOST_LINKS_AT_ONCE,
        default=list,
    )
    count = serializers.IntegerField(
        min_value=0, max_value=MOST_LINKS_AT_ONCE, default=0, help_text="More, without names."
    )


class LinksSerializer(serializers.Serializer):
    annotators = AnnotatorSerializer(many=True)


class Annotators(CampaignApi):
    pagination_class = Pages

    @extend_schema(operation_id="annotators", responses=AnnotatorSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.paged(annotators_of(self.campaign), AnnotatorSerializer)

    @extend_schema(
        operation_id="annotators_add", request=NewLinksSerializer, responses={201: LinksSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Make personal links. A name that has one already keeps it."""
        given = self.given(NewLinksSerializer)
        made = hand_out_links(self.campaign, self.user, given["names"], given["count"])
        return Response(LinksSerializer({"annotators": made}, context={"view": self}).data, 201)


class MemberSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Membership
        fields = ["id", "name", "role"]


class Members(CampaignApi):
    @extend_schema(operation_id="members", responses=MemberSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(MemberSerializer(members.members_of(self.campaign), many=True).data)


class Member(CampaignApi):
    write_role = Role.OWNER

    def _member(self) -> Membership:
        return get_object_or_404(members.members_of(self.campaign), pk=self.kwargs["member"])

    @extend_schema(operation_id="member_role", request=MemberSerializer, responses=MemberSerializer)
    def put(self, request: Request, slug: str, member: int) -> Response:
        found = self._member()
        members.set_role(found, self.given(MemberSerializer)["role"], self.user)
        return Response(MemberSerializer(found).data)

    @extend_schema(operation_id="member_remove", responses={204: None})
    def delete(self, request: Request, slug: str, member: int) -> Response:
        members.remove(self._member(), self.user)
        return Response(status=204)


class InvitationSerializer(serializers.ModelSerializer):
    url = serializers.CharField(read_only=True, allow_null=True, help_text="Given only once.")

    class Meta:
        model = Invitation
        fields = ["id", "role", "note", "expires", "url"]
        read_only_fields = ["expires"]
        extra_kwargs = {"note": {"allow_blank": True}}


class Invitations(CampaignApi):
    write_role = Role.OWNER

    @extend_schema(operation_id="invitations", responses=InvitationSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        waiting = members.open_invitations().filter(campaign=self.campaign)
        return Response(InvitationSerializer(waiting, many=True).data)

    @extend_schema(
        operation_id="invite", request=InvitationSerializer, responses={201: InvitationSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Make a link that lets one person join, within a week."""
        made, secret = members.invite(self.campaign, self.user, **self.given(InvitationSerializer))
        url = invitation_url(secret, request)
        return Response({**InvitationSerializer(made).data, "url": url}, 201)


class OneInvitation(CampaignApi):
    write_role = Role.OWNER

    @extend_schema(operation_id="invitation_revoke", responses={204: None})
    def delete(self, request: Request, slug: str, invitation: int) -> Response:
        members.revoke(get_object_or_404(self.campaign.invitations, pk=invitation), self.user)
        return Response(status=204)


class LogEntrySerializer(serializers.ModelSerializer):
    user = serializers.CharField(source="user.username", allow_null=True)
    text_changes = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        allow_null=True,
        help_text="By setting, the lines that went (`-`), came (`+`) and stand around them.",
    )

    class Meta:
        model = LogEntry
        fields = ["time", "user", "action", "detail", "text_changes"]
        read_only_fields = fields


class Log(CampaignApi):
    pagination_class = Pages

    @extend_schema(operation_id="log", responses=LogEntrySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Who changed or exported what, newest first."""
        return self.paged(log_of(self.campaign), LogEntrySerializer)
