"""Links, cookies and media."""

import logging
import re

from django.test import Client

from annotations.collection.annotators import invite
from annotations.collection.views import JOINING
from evalhub.protocols import example_path
from evalhub.site.logs import WithoutSecrets
from tests.support.campaigns import raters


def test_a_personal_link_leaves_its_token_out_of_the_address(launch, client):
    campaign = launch()
    (annotator,) = invite(campaign, unnamed=1)
    page = client.get(f"/a/{annotator.token}", follow=True)
    assert page.redirect_chain == [(f"/work/{campaign.slug}/", 302)]
    assert page.headers["Referrer-Policy"] == "same-origin"
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert client.cookies[f"annotator-{campaign.slug}"]["httponly"]


def test_logs_hide_the_token_of_a_link(launch):
    (annotator,) = invite(launch(), unnamed=1)
    record = logging.makeLogRecord(
        {"msg": "Internal Server Error: %s", "args": (f"/a/{annotator.token}",)}
    )
    assert WithoutSecrets().format(record) == "Internal Server Error: /a/[hidden]"


def test_a_cookie_submits_only_with_the_pages_csrf_token(launch):
    campaign = launch()
    browser = Client(enforce_csrf_checks=True, headers={"X-Campaign": campaign.slug})
    page = browser.get(f"/a/{invite(campaign, unnamed=1)[0].token}", follow=True)
    path = f"/api/v1/work/{browser.get('/api/v1/work').json()['task']['id']}"
    submit = (path, {"answers": {"a": {"score": 1}}}, "application/json")
    assert browser.post(*submit).status_code == 403
    token = re.search(r'data-csrf-token="(\w+)"', page.text)[1]
    assert browser.post(*submit, headers={"X-CSRFToken": token}).status_code == 200


def test_a_classroom_can_join_from_one_address_but_a_flood_cannot(launch):
    link = f"/join/{launch().join_code}"
    assert {Client().post(link).status_code for _ in range(40)} == {302}
    while JOINING.allow("127.0.0.1"):
        pass
    assert Client().post(link).status_code == 429


def test_media_go_only_to_the_annotator_of_the_task(launch, client):
    holder, other = raters(launch(example_path("caption_quality")), 2)
    task = holder.work()["task"]
    location = task["media"][0]["location"]
    assert location.endswith(f"/{task['id']}/0")
    served = holder.client.get(location)
    assert served.headers["Content-Type"].startswith("image/")
    assert b"".join(served.streaming_content)
    assert [one.get(location).status_code for one in (other.client, client)] == [404, 404]
