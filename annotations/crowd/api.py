"""A campaign's panel and pay."""

from dataclasses import asdict

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.crowd import pay, payouts
from annotations.crowd.privacy import erase_identity
from annotations.quality.api import RaterApi, RaterNameSerializer
from annotations.studio.access import Role
from annotations.studio.api.base import CampaignApi, SettingsApi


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


class SheetQuerySerializer(serializers.Serializer):
    panel_ids = serializers.BooleanField(default=False, help_text="For owners only.")


class PaymentsSerializer(serializers.Serializer):
    currency = serializers.CharField()
    paid = _amount()
    due = _amount()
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
        child=serializers.DecimalField(11, 2, min_value=0),
        help_text="Each listed rater's bonus in all. Post it back once the list is paid.",
    )


class Bonuses(CampaignApi):
    read_role = Role.EDITOR

    @extend_schema(operation_id="bonuses", responses=BonusesSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """For owners only, since it holds panel ids."""
        bonuses = payouts.bonuses_after_approvals(self.campaign, self.user)
        return Response(BonusesSerializer(bonuses).data)

    @extend_schema(operation_id="bonuses_paid", request=BonusesSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        payouts.mark_bonuses_paid(self.campaign, self.given(BonusesSerializer)["totals"], self.user)
        return Response(status=204)


class RewardsSerializer(serializers.Serializer):
    raters = serializers.ListField(child=serializers.CharField(trim_whitespace=False))


class Rewards(CampaignApi):
    @extend_schema(operation_id="rewards_paid", request=RewardsSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Record that these raters were paid the reward. It is safe to send again."""
        payouts.mark_approved(self.campaign, self.given(RewardsSerializer)["raters"], self.user)
        return Response(status=204)


class PaidSerializer(serializers.Serializer):
    rater = serializers.CharField(source="annotator.name")
    kind = serializers.CharField(source="fact", help_text="reward or bonus")
    amount = _amount()
    time = serializers.DateTimeField()


class Paid(CampaignApi):
    @extend_schema(operation_id="paid", responses=PaidSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every recorded payment, the latest first. A negative one undoes a mistaken record."""
        return Response(PaidSerializer(payouts.recorded_payments(self.campaign), many=True).data)


class Erasures(RaterApi):
    @extend_schema(
        operation_id="rater_erase", request=RaterNameSerializer, responses=RaterNameSerializer
    )
    def post(self, request: Request, slug: str) -> Response:
        """Erase who a rater is, for good. The reply has the new name of their judgments."""
        return Response({"rater": erase_identity(self.annotator(), self.user)})
