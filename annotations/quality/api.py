"""A campaign's quality checks, verdicts and exclusions."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.campaigns.selectors import campaigns_of
from annotations.collection.annotators import exclude
from annotations.collection.models import Annotator
from annotations.quality.config import MOST_EXAMPLES
from annotations.quality.promotion import start_promotion
from annotations.quality.verdicts import rater_qualities, readmit
from annotations.studio.api.base import CampaignApi, SettingsApi
from annotations.studio.api.library import JobSerializer, started
from evalhub.core.declarations import declared


class ChecksSerializer(serializers.Serializer):
    controls = serializers.ChoiceField(declared("controls").values, required=False)
    max_tasks = serializers.IntegerField(
        min_value=declared("max_tasks").limits["ge"], required=False, allow_null=True
    )
    quality = serializers.DictField(
        required=False, allow_null=True, help_text="As in a campaign file."
    )


@extend_schema_view(
    get=extend_schema(operation_id="checks", responses=ChecksSerializer),
    put=extend_schema(
        operation_id="checks_set", request=ChecksSerializer, responses=ChecksSerializer
    ),
)
class Checks(SettingsApi):
    shape = ChecksSerializer


class VerdictSerializer(serializers.Serializer):
    name = serializers.CharField(source="annotator.name")
    excluded = serializers.BooleanField(source="annotator.excluded")
    passed = serializers.BooleanField(allow_null=True)
    card = serializers.DictField(allow_null=True)


class VerdictsSerializer(serializers.Serializer):
    current = serializers.BooleanField(help_text="If false, ask again: a job is catching up.")
    raters = VerdictSerializer(many=True)


class Verdicts(CampaignApi):
    @extend_schema(operation_id="verdicts", responses=VerdictsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        raters, job = rater_qualities(self.campaign)
        return Response(VerdictsSerializer({"current": job is None, "raters": raters}).data)


class RaterNameSerializer(serializers.Serializer):
    rater = serializers.CharField(max_length=200)


class ExclusionSerializer(RaterNameSerializer):
    reason = serializers.CharField(max_length=1000)


class RaterApi(CampaignApi):
    def annotator(self) -> Annotator:
        name = self.given(RaterNameSerializer)["rater"]
        return get_object_or_404(self.campaign.annotators, name=name)


class Exclusions(RaterApi):
    @extend_schema(operation_id="rater_exclude", request=ExclusionSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Stop counting a rater's judgments, and offer their tasks to others."""
        exclude(self.annotator(), self.given(ExclusionSerializer)["reason"], self.user)
        return Response(status=204)


class Reinstatements(RaterApi):
    @extend_schema(
        operation_id="rater_reinstate", request=RaterNameSerializer, responses={204: None}
    )
    def post(self, request: Request, slug: str) -> Response:
        readmit(self.annotator(), self.user)
        return Response(status=204)


class PromotionSerializer(serializers.Serializer):
    pilot = serializers.SlugField()
    kind = serializers.ChoiceField(["gold", "qualification", "tutorial"], default="gold")
    count = serializers.IntegerField(min_value=1, max_value=MOST_EXAMPLES, default=10)


class Promotions(CampaignApi):
    @extend_schema(
        operation_id="promote", request=PromotionSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add the items on which a pilot's raters agreed. The job's result has `added`."""
        given = self.given(PromotionSerializer)
        pilot = get_object_or_404(campaigns_of(self.user), slug=given["pilot"])
        return started(
            start_promotion(self.campaign, pilot, given["kind"], given["count"], self.user)
        )
