"""The pages that an annotator sees before any task."""

import hashlib
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views import View
from django.views.decorators.cache import never_cache

from annotations.collection.access import Person, annotator_in_browser
from annotations.collection.models import Annotator
from annotations.collection.views import in_language_of, notice
from annotations.quality import entry
from annotations.quality.config import BackgroundQuestion, quality_of

_MOST_RADIO_BUTTONS = 8


@method_decorator(never_cache, name="dispatch")
class AnnotatorPage(View):
    """A page beside the tasks. Whoever it is not for goes on to those."""

    template_name: str
    annotator: Annotator

    def is_due(self) -> bool:
        raise NotImplementedError

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method not in ("GET", "HEAD", "POST"):
            return self.http_method_not_allowed(request)
        annotator = annotator_in_browser(request, kwargs["slug"])
        if annotator is None:
            message = _("Open the link that you were given. This page needs cookies to know you.")
            return notice(request, message, 403)
        self.annotator = annotator.as_model()
        if annotator.dismissed or not self.is_due():
            return self.onward()
        with in_language_of(annotator.campaign):
            return super().dispatch(request)

    def show(self, **context: Any) -> HttpResponse:
        context |= {"campaign": self.annotator.campaign, "person": Person.of(self.annotator)}
        return render(self.request, self.template_name, context)

    def onward(self) -> HttpResponse:
        return redirect(Person.of(self.annotator).work_url)


class Consent(AnnotatorPage):
    template_name = "quality/consent.html"

    def is_due(self) -> bool:
        return entry.next_page(self.annotator) == "consent"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show(consent=self.text, digest=self.digest)

    def post(self, request: HttpRequest) -> HttpResponse:
        if request.POST.get("shown", self.digest) != self.digest:
            return self.show(consent=self.text, digest=self.digest, has_changed=True)
        if request.POST.get("agree") in ("yes", "no"):
            entry.record_consent(self.annotator, request.POST["agree"] == "yes")
        return self.onward()

    @property
    def text(self) -> str:
        return quality_of(self.annotator.campaign).consent

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]


class BackgroundForm(forms.Form):
    def __init__(self, questions: list[BackgroundQuestion], data: Any = None) -> None:
        super().__init__(data, prefix="about")
        for question in questions:
            required = question.required or bool(question.accept)
            choices = [(option, option) for option in question.options]
            field: forms.Field
            if not choices:
                field = forms.CharField(max_length=500, widget=forms.TextInput({"dir": "auto"}))
            elif len(choices) <= _MOST_RADIO_BUTTONS:
                field = forms.ChoiceField(choices=choices, widget=forms.RadioSelect)
            else:
                field = forms.ChoiceField(choices=[("", ""), *choices])
            optional = _("%(question)s (optional)") % {"question": question.prompt}
            field.label, field.required = question.prompt if required else optional, required
            self.fields[question.name] = field


class Background(AnnotatorPage):
    template_name = "quality/background.html"

    def is_due(self) -> bool:
        return entry.next_page(self.annotator) == "background"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show(form=BackgroundForm(quality_of(self.annotator.campaign).background))

    def post(self, request: HttpRequest) -> HttpResponse:
        form = BackgroundForm(quality_of(self.annotator.campaign).background, request.POST)
        if not form.is_valid():
            return self.show(form=form)
        entry.record_background(self.annotator, form.cleaned_data)
        return self.onward()
