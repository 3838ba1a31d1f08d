"""What a release promises to programs and to stored data. Add to these files; never change them."""

import csv
from pathlib import Path

import pytest

from tests.release.surface import RELEASED, surface
from tests.support.site import Site

HERE = Path(__file__).parent


def test_every_released_command_route_and_name_is_still_there(db):
    released = set(RELEASED.read_text().splitlines())
    assert released - surface() == set()


@pytest.mark.parametrize("backup", sorted(HERE.glob("*.zip")), ids=lambda path: path.stem)
def test_a_released_backup_restores_with_all_its_judgments(backup, tmp_path):
    site = Site(tmp_path)
    site.output("restore", backup)
    with backup.with_suffix(".csv").open(encoding="utf-8-sig", newline="") as file:
        then = list(csv.DictReader(file))
    now = site.export("kept", "judgments", "--all")
    columns = [name for name in then[0] if name != "evalhub_design"]
    assert [[row[name] for name in columns] for row in now] == [
        [row[name] for name in columns] for row in then
    ]
    assert len(site.report("kept")["criteria"]["score"]["systems"]) == 2
