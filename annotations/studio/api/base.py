"""What the researcher's API routes build on."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.views import APIView

from annotations.collection.setup.update import change_settings
from annotations.studio.access import ForMember, ForResearcher
from annotations.studio.api.schema import ResearcherSchema
from evalhub.errors import InputError


class Pages(PageNumberPagination):
    page_size = 500


class ResearcherApi(ForResearcher, APIView):
    request: Request
    schema = ResearcherSchema()

    def given(self, shape: type[BaseSerializer]) -> dict[str, Any]:
        """The request's query, or else its body, checked."""
        reading = self.request.method in ("GET", "HEAD")
        serializer = shape(data=self.request.query_params if reading else self.request.data)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def paged(self, rows: QuerySet, shape: type[BaseSerializer]) -> Response:
        pages = Pages()
        page = pages.paginate_queryset(rows, self.request)
        return pages.get_paginated_response(shape(page, many=True, context={"view": self}).data)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, InputError):
            return Response({"detail": str(exc), "file": exc.file, "line": exc.line}, status=400)
        if isinstance(exc, ValidationError):
            return Response({"detail": " ".join(_sentences(exc.detail))}, status=400)
        if isinstance(exc, RecursionError | RequestDataTooBig):
            return Response({"detail": _("The request is too large or too deeply nested.")}, 400)
        return super().handle_exception(exc)


def _sentences(detail: Any, place: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _sentences(inner, place if key == "non_field_errors" else f"{place}{key}: ")
    elif isinstance(detail, list):
        for inner in detail:
            yield from _sentences(inner, place)
    else:
        yield f"{place}{detail}"


class CampaignApi(ForMember, ResearcherApi):
    """A route of one campaign. Reading needs `read_role`, and anything else `write_role`."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.admit(kwargs["slug"])


class SettingsApi(CampaignApi):
    """Some top-level keys of the campaign file. A PUT replaces those that it names."""

    shape: type[BaseSerializer]

    def get(self, request: Request, slug: str) -> Response:
        return Response(self.shape(self.campaign.spec).data)

    def put(self, request: Request, slug: str) -> Response:
        change_settings(self.campaign, self.given(self.shape), self.user)
        return self.get(request, slug)
