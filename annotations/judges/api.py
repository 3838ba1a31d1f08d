"""What the model judges cost, trials of changes to them, and sending items to people."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.analysis.judges.spending import spending_of
from annotations.judges.people import ask_people
from annotations.judges.trials import start_trial
from annotations.studio.api.base import CampaignApi
from annotations.studio.api.library import JobSerializer, started
from evalhub.core.design import JUDGE
from evalhub.outbound.judge_settings import MOST_EXAMPLES


class AmountSerializer(serializers.Serializer):
    calls = serializers.IntegerField()
    tokens = serializers.IntegerField()
    cost = serializers.FloatField(allow_null=True, help_text="Null without prices.")


class SpendingSerializer(serializers.Serializer):
    name = serializers.CharField(source="entry.metric")
    model = serializers.CharField(source="entry.settings.model")
    version = serializers.CharField(allow_blank=True, help_text="`NAME@2`, if it is kept.")
    spent = AmountSerializer()
    left = AmountSerializer(allow_null=True, help_text="An estimate; null until it is counted.")
    reused = serializers.IntegerField(help_text="Replies that other campaigns paid for.")
    max_calls = serializers.IntegerField()


class Judges(CampaignApi):
    @extend_schema(operation_id="judges", responses=SpendingSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """What each judge has cost and will cost. A draft's is counted, and spends nothing."""
        found: Any = list(spending_of(self.campaign))
        return Response(SpendingSerializer(found, many=True).data)


class TrialSerializer(serializers.Serializer):
    judge = serializers.CharField(default=JUDGE)
    instructions = serializers.CharField(required=False, allow_blank=True)
    add_examples = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        max_length=MOST_EXAMPLES,
        help_text="The `task` of disagreements in the report's `judge_agreement`.",
    )
    drop_examples = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="Their places, from 0."
    )


class Trials(CampaignApi):
    @extend_schema(
        operation_id="judge_trial", request=TrialSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Try a change on held-out items. To keep it, send the result's `settings` to `changes`."""
        return started(start_trial(self.campaign, self.user, **self.given(TrialSerializer)))


class HumanItemsSerializer(serializers.Serializer):
    items = serializers.IntegerField(
        required=False, min_value=1, max_value=10**9, help_text="By default, what the report asks."
    )


class HumanItems(CampaignApi):
    @extend_schema(
        operation_id="ask_people", request=HumanItemsSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Send people a random sample of the items."""
        return started(ask_people(self.campaign, self.user, **self.given(HumanItemsSerializer)))
