"""The OpenAPI schema, with the refusals that all of the researcher's routes share."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiYamlRenderer
from drf_spectacular.views import SpectacularAPIView
from rest_framework import serializers


class RefusalSerializer(serializers.Serializer):
    detail = serializers.CharField(help_text="What is wrong, and how to mend it.")
    file = serializers.CharField(required=False, allow_null=True)
    line = serializers.IntegerField(required=False, allow_null=True)


class ResearcherSchema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        refusal = self.resolve_serializer(RefusalSerializer, "response").ref
        reasons = {
            "400": "The input is not valid. Nothing was changed.",
            "401": "The token is missing or revoked.",
            "403": "Your role does not allow this.",
            "404": "It does not exist, or you are not a member.",
        }
        for status, reason in reasons.items() if operation else ():
            content = {"application/json": {"schema": refusal}}
            operation["responses"].setdefault(status, {"description": reason, "content": content})  # type: ignore[index]
        return operation


class Schema(SpectacularAPIView):
    authentication_classes = []
    renderer_classes = [OpenApiJsonRenderer, OpenApiYamlRenderer]
