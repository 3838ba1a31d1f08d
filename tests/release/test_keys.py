"""Keys that 0.1.0 stored or named, after an upgrade and after a restore."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.site import Site

KEY = "a-prolific-key-in-plain-text"
CAMPAIGNS, ACCOUNTS = "campaigns_campaign", "crowd_panelaccount"
READ_KEY = """
from annotations.prolific.services import client_of
print(client_of(Campaign.objects.get()).key)
"""


def site_in(folder, **environment):
    folder.mkdir(exist_ok=True)
    return Site(folder, EVALHUB_PROLIFIC_API="http://127.0.0.1/api/v1", **environment)


def stored_key(site):
    return site.output("shell", "-v0", "-c", READ_KEY).strip()


@pytest.fixture
def members():
    """The released backup's, had its campaign a Prolific key and a judge."""
    with zipfile.ZipFile(Path(__file__).with_name("0.1.0.zip")) as archive:
        found = {name: archive.read(name) for name in archive.namelist()}
    campaign = only_row(found, CAMPAIGNS)
    judge = {"url": "https://llm.test/v1", "model": "m", "key_env": "EVALHUB_KEY_JUDGE"}
    campaign["settings"]["judge"] = judge
    account = {"campaign_id": campaign["id"], "code_secret": "s", "key": KEY, "study_id": ""}
    usage = {"campaign_id": campaign["id"], "calls": 41, "tokens": 9000}
    for table, row in [(CAMPAIGNS, campaign), (ACCOUNTS, account), ("analysis_judgeusage", usage)]:
        found[f"tables/{table}.jsonl"] = f"{json.dumps([*row])}\n{json.dumps([*row.values()])}\n"
    return found


def only_row(members, table):
    names, values = map(json.loads, members[f"tables/{table}.jsonl"].splitlines())
    return dict(zip(names, values, strict=True))


def test_an_upgrade_encrypts_the_key_and_leaves_no_trace_of_it(members, tmp_path):
    site = site_in(tmp_path)
    site.output("migrate", "crowd", "0001")
    with closing(sqlite3.connect(site.home / "evalhub.sqlite3")) as database, database:
        for table in (CAMPAIGNS, ACCOUNTS):
            row = only_row(members, table)
            values = [
                json.dumps(one) if isinstance(one, dict | list) else one for one in row.values()
            ]
            names, marks = ", ".join(map(json.dumps, row)), ", ".join("?" * len(row))
            database.execute(f"INSERT INTO {table} ({names}) VALUES ({marks})", values)
    site.output("account")
    assert not any(KEY.encode() in one.read_bytes() for one in site.home.glob("*.sqlite3*"))
    assert stored_key(site) == KEY


def test_a_backup_restores_with_its_key_whatever_the_new_servers_secret(
    members, tmp_path, postgresql
):
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    first = site_in(tmp_path / "first", DATABASE_URL=postgresql.new_database())
    first.output("restore", tmp_path / "old.zip")
    assert stored_key(first) == KEY
    assert "kept, set up by researcher (not allowed)" in first.output("key")

    first.output("backup", tmp_path / "new.zip")
    with zipfile.ZipFile(tmp_path / "new.zip") as archive:
        assert KEY.encode() not in archive.read(f"tables/{ACCOUNTS}.jsonl")
        # The judge's spending so far goes on counting towards its cap.
        run = only_row(
            {name: archive.read(name) for name in archive.namelist()}, "analysis_judgerun"
        )
        assert (run["metric"], run["calls"], run["tokens"]) == ("judge", 41, 9000)
    second = site_in(tmp_path / "second", EVALHUB_SECRET_KEY="set by its operator")
    second.output("restore", tmp_path / "new.zip")
    assert stored_key(second) == KEY
