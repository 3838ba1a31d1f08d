"""A campaign's panel, and what its participants are owed."""

from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from annotations.collection.links import join_url
from annotations.collection.panel_ids import may_see_panel_ids
from annotations.crowd import pay, payouts
from annotations.crowd.config import panel_of, pay_of
from annotations.crowd.forms import MarksForm, PanelForm, PayForm, PaymentForm, listed_totals
from annotations.crowd.outcomes import LABELS
from annotations.crowd.panels import codes_of
from annotations.studio.access import Role
from annotations.studio.views.base import CampaignPage
from evalhub.errors import InputError
from evalhub.formats.export import write_table


def _is_local(link: str) -> bool:
    host = urlsplit(link).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return host == "localhost"


class CrowdPage(CampaignPage):
    tab = "crowd"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(
            panel=panel_of(self.campaign),
            currency=pay_of(self.campaign).currency,
            sees_panel_ids=may_see_panel_ids(self.campaign, self.user),
            **kwargs,
        )

    def back(self, message: str = "") -> HttpResponse:
        super().back(message)
        return redirect(self.request.path)


class Payments(CrowdPage):
    template_name = "crowd/payments.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        sheet = pay.payments(self.campaign)
        return super().get_context_data(
            sheet=sheet,
            costs=pay.costs(self.campaign, sheet),
            form=PayForm(self.campaign),
            marks=MarksForm.showing(sheet),
            overpaid_by_approval=[one for one in sheet if one.approval_would_overpay],
            **kwargs,
        )

    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        if "mark" in request.POST:
            return self._mark()
        form = PayForm(self.campaign, request.POST)
        return (
            self.back(_("Saved.")) if form.save(self.campaign, self.user) else self.show(form=form)
        )

    def _mark(self) -> HttpResponse:
        totals = MarksForm(self.request.POST).totals()
        if not totals:
            raise InputError(_("Tick the people whom you have paid."))
        added = payouts.mark_paid(self.campaign, totals, self.user)
        values = {"amount": added, "currency": pay_of(self.campaign).currency}
        return self.back(_("Recorded as paid: %(amount)s %(currency)s.") % values)


class Paid(CrowdPage):
    template_name = "crowd/paid.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        page = self.page_of(payouts.recorded_payments(self.campaign))
        return super().get_context_data(page=page, form=self._form(), **kwargs)

    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        if (entry := request.POST.get("undo", "")[:18]).isdecimal():
            payouts.undo_payment(self.campaign, int(entry), self.user)
            return self.back(_("That payment no longer counts."))
        form = self._form(request.POST)
        if not form.is_valid():
            return self.show(form=form)
        given = form.cleaned_data
        payouts.add_payment(self.campaign, given["rater"], given["amount"], self.user)
        return self.back(_("The payment is recorded."))

    def _form(self, data: Any = None) -> PaymentForm:
        people = self.campaign.annotators.filter(round="").order_by("name")
        return PaymentForm(people.values_list("name", flat=True), data)


class Sheet(CampaignPage):
    tab = "crowd"
    read_role = Role.EDITOR

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        panel_ids = "panel_ids" in request.GET
        columns, rows = pay.export_sheet(self.campaign, self.user, panel_ids=panel_ids)
        name = content_disposition_header(True, f"{self.campaign.slug}-payments.csv")
        headers = {"Content-Type": "text/csv; charset=utf-8", "Content-Disposition": name}
        return HttpResponse(write_table(rows, columns), headers=headers)


class Bonuses(CrowdPage):
    template_name = "crowd/bonuses.html"
    read_role = Role.EDITOR

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        try:
            bonuses = payouts.bonuses_after_approvals(self.campaign, self.user)
        except InputError as error:
            return super().get_context_data(obstacle=str(error), **kwargs)
        doubtful = [one for one in bonuses.due if one.approval_would_overpay]
        return super().get_context_data(bonuses=bonuses, overpaid_by_approval=doubtful, **kwargs)

    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        totals = listed_totals(request.POST.getlist("rater"), request.POST.getlist("bonus"))
        added = payouts.mark_bonuses_paid(self.campaign, totals, self.user)
        if request.POST.get("listed", str(added)) != str(added):
            warning = _(
                "This list was out of date: only %(amount)s of it had not been marked as paid. "
                "If you paid more than that, add the rest on the Paid page."
            )
            messages.warning(request, warning % {"amount": added})
            return self.back()
        return self.back(_("These bonuses are marked as paid."))


class Panel(CrowdPage):
    template_name = "crowd/panel.html"
    read_role = Role.EDITOR

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        if panel := panel_of(self.campaign):
            codes = codes_of(self.campaign, panel)
            kwargs["codes"] = [(LABELS[outcome], code) for outcome, code in codes.items()]
            kwargs["link"] = panel.service.link(join_url(self.campaign, self.request))
            kwargs["is_local"] = _is_local(kwargs["link"])
        return super().get_context_data(form=PanelForm(self.campaign), **kwargs)

    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        form = PanelForm(self.campaign, request.POST)
        return (
            self.back(_("Saved.")) if form.save(self.campaign, self.user) else self.show(form=form)
        )
