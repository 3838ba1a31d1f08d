"""A campaign's account with its panel, and its draft study on Prolific."""

from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.collection.links import join_url
from annotations.crowd.accounts import account_of, has_key
from annotations.crowd.config import panel_of
from annotations.crowd.panels import codes_of
from annotations.prolific import approvals, services
from annotations.studio.access import Role
from annotations.studio.api.base import CampaignApi


class PanelAccountSerializer(serializers.Serializer):
    link = serializers.CharField(read_only=True, allow_null=True, help_text="To give the panel.")
    codes = serializers.DictField(read_only=True, help_text="The completion code of each outcome.")
    key = serializers.CharField(write_only=True, required=False, allow_blank=True, max_length=500)
    has_key = serializers.BooleanField(read_only=True)
    study_id = serializers.RegexField(r"^[\w-]+$", required=False, allow_blank=True, max_length=200)


class Panel(CampaignApi):
    read_role = Role.EDITOR

    @extend_schema(operation_id="panel", responses=PanelAccountSerializer)
    def get(self, request: Request, slug: str) -> Response:
        account, panel = account_of(self.campaign), panel_of(self.campaign)
        return Response(
            {
                "link": panel and panel.service.link(join_url(self.campaign, request)),
                "codes": codes_of(self.campaign, panel) if panel else {},
                "has_key": has_key(account),
                "study_id": account.study_id,
            }
        )

    @extend_schema(
        operation_id="panel_set", request=PanelAccountSerializer, responses=PanelAccountSerializer
    )
    def put(self, request: Request, slug: str) -> Response:
        """Set the Prolific key or study. An empty string removes it."""
        given = self.given(PanelAccountSerializer)
        if "key" in given:
            services.set_key(self.campaign, given["key"], self.user)
        if "study_id" in given:
            services.link_study(self.campaign, given["study_id"], self.user)
        return self.get(request, slug)


class DraftSerializer(serializers.Serializer):
    description = serializers.CharField(max_length=20_000, write_only=True)
    places = serializers.IntegerField(min_value=1, max_value=100_000, write_only=True)
    minutes = serializers.IntegerField(min_value=1, max_value=1440, write_only=True)
    study_id = serializers.CharField(read_only=True)


class Draft(CampaignApi):
    @extend_schema(
        operation_id="prolific_draft", request=DraftSerializer, responses={201: DraftSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        given, link = self.given(DraftSerializer), join_url(self.campaign, request)
        study_id = services.create_draft(self.campaign, self.user, join_url=link, **given)
        return Response({"study_id": study_id}, 201)


class ReviewSerializer(serializers.Serializer):
    id = serializers.CharField()
    status = serializers.CharField(allow_blank=True)
    code = serializers.CharField(allow_blank=True)
    rater = serializers.CharField(allow_null=True)
    tasks = serializers.IntegerField()
    suggested = serializers.BooleanField(help_text="Awaits review, and the whole reward is due.")
    outcome = serializers.CharField(
        source="payment.status", allow_null=True, help_text="Their status here."
    )
    due = serializers.DecimalField(12, 2, source="payment.due", allow_null=True)


class Submissions(CampaignApi):
    read_role = Role.EDITOR

    @extend_schema(operation_id="prolific_submissions", responses=ReviewSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(ReviewSerializer(approvals.reviews(self.campaign), many=True).data)


class ApprovalSerializer(serializers.Serializer):
    submissions = serializers.ListField(child=serializers.CharField(), write_only=True)
    accepted = serializers.ListField(child=serializers.CharField(), read_only=True)
    skipped = serializers.ListField(child=serializers.CharField(), read_only=True)
    unconfirmed = serializers.ListField(child=serializers.CharField(), read_only=True)
    error = serializers.CharField(read_only=True)


class Approvals(CampaignApi):
    @extend_schema(
        operation_id="prolific_approve", request=ApprovalSerializer, responses=ApprovalSerializer
    )
    def post(self, request: Request, slug: str) -> Response:
        """Approve these submissions, which pays them. It is safe to send again."""
        chosen = self.given(ApprovalSerializer)["submissions"]
        return Response(asdict(approvals.approve(self.campaign, chosen, self.user)))
