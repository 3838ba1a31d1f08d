"""Plans, and the verdict of an adaptive campaign."""

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.jobs.models import Job
from annotations.planning.services import goal_status, make_plan
from annotations.studio.api.base import CampaignApi, ResearcherApi
from annotations.studio.api.library import JobSerializer
from evalhub.protocols import DEFAULT_PRESET


class WishesSerializer(serializers.Serializer):
    protocol = serializers.CharField(default=DEFAULT_PRESET)
    pilot = serializers.SlugField(required=False, help_text="A campaign to take variances from.")
    criterion = serializers.CharField(required=False)
    difference = serializers.FloatField(required=False, help_text="Or `budget`, or `money`.")
    budget = serializers.IntegerField(required=False, help_text="In judgments.")
    money = serializers.FloatField(required=False)
    power = serializers.FloatField(required=False)
    systems = serializers.IntegerField(required=False)
    raters_per_item = serializers.IntegerField(required=False)
    raters = serializers.IntegerField(required=False)
    hourly_rate = serializers.FloatField(required=False)
    seconds = serializers.FloatField(required=False)
    control_share = serializers.FloatField(required=False)
    judge_correlation = serializers.FloatField(required=False, help_text="Sizes people's part.")
    judge_items = serializers.IntegerField(required=False)


class Planner(ResearcherApi):
    @extend_schema(
        operation_id="plan",
        parameters=[WishesSerializer],
        responses={200: dict, 202: JobSerializer},
    )
    def get(self, request: Request) -> Response:
        """What `evalhub plan --json` prints. While a pilot is measured, 202: ask again."""
        from evalhub.report.planning.layout import plan_sentence

        found = make_plan(self.given(WishesSerializer), self.user)
        if isinstance(found, Job):
            return Response(JobSerializer(found).data, 202, headers={"Retry-After": "1"})
        return Response(found.to_dict() | {"sentence": plan_sentence(found)})


def _pairs() -> serializers.ListField:
    return serializers.ListField(child=serializers.ListField(child=serializers.CharField()))


class GoalStatusSerializer(serializers.Serializer):
    goal = serializers.CharField()
    state = serializers.CharField(help_text="too_early, open, settled or too_close.")
    sentence = serializers.CharField()
    leader = serializers.CharField(allow_null=True)
    open_pairs = _pairs()
    close_pairs = _pairs()
    more_judgments = serializers.IntegerField(allow_null=True)
    needs_raters = serializers.BooleanField()
    serving = serializers.ListField(child=serializers.CharField())
    budget = serializers.IntegerField(allow_null=True)
    negligible = serializers.FloatField(allow_null=True)
    end = serializers.CharField(
        allow_null=True, help_text="Why no work is being added: verdict, budget or items."
    )
    looked_at = serializers.DateTimeField(allow_null=True)


class GoalStatus(CampaignApi):
    @extend_schema(operation_id="goal", responses=GoalStatusSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Whether an adaptive campaign has its answer, and what it is serving."""
        if not self.campaign.spec.goal:
            raise NotFound(_("This campaign has no goal: it judges every output."))
        return Response(GoalStatusSerializer(goal_status(self.campaign)).data)
