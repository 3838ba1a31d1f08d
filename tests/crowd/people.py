"""Simulated participants who come through a panel's link, and the researcher who pays them."""

import html
import re
from urllib.parse import urlencode

from django.test import Client

from annotations.accounts.services import first_owner
from annotations.collection.annotators import expire_leases
from tests.studio.world import signed_in
from tests.support.campaigns import rater_for


def join(campaign, browser=None, **parameters):
    return (browser or Client()).post(f"/join/{campaign.join_code}?{urlencode(parameters)}")


def arrive(campaign, panel_id, parameter="PROLIFIC_PID", **more):
    browser = Client()
    assert join(campaign, browser, **{parameter: panel_id}, **more).status_code == 302
    person = rater_for(campaign.annotators.get(external_id=panel_id))
    person.browser = browser
    return person


def everyone_leaves(campaign):
    campaign.annotators.filter(lease_until__isnull=False).update(lease_until=1)
    expire_leases()


class Desk:
    """A researcher, with a campaign's pages and API."""

    def __init__(self, campaign, user=None):
        self.campaign, self.browser = campaign, signed_in(user or first_owner())

    def api(self, method, path, **body):
        address = f"/api/v1/campaigns/{self.campaign.slug}/{path}"
        return getattr(self.browser, method)(address, body, content_type="application/json")

    def open(self, path=""):
        return self.browser.get(f"/campaigns/{self.campaign.slug}/crowd/{path}")

    def send(self, path, form):
        return self.browser.post(f"/campaigns/{self.campaign.slug}/crowd/{path}", form, follow=True)

    def hidden_fields(self, path=""):
        form = {}
        fields = re.findall(r'type="hidden"\s+name="(\w+)"\s+value="([^"]*)"', self.open(path).text)
        for name, value in fields:
            form.setdefault(name, []).append(html.unescape(value))
        return form

    def row(self, person):
        rows = self.api("get", "payments").json()["sheet"]
        return next(row for row in rows if row["rater"] == person.annotator.name)

    def listed(self, person):
        row = self.row(person)
        return row["status"], row["reward"], row["bonus"]

    def lines(self):
        return self.api("get", "bonuses").json()["lines"]

    def pay_bonuses(self):
        self.api("post", "bonuses", totals=self.api("get", "bonuses").json()["totals"])

    def code(self, outcome):
        return self.api("get", "panel").json()["codes"][outcome]
