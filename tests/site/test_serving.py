"""Starting the site: the demo, and the container's settings."""

import re
from pathlib import Path

import httpx
from django.core.management import call_command

from evalhub.formats.limits import FILE_BYTES
from tests.support.servers import eventually
from tests.support.site import Site, outputs, write_campaign


def test_the_demo_prints_working_links_and_has_a_finished_example(tmp_path):
    site = Site(tmp_path).start("demo")
    try:
        sign_in, *joins = re.findall(r"http://\S+/\S+", site.log)
        assert len(joins) == 5
        with httpx.Client(follow_redirects=True, timeout=60) as browser:
            assert [browser.get(link).status_code for link in [sign_in, *joins]] == [200] * 6
        taken = site.run("serve", "--port", site.port)
        assert (taken.returncode, "Choose another --port" in taken.stderr) == (2, True)
    finally:
        site.stop()
    report = site.report("finished-example-simulated-raters")
    assert "simulated" in str(report["warnings"])
    criterion = report["criteria"]["score"]
    assert criterion["systems"][0]["cluster"] < criterion["systems"][-1]["cluster"]
    assert {row["metric"] for row in criterion["correlations"]} == {"bleu", "chrf", "ter"}


def test_the_containers_settings_pass_djangos_deployment_check(tmp_path):
    site = Site(tmp_path, EVALHUB_PUBLIC_URL="https://eval.example.org")
    assert "no issues" in site.output("check", "--deploy", "--fail-level", "WARNING")


def test_links_carry_the_public_address(tmp_path):
    site = Site(tmp_path).start("serve", "--public-url", "https://eval.example.org/")
    try:
        made = site.create(write_campaign(tmp_path, outputs()))
        assert made["join_url"].startswith("https://eval.example.org/join/")
        assert site.rater(made["annotators"][0]).work()["state"] == "working"
    finally:
        site.stop()


def test_no_model_has_changed_without_a_migration(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


def test_killing_the_server_leaves_no_child_behind(tmp_path):
    site = Site(tmp_path).start()
    children = [Path(f"/proc/{pid}/cmdline") for pid in site.server.children()]
    assert len(children) >= 2
    site.server.running.kill()
    try:
        # A process that has ended has no command line, even before it is reaped.
        eventually(lambda: not any(one.exists() and one.read_text() for one in children), 30)
    finally:
        site.stop()


def test_an_upload_past_the_limit_is_refused_unread(db, client):
    response = client.post("/api/v1/campaigns", CONTENT_LENGTH=str(FILE_BYTES + 1))
    assert (response.status_code, "512 MB" in response.json()["detail"]) == (413, True)
