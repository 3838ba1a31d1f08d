from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.http import require_safe

from annotations.jobs.models import Job


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Ready means that judgments can be stored; collection goes on without the broker."""
    return JsonResponse({"queued_jobs": Job.objects.filter(state=Job.State.QUEUED).count()})


urlpatterns = [path("healthz", health, name="health")]
