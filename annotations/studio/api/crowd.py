"""A campaign's panel and pay."""

from dataclasses import asdict

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.collection.links import join_url
from annotations.crowd import pay, prolific
from annotations.crowd.accounts import account_of
from annotations.crowd.config import panel_of
from annotations.crowd.panels import codes_of, link_for
from annotations.studio.access import Role
from annotations.studio.api.base import CampaignApi
from annotations.studio.api.quality import SettingsApi


def _amount(**options: bool) -> serializers.DecimalField:
    return serializers.DecimalField(None, 2, **options)  # type: ignore[arg-type]


class CrowdSerializer(serializers.Serializer):
    panel = serializers.DictField(
        required=False, allow_null=True, help_text="As in a campaign file."
    )
    pay = serializers.DictField(required=False, allow_null=True, help_text="As in a campaign file.")


@extend_schema_view(
    get=extend_schema(operation_id="crowd", responses=CrowdSerializer),
    put=extend_schema(operation_id="crowd_set", request=CrowdSerializer, responses=CrowdSerializer),
)
class Crowd(SettingsApi):
    read_role = Role.EDITOR
    shape = CrowdSerializer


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
                "link": panel and link_for(panel, join_url(self.campaign, request)),
                "codes": codes_of(self.campaign, panel) if panel else {},
                "has_key": bool(account.key),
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
            prolific.set_key(self.campaign, given["key"], self.user)
        if "study_id" in given:
            prolific.link_study(self.campaign, given["study_id"], self.user)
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
        study_id = prolific.create_draft(self.campaign, self.user, join_url=link, **given)
        return Response({"study_id": study_id}, 201)


class ReviewSerializer(serializers.Serializer):
    id = serializers.CharField()
    status = serializers.CharField(allow_blank=True)
    code = serializers.CharField(allow_blank=True)
    rater = serializers.CharField(allow_null=True)
    tasks = serializers.IntegerField()
    suggested = serializers.BooleanField(help_text="Awaits review, and completed the study.")


class Submissions(CampaignApi):
    read_role = Role.EDITOR

    @extend_schema(operation_id="prolific_submissions", responses=ReviewSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(ReviewSerializer(prolific.reviews(self.campaign), many=True).data)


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
        return Response(asdict(prolific.approve(self.campaign, chosen, self.user)))


class SheetQuerySerializer(serializers.Serializer):
    panel_ids = serializers.BooleanField(default=False)


class PaymentsSerializer(serializers.Serializer):
    currency = serializers.CharField()
    so_far = _amount()
    to_finish = _amount(allow_null=True)
    median_per_hour = _amount(allow_null=True)
    minimum_per_hour = _amount(allow_null=True)
    sheet = serializers.ListField(child=serializers.DictField())


class Payments(CampaignApi):
    read_role = Role.EDITOR

    @extend_schema(
        operation_id="payments", parameters=[SheetQuerySerializer], responses=PaymentsSerializer
    )
    def get(self, request: Request, slug: str) -> Response:
        _columns, rows = pay.export_sheet(
            self.campaign, self.user, **self.given(SheetQuerySerializer)
        )
        costs = pay.costs(self.campaign, pay.payments(self.campaign))
        return Response(PaymentsSerializer({**asdict(costs), "sheet": rows}).data)


class BonusesSerializer(serializers.Serializer):
    lines = serializers.CharField(read_only=True, help_text="For the panel's bulk form.")
    totals = serializers.DictField(
        child=serializers.DecimalField(12, 2, min_value=0),
        help_text="Each listed rater's bonus in all. Post it back once the list is paid.",
    )


class Bonuses(CampaignApi):
    read_role = Role.EDITOR

    @extend_schema(operation_id="bonuses", responses=BonusesSerializer)
    def get(self, request: Request, slug: str) -> Response:
        due = pay.bonuses_due(self.campaign)
        totals = {one.annotator.name: one.bonus for one in due}
        return Response(BonusesSerializer({"lines": pay.bonus_list(due), "totals": totals}).data)

    @extend_schema(operation_id="bonuses_paid", request=BonusesSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        pay.mark_bonuses_paid(self.campaign, self.given(BonusesSerializer)["totals"], self.user)
        return Response(status=204)
