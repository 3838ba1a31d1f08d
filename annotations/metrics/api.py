"""Automatic metrics, the model judge and uploaded scores."""

from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.analysis.scoring import services
from annotations.analysis.scoring.selectors import metric_statuses
from annotations.campaigns.models import Campaign
from annotations.metrics import scores
from annotations.studio.api.base import CampaignApi
from annotations.studio.api.library import JobSerializer, started


class MetricStatusSerializer(serializers.Serializer):
    name = serializers.CharField()
    kind = serializers.CharField(help_text="`metric`, `judge` or `upload`.")
    state = serializers.CharField(help_text="`pending`, `done` or `failed`.")
    messages = serializers.ListField(child=serializers.CharField())
    texts_left = serializers.IntegerField()
    scored = serializers.IntegerField(source="column.count", default=0)
    signature = serializers.CharField(source="column.signature", default="", allow_blank=True)
    systems = serializers.DictField(
        source="column.systems", child=serializers.FloatField(), default=dict
    )


class MetricSettingsSerializer(serializers.Serializer):
    metrics = serializers.ListField(
        child=serializers.CharField(max_length=500), max_length=100, required=False
    )
    judge = serializers.DictField(
        required=False, allow_null=True, help_text="As in a campaign file; null removes it."
    )


class ScoresUploadSerializer(serializers.Serializer):
    file = serializers.FileField()
    lower_is_better = serializers.ListField(child=serializers.CharField(), default=list)
    id_offset = serializers.IntegerField(
        required=False, help_text="Added to the file's ids: 1 if it counts from 0 and we from 1."
    )


class ScoresNameSerializer(serializers.Serializer):
    name = serializers.CharField()


def _listed(campaign: Campaign) -> Response:
    current: Any = list(metric_statuses(Campaign.objects.get(pk=campaign.pk)))
    return Response(MetricStatusSerializer(current, many=True).data)


class Metrics(CampaignApi):
    @extend_schema(operation_id="metrics", responses=MetricStatusSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Where each metric stands. The report compares them with people."""
        return _listed(self.campaign)

    @extend_schema(
        operation_id="set_metrics",
        request=MetricSettingsSerializer,
        responses=MetricStatusSerializer(many=True),
    )
    def patch(self, request: Request, slug: str) -> Response:
        """Choose the metrics, the model judge or both. Workers then compute what is missing."""
        scores.configure(self.campaign, self.user, **self.given(MetricSettingsSerializer))
        return _listed(self.campaign)


class Retry(CampaignApi):
    @extend_schema(
        operation_id="retry_metrics", request=None, responses=MetricStatusSerializer(many=True)
    )
    def post(self, request: Request, slug: str) -> Response:
        """Run again what failed, and ask the judge again where its reply was of no use."""
        services.retry_scores(self.campaign)
        return _listed(self.campaign)


class UploadedScores(CampaignApi):
    parser_classes = [MultiPartParser]

    @extend_schema(
        operation_id="upload_scores", request=ScoresUploadSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add scores from elsewhere. The job's result lists every row that matched no output."""
        given = self.given(ScoresUploadSerializer)
        return started(scores.start_upload(self.campaign, self.user, **given, by_api=True))

    @extend_schema(
        operation_id="remove_scores",
        parameters=[ScoresNameSerializer],
        responses={204: None},
    )
    def delete(self, request: Request, slug: str) -> Response:
        query = ScoresNameSerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        if not services.remove_upload(self.campaign, query.validated_data["name"], self.user):
            raise Http404
        return Response(status=204)
