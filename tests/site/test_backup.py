import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.site import Site, outputs, score, write_campaign


@pytest.mark.parametrize(("source", "target"), [("sqlite", "postgresql"), ("postgresql", "sqlite")])
def test_a_backup_made_during_collection_restores_on_the_other_database(
    request, tmp_path, source, target
):
    site = request.getfixturevalue("site" if source == "sqlite" else "postgresql_site")
    texts = outputs("AB", 200) | {"中": ["=1+1", "a\u2028b", "مرحبا", *["x"] * 197]}
    still, busy = (site.create(write_campaign(tmp_path / name, texts)) for name in ("a", "b"))
    site.rater(still["annotators"][0]).answer(score(33.3), most=30)
    archive = tmp_path / "backup.zip"
    with ThreadPoolExecutor(1) as background:
        backup = background.submit(site.output, "backup", archive)
        while not backup.done():
            site.rater(busy["annotators"][0]).answer(score(1), most=1)
    backup.result()

    url = request.getfixturevalue("postgresql").new_database() if target == "postgresql" else ""
    restored = Site(tmp_path, DATABASE_URL=url)
    restored.output("restore", archive)
    assert restored.output("export", still["campaign"]) == site.output("export", still["campaign"])
    rows = restored.export(busy["campaign"])
    assert rows == site.export(busy["campaign"])[: len(rows)]
    restored.start()
    try:
        rater = restored.rater(still["annotators"][0])
        assert rater.work() == site.rater(still["annotators"][0]).work()
        assert len(rater.answer(score(1), most=20)) == 20
        assert restored.rater(busy["annotators"][0]).work()["progress"]["done"] == len(rows)
    finally:
        restored.stop()


def test_a_restore_neither_overwrites_unasked_nor_loses_data_to_a_bad_archive(tmp_path):
    site = Site(tmp_path).migrated()
    slug = site.create(write_campaign(tmp_path, outputs()))["campaign"]
    site.output("backup", "whole.zip")
    refused = site.run("restore", "whole.zip")
    assert (refused.returncode, "--force" in refused.stderr) == (2, True)
    with (
        zipfile.ZipFile(tmp_path / "whole.zip") as whole,
        zipfile.ZipFile(tmp_path / "part.zip", "w") as part,
    ):
        for name in whole.namelist():
            if "collection_slot" not in name:
                part.writestr(name, whole.read(name))
    damaged = site.run("restore", "part.zip", "--force")
    assert (damaged.returncode, "damaged" in damaged.stderr) == (2, True)
    assert site.export(slug) == []
