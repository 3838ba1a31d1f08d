"""Starting the site: the demo, and the container's settings."""

import re
import shutil
import sqlite3
import stat
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import httpx
import pytest
from django.core.management import call_command

from evalhub.formats.limits import FILE_BYTES
from tests.support.needs import need
from tests.support.servers import eventually
from tests.support.site import MANAGE, Site, outputs, write_campaign


def test_the_demo_prints_working_links_and_has_a_finished_example(tmp_path):
    site = Site(tmp_path).start("demo")
    try:
        sign_in, *joins = re.findall(r"http://\S+/\S+", site.log)
        assert len(joins) == 8
        with httpx.Client(follow_redirects=True, timeout=60) as browser:
            assert [browser.get(link).status_code for link in [sign_in, *joins]] == [200] * 9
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
    site = Site(tmp_path).migrated().start("serve", "--public-url", "https://eval.example.org/")
    try:
        made = site.create(write_campaign(tmp_path, outputs()))
        assert made["join_url"].startswith("https://eval.example.org/join/")
        assert site.rater(made["annotators"][0]).work()["state"] == "working"
    finally:
        site.stop()


def test_links_keep_the_first_servers_address_until_it_stops(tmp_path):
    first = Site(tmp_path).migrated().start()
    (tmp_path / "second").mkdir()
    second = Site(tmp_path / "second", EVALHUB_HOME=str(first.home))
    try:
        second.start()
        assert second.output("account").startswith(first.url)
        assert f"links keep its {first.url}" in second.log
        first.stop()
        eventually(lambda: second.output("account").startswith(second.url))
    finally:
        first.stop()
        second.stop()


@pytest.mark.parametrize("limits", ["256:8192", "256:256"], ids=["soft", "hard"])
def test_a_low_limit_on_open_files_stalls_nobody(tmp_path, limits):
    need(shutil.which("prlimit"), "prlimit is not installed")
    site = Site(tmp_path, ["prlimit", f"--nofile={limits}", *MANAGE]).migrated().start()
    try:
        with ExitStack() as browsers:
            for _number in range(300):
                browser = HTTPConnection("127.0.0.1", site.port, timeout=20)
                browsers.callback(browser.close)
                browser.request("GET", "/healthz")
                assert browser.getresponse().status == 200
    finally:
        site.stop()


def test_a_home_that_others_can_enter_shows_them_nothing(tmp_path):
    site = Site(tmp_path)
    (site.home / "files").mkdir(parents=True)
    (site.home / "broker.sqlite3").touch()
    for path in [site.home, *site.home.iterdir()]:
        path.chmod(0o755)
    site.create(write_campaign(tmp_path, outputs()))
    with closing(sqlite3.connect(site.home / "evalhub.sqlite3")) as server:
        server.execute("SELECT * FROM collection_annotator")
        modes = {one.name: one.stat().st_mode for one in site.home.iterdir()}
    assert {"evalhub.sqlite3-wal", "secret-key"} <= modes.keys()
    assert [name for name, mode in modes.items() if mode & 0o077 and "lock" not in name] == []
    assert stat.S_IMODE(site.home.stat().st_mode) == 0o755


def test_no_model_has_changed_without_a_migration(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


@pytest.mark.parametrize("how", ["kill", "terminate"])
def test_a_server_that_ends_leaves_no_child_behind(tmp_path, how):
    site = Site(tmp_path, EVALHUB_ALLOWED_ENDPOINTS="127.0.0.1").migrated().start()
    # The web server, two workers, and Python's own helper for the children that it spawns.
    eventually(lambda: len(site.server.children()) >= 4)
    children = [Path(f"/proc/{pid}/cmdline") for pid in site.server.children()]
    try:
        # On Windows, a thread that waits on a piped standard input can hang an import for good.
        inputs = [one.with_name("fd").joinpath("0").readlink() for one in children]
        assert set(inputs) <= {Path(f"/proc/{site.server.running.pid}/fd/0").readlink()}
        getattr(site.server.running, how)()
        site.server.running.wait(60)
        # A process that has ended has no command line, even before it is reaped.
        eventually(lambda: not any(one.exists() and one.read_text() for one in children), 30)
    finally:
        site.stop()


def test_an_upload_past_the_limit_is_refused_unread(db, client):
    response = client.post("/api/v1/campaigns", CONTENT_LENGTH=str(FILE_BYTES + 1))
    assert (response.status_code, "512 MB" in response.json()["detail"]) == (413, True)
