"""axe-core on every page that has a rule, in light and dark, and on a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.test import Client

from annotations.collection.links import personal_url
from tests.studio.world import RULES, signed_in

UNFOLD = """() => document.querySelectorAll("details").forEach((one) => {
    one.removeAttribute("name");
    one.open = true;
})"""
CONTRAST = ["color-contrast", "link-in-text-block"]


@pytest.fixture(scope="module", autouse=True)
def queries_beside_playwright():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield


def findings(page):
    page.wait_for_load_state()
    page.evaluate(UNFOLD)
    found = []
    for scheme, options in (("light", {}), ("dark", {"runOnly": CONTRAST})):
        page.emulate_media(color_scheme=scheme)
        # The frames hold the annotator's page, which has tests of its own.
        options |= {"resultTypes": ["violations"], "preload": False}
        result = Axe().run(page, {"exclude": ["iframe"]}, options).response
        found += [
            f"{page.url} ({scheme}): {violation['id']} at {violation['nodes'][0]['target']}"
            for violation in result["violations"]
        ]
    if page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]:
        found.append(f"{page.url} is wider than a phone")
    return found


def test_axe_finds_nothing_on_any_page(live_server, world, new_page):
    clients = {"member": signed_in(world.users["owner"]), "guest": Client(), "annotator": Client()}
    clients["annotator"].get(personal_url(world.annotator))
    empty = world.launch()
    visits = [("member", "/no-such-page/")]
    visits += [
        ("member", f"/campaigns/{empty.slug}/{tab}") for tab in ("", "report/", "annotators/")
    ]
    for name, address in world.addresses().items():
        rule = RULES[name].get("GET")
        person = {"anyone": "guest", "annotator": "annotator"}.get(rule, "member")
        # Following a link that signs in would change who the guest is.
        response = (Client() if person == "guest" else clients[person]).get(address)
        if rule and response.status_code == 200 and "text/html" in response["Content-Type"]:
            visits.append((person, address))
    assert len(visits) > 20

    pages, found = {person: new_page(width=390) for person in clients}, []
    for person, client in clients.items():
        cookies = [
            {"name": c.key, "value": c.value, "url": live_server.url}
            for c in client.cookies.values()
        ]
        pages[person].context.add_cookies(cookies)
    for person, address in visits:
        pages[person].goto(live_server.url + address)
        found += findings(pages[person])
    assert not found, "\n".join(found)
