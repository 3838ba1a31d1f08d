"""Simulated participants who come through a panel's link."""

from urllib.parse import urlencode

from django.test import Client

from tests.support.campaigns import rater_for


def join(campaign, browser=None, **parameters):
    return (browser or Client()).post(f"/join/{campaign.join_code}?{urlencode(parameters)}")


def arrive(campaign, panel_id, parameter="PROLIFIC_PID", **more):
    browser = Client()
    assert join(campaign, browser, **{parameter: panel_id}, **more).status_code == 302
    person = rater_for(campaign.annotators.get(external_id=panel_id))
    person.browser = browser
    return person
