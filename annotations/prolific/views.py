"""A campaign's key and study on Prolific."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from annotations.collection.links import join_url
from annotations.crowd.accounts import account_of, has_key
from annotations.crowd.views import CrowdPage
from annotations.prolific import approvals, services
from annotations.prolific.forms import DraftForm, KeyForm, StudyForm
from annotations.studio.access import Role
from evalhub.errors import InputError

_FORMS = {"key": KeyForm, "study": StudyForm, "draft": DraftForm}


@method_decorator(sensitive_post_parameters("key"), name="dispatch")
class Prolific(CrowdPage):
    template_name = "prolific/page.html"
    read_role = Role.EDITOR

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        account = account_of(self.campaign)
        # Prolific is called only when the researcher asks.
        if "submissions" in self.request.GET:
            try:
                kwargs["reviews"] = approvals.reviews(self.campaign)
            except InputError as error:
                messages.error(self.request, str(error))
        return super().get_context_data(
            enabled=bool(settings.EVALHUB_PROLIFIC_API),
            has_key=has_key(account),
            key_is_lost=account.sealed_key and not has_key(account),
            study_id=account.study_id,
            key_form=KeyForm(),
            study_form=StudyForm(initial={"study_id": account.study_id}),
            draft_form=DraftForm(),
            **kwargs,
        )

    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        action = request.POST.get("action", "")
        if action == "approve":
            return self._approve(request.POST.getlist("submission"))
        name = action if action in _FORMS else "draft"
        form = _FORMS[name](request.POST)
        if form.is_valid():
            try:
                return self.back(self._save(name, form.cleaned_data))
            except InputError as error:
                form.add_error(None, str(error))
        return self.show(**{f"{name}_form": form})

    def _save(self, name: str, given: dict[str, Any]) -> str:
        if name == "key":
            services.set_key(self.campaign, given["key"], self.user)
        elif name == "study":
            services.link_study(self.campaign, given["study_id"], self.user)
        else:
            link = join_url(self.campaign, self.request)
            services.create_draft(self.campaign, self.user, join_url=link, **given)
            return _("The draft is on Prolific. Check it there, and publish it.")
        return _("Saved.")

    def _approve(self, submission_ids: list[str]) -> HttpResponse:
        approval = approvals.approve(self.campaign, submission_ids, self.user)
        if approval.unconfirmed:
            warning = _("%(problem)s Not confirmed: %(count)s. It is safe to try those again.")
            values = {"problem": approval.error, "count": len(approval.unconfirmed)}
            messages.warning(self.request, warning % values)
        return self.back(
            _("Approvals that Prolific accepted: %(count)s.") % {"count": len(approval.accepted)}
        )
