"""Campaigns that were edited in the browser, or cloned, under release 0.1.0."""

import json
import zipfile
from pathlib import Path

from tests.support.site import Site, outputs, write_campaign


def with_row(table, **values):
    """A backup's table with other values in its first row."""
    names, first, *others = map(json.loads, table.splitlines())
    row = dict(zip(names, first, strict=True))
    row |= {name: value(row[name]) if callable(value) else value for name, value in values.items()}
    return "".join(f"{json.dumps(line)}\n" for line in [names, list(row.values()), *others])


def test_update_keeps_their_consent_and_items_and_an_overlong_name_opens(tmp_path, postgresql):
    edited = {"name": "n" * 206, "quality": {"consent": "I agree."}, "goal": "best"}
    systems = {f"systems_{what}": [] for what in ("added", "replaced", "withdrawn")}
    edits = {
        "tables/jobs_job.jsonl": {
            "kind": "studio.change",
            "key": "change:1",
            "arguments": {"change": {"file": ""}},
            "result": {"effect": systems | {"items_added": 1, "systems_withdrawn": ["C"]}},
        },
        "tables/campaigns_campaign.jsonl": {"settings": lambda stored: stored | edited},
        "tables/campaigns_logentry.jsonl": {"action": "Updated the campaign"},
    }
    with (
        zipfile.ZipFile(Path(__file__).with_name("0.1.0.zip")) as released,
        zipfile.ZipFile(tmp_path / "edited.zip", "w") as backup,
    ):
        for name in released.namelist():
            content = released.read(name)
            backup.writestr(name, with_row(content, **edits[name]) if name in edits else content)
    site = Site(tmp_path, DATABASE_URL=postgresql.new_database())
    site.output("restore", tmp_path / "edited.zip")
    adaptive = "print(Campaign.objects.filter(is_adaptive=True).get().slug)"
    assert site.output("shell", "-v0", "-c", adaptive).strip() == "kept"
    path = write_campaign(tmp_path / "new", outputs("ABC", 3), name="kept", goal="best")
    effect = json.loads(site.output("update", "kept", path, "--dry-run", "--json"))
    assert effect["setting_values"] == {"name": ["n" * 200, "kept"]}
    assert "Consent text" in effect["warnings"][0]
    assert "the withdrawal of C; the added items 4." in effect["warnings"][1]
    assert (effect["items_withdrawn"], effect["systems_added"]) == (0, [])
