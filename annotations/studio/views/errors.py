from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.defaults import page_not_found


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """A script gets JSON even where no route matches its address."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": _("There is no such page")}, status=404)
    return page_not_found(request, exception)
