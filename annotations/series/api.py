from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.series.files import series_export
from annotations.series.reports import series_reports
from annotations.studio import downloads
from annotations.studio.api.base import ResearcherApi
from annotations.studio.api.results import (
    A_FILE,
    A_REPORT,
    ASK_AGAIN,
    ByFormatParameter,
    ExportSerializer,
)
from annotations.studio.selectors import series_of


class CombinedFormatSerializer(serializers.Serializer):
    format = serializers.ChoiceField(downloads.COMBINED_FORMATS, default="json")


class Series(ResearcherApi):
    content_negotiation_class = ByFormatParameter

    @extend_schema(
        operation_id="series",
        parameters=[CombinedFormatSerializer],
        responses={**A_REPORT, 202: None},
    )
    def get(self, request: Request, group: str) -> HttpResponse:
        """Each language pair's report, or their one table. While they are computed, 202."""
        format = self.given(CombinedFormatSerializer)["format"]
        reports, all_current = series_reports(series_of(self.user, group))
        if not all_current:
            return Response(status=202, headers=ASK_AGAIN)
        return Response(reports) if format == "json" else downloads.combined_file(reports, format)


class SeriesExport(ResearcherApi):
    content_negotiation_class = ByFormatParameter

    @extend_schema(operation_id="series_export", parameters=[ExportSerializer], responses=A_FILE)
    def get(self, request: Request, group: str) -> Any:
        """A zip with a file for each language pair."""
        return series_export(series_of(self.user, group), self.user, **self.given(ExportSerializer))
