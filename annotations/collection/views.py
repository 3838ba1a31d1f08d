"""The annotator's pages."""

import io
import mimetypes
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import segno
from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile

from annotations.accounts.limits import Limit, client_address
from annotations.campaigns.media import media_path
from annotations.campaigns.models import Campaign, new_secret
from annotations.campaigns.selectors import imported_campaigns
from annotations.collection import devices, joining
from annotations.collection.access import (
    Person,
    annotator_by_header,
    annotator_in_browser,
    annotators_in_browser,
    remember_in_browser,
    tokens_in_browser,
)
from annotations.collection.documents.leasing import assigned_work_left
from annotations.collection.extensions import Refused
from annotations.collection.links import personal_url
from annotations.collection.models import Annotator
from annotations.collection.series_links import annotators_in_link, other_pairs
from annotations.collection.work import media_of
from evalhub.core.i18n import use_language

# A lecture hall behind one address can all join at once.
JOINING = Limit("join", count=600, seconds=600)
RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"}


class JoinForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Your name (optional)"), max_length=80, required=False
    )
    visit = forms.CharField(max_length=40, required=False)
    another = forms.BooleanField(required=False)
    namesake = forms.CharField(required=False)


@contextmanager
def in_language_of(campaign: Campaign) -> Iterator[None]:
    """The annotators' language, if the campaign sets one; else the browser's stays."""
    chosen = campaign.spec.interface_language.lower()
    if not chosen:
        yield
        return
    language = "zh-hans" if chosen.startswith("zh") else chosen
    with translation.override(language), use_language(language):
        yield


def direction_of(language: str) -> str:
    if not language:
        return "auto"
    code, *subtags = language.replace("_", "-").lower().split("-")
    return "rtl" if code in RIGHT_TO_LEFT or {"arab", "hebr"} & set(subtags) else "ltr"


def notice(request: HttpRequest, message: str, status: int, url: str = "") -> HttpResponse:
    context = {"message": message, "url": url}
    return render(request, "collection/notice.html", context, status=status)


@never_cache
@require_safe
def personal(request: HttpRequest, token: str) -> HttpResponse:
    """Swaps the token in the address for a cookie, so that it is in no referrer."""
    annotator = Annotator.objects.filter(token=token).select_related("campaign").first()
    if annotator is None:
        return notice(request, _("This link is not valid. Check that you copied all of it."), 404)
    return _to_work(request, annotator)


@never_cache
@require_safe
def pairs(request: HttpRequest, tokens: str) -> HttpResponse:
    """The language pairs of someone who has one link for several."""
    annotators = annotators_in_link(tokens)
    if not annotators:
        return notice(request, _("This link is not valid. Check that you copied all of it."), 404)
    first = annotators[0]
    rows = [
        {
            "name": one.campaign.spec.pair or one.campaign.title,
            "url": Person.of(one).work_url,
            "done": one.done,
            "left": None if (left := assigned_work_left(one.pk)) is None else left + one.held,
        }
        for one in annotators
    ]
    title = first.campaign.spec.series or first.campaign.title
    context = {"title": title, "name": first.name, "pairs": rows}
    with in_language_of(first.campaign):
        response = render(request, "collection/pairs.html", context)
    for annotator in annotators:
        remember_in_browser(request, response, annotator)
    return response


def _to_work(request: HttpRequest, annotator: Annotator) -> HttpResponse:
    slug = annotator.campaign.slug
    is_shared = set(tokens_in_browser(request, slug)) - {annotator.token}
    path = reverse("collection:work", args=[slug])
    response = redirect(Person.of(annotator).work_url if is_shared else path)
    remember_in_browser(request, response, annotator)
    return response


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, code: str) -> HttpResponse:
    """Joining takes a click, since chat programs fetch the links that they show."""
    campaign = get_object_or_404(imported_campaigns(), join_code=code)
    known = annotators_in_browser(request, campaign)
    form = JoinForm(request.POST if request.method == "POST" else None)
    arrival = joining.Arrival(request.GET.dict(), request.COOKIES, known)
    with in_language_of(campaign):
        if not joining.is_back_from_panel(campaign, arrival):
            if not form.is_valid():
                return _join_page(request, campaign, form, known)
            if not JOINING.allow(client_address(request)):
                form.add_error(None, _("Too many people have joined from here. Try again soon."))
                return _join_page(request, campaign, form, known, status=429)
            given = form.cleaned_data
            arrival = replace(
                arrival,
                name=given["name"],
                visit=given["visit"],
                is_another=given["another"],
                is_namesake=given["namesake"] == given["name"],
            )
        try:
            annotator = joining.join(campaign, arrival)
        except Refused as refusal:
            return notice(request, str(refusal), 403, refusal.url)
        except joining.NameTaken:
            return _join_page(request, campaign, form, known, taken=arrival.name)
        except joining.MayHaveJoined:
            return _join_page(request, campaign, form, known)
    devices.note_device(annotator, request)
    return _to_work(request, annotator)


