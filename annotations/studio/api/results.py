"""Reports and exports."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.analysis.reports import request_report, stored_report
from annotations.jobs.models import Job
from annotations.studio import analyses, downloads, jobs
from annotations.studio.api.base import CampaignApi, ResearcherApi
from annotations.studio.api.library import JobSerializer, started
from annotations.studio.forms.analysis import GOLD_METHODS, METHODS
from annotations.studio.uploads import Upload
from evalhub.errors import InputError
from evalhub.formats.export import JUDGMENT_FORMATS
from evalhub.formats.judgment_mapping import JudgmentMapping

A_FILE: dict[Any, Any] = {(200, "*/*"): bytes}
A_REPORT: dict[Any, Any] = {(200, "application/json"): dict, **A_FILE}
ASK_AGAIN = {"Retry-After": "1"}


class ByFormatParameter(DefaultContentNegotiation):
    """`?format=` picks the file's type, so a client that accepts only that type is not refused."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class ReportFormatSerializer(serializers.Serializer):
    format = serializers.ChoiceField(downloads.REPORT_FORMATS, default="json")


class ReportQuerySerializer(ReportFormatSerializer):
    stale = serializers.BooleanField(
        default=False, help_text="Accept the last report, even if judgments have come since."
    )


class CampaignReport(CampaignApi):
    content_negotiation_class = ByFormatParameter

    @extend_schema(
        operation_id="report",
        parameters=[ReportQuerySerializer],
        responses={**A_REPORT, 202: JobSerializer},
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The report over every judgment so far. While that is computed, 202: ask again."""
        asked = self.given(ReportQuerySerializer)
        stored, is_current = stored_report(self.campaign)
        if stored and (is_current or asked["stale"]):
            return downloads.campaign_report(self.campaign, self.user, stored.data, asked["format"])
        job = request_report(self.campaign.pk)
        if job.state == Job.State.FAILED:
            raise InputError(job.error)
        return Response(JobSerializer(job).data, 202, headers=ASK_AGAIN)


class ExportSerializer(serializers.Serializer):
    what = serializers.ChoiceField(list(downloads.EXPORTS), default="judgments")
    format = serializers.ChoiceField(JUDGMENT_FORMATS, default="csv")
    all = serializers.BooleanField(default=False, help_text="Add superseded and surplus answers.")
    panel_ids = serializers.BooleanField(default=False, help_text="For owners only.")
    criterion = serializers.CharField(default="", help_text="For preferences; else the first.")


class Export(CampaignApi):
    content_negotiation_class = ByFormatParameter

    @extend_schema(operation_id="export", parameters=[ExportSerializer], responses=A_FILE)
    def get(self, request: Request, slug: str) -> Any:
        return downloads.export(self.campaign, self.user, **self.given(ExportSerializer))


class NewAnalysisSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(), min_length=1)
    protocol = serializers.CharField(required=False)
    columns = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Each as ROLE=NAME."
    )
    mapping = serializers.CharField(required=False, help_text="A mapping, as JSON or YAML.")
    by = serializers.CharField(required=False)
    method = serializers.ChoiceField(METHODS, required=False)
    gold = serializers.ChoiceField(GOLD_METHODS, required=False)


class Analyses(ResearcherApi):
    parser_classes = [MultiPartParser]

    @extend_schema(
        operation_id="analyze", request=NewAnalysisSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request) -> Response:
        """Report on files of judgments, as `evalhub analyze` does."""
        options = self.given(NewAnalysisSerializer)
        if "mapping" in options:
            options["mapping"] = JudgmentMapping.from_yaml(options["mapping"]).to_dict()
        with Upload.receiving(self.user, "analysis") as upload:
            upload.note(names=list(map(upload.add, options.pop("files"))))
            return started(jobs.start_analysis(upload, options))


class Analysis(ResearcherApi):
    content_negotiation_class = ByFormatParameter

    @extend_schema(operation_id="analysis", parameters=[ReportFormatSerializer], responses=A_REPORT)
    def get(self, request: Request, analysis: UUID) -> HttpResponse:
        report = analyses.report_of(Upload.find(self.user, "analysis", analysis))
        return downloads.report_file(report, "report", self.given(ReportFormatSerializer)["format"])


class GoldFormatSerializer(serializers.Serializer):
    format = serializers.ChoiceField(analyses.GOLD_FORMATS, default="csv")


class AnalysisGold(ResearcherApi):
    content_negotiation_class = ByFormatParameter

    @extend_schema(
        operation_id="analysis_gold", parameters=[GoldFormatSerializer], responses=A_FILE
    )
    def get(self, request: Request, analysis: UUID) -> Any:
        upload = Upload.find(self.user, "analysis", analysis)
        format = self.given(GoldFormatSerializer)["format"]
        return downloads.table_file(analyses.gold_of(upload, format), "gold", format)