def _join_page(
    request: HttpRequest,
    campaign: Campaign,
    form: JoinForm,
    known: list[Annotator],
    taken: str = "",
    status: int = 200,
) -> HttpResponse:
    context = {
        "campaign": campaign,
        "form": form,
        "from_panel": bool(request.GET),
        # A panel's id says who has come.
        "known": [] if campaign.spec.panel else list(map(Person.of, known)),
        "taken": taken,
        "visit": new_secret(),
    }
    return render(request, "collection/join.html", context, status=status)


@never_cache
@require_safe
def work(request: HttpRequest, slug: str) -> HttpResponse:
    loaded = annotator_in_browser(request, slug)
    if loaded is None:
        message = _("Open the link that you were given. This page needs cookies to know you.")
        return notice(request, message, 403)
    annotator = loaded.as_model()
    # Here, where a link's preview does not get without the cookie.
    devices.note_device(annotator, request)
    person = Person.of(annotator)
    return work_page(
        request,
        loaded.campaign,
        person=person,
        other_pairs=other_pairs(request, annotator),
        personal_url=personal_url(annotator, request),
        qr_url=f"{reverse('collection:qr', args=[slug])}?as={person.handle}",
        version_served=(annotator if annotator.leases else loaded.campaign).instructions_version,
    )


def work_page(request: HttpRequest | None, campaign: Campaign, **context: Any) -> HttpResponse:
    """The task page. Given a task as `preview`, it shows that and stores nothing."""
    spec = campaign.spec
    page = {
        "protocol": campaign.protocol,
        "campaign": {
            "slug": campaign.slug,
            "title": campaign.title,
            "instructions_version": campaign.instructions_version,
            "language": spec.language,
            "source_language": spec.source_language,
            "markdown": campaign.protocol.markdown,
            "panel": bool(spec.panel),
        },
        "language_dir": direction_of(spec.language),
        "source_dir": direction_of(spec.source_language),
        "preview": None,
        "now": time.time(),
    }
    with in_language_of(campaign):
        return render(request, "collection/work.html", page | context)


@never_cache
@require_safe
def qr_code(request: HttpRequest, slug: str) -> HttpResponse:
    annotator = annotator_in_browser(request, slug)
    if annotator is None:
        raise Http404
    image = io.BytesIO()
    segno.make(personal_url(annotator.as_model(), request)).save(
        image, "svg", scale=5, light="white"
    )
    return HttpResponse(image.getvalue(), content_type="image/svg+xml")


@require_safe
def media(request: HttpRequest, slug: str, task_id: str, number: int) -> HttpResponseBase:
    annotator = annotator_by_header(request) or annotator_in_browser(request, slug)
    files = media_of(annotator.task(task_id).screen) if annotator else []
    if number >= len(files):
        raise Http404
    return media_response(request, media_path(files[number]["location"]))


def media_response(request: HttpRequest, path: Path) -> HttpResponseBase:
    """WhiteNoise answers requests for a range, without which a player cannot wind forward."""
    headers = {
        "Content-Type": mimetypes.guess_type(path)[0] or "application/octet-stream",
        # The file's own date could tell one system's uploads from another's.
        "Last-Modified": "Sat, 01 Jan 2000 00:00:00 GMT",
        "Cache-Control": "private, max-age=3600",
        # An SVG opened by itself must not run as a page of this site.
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
    }
    return WhiteNoiseMiddleware.serve(StaticFile(str(path), list(headers.items())), request)
