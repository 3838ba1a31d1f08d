"""Nothing that was acknowledged is lost, whatever fails."""

import resource

import pytest

from benchmarks.load import faults
from tests.support.site import Site, outputs, score, write_campaign


@pytest.mark.parametrize(("run", "kills"), [(faults.on_postgresql, 4), (faults.on_sqlite, 2)])
def test_killing_servers_under_load_loses_and_doubles_nothing(tmp_path, run, kills):
    result = run(tmp_path, kills)
    assert result["acknowledged"] >= 10 * kills
    assert [result[name] for name in ("lost", "doubled", "over_quota", "same_rater_twice")] == [
        0
    ] * 4


def limit_files(site, size):
    for pid in site.server.children():
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_gives_a_clear_error_and_acknowledges_nothing(tmp_path):
    site = Site(tmp_path).migrated().start()
    try:
        made = site.create(write_campaign(tmp_path, outputs()), annotators=1)
        rater = site.rater(made["annotators"][0])
        task = rater.work()["task"]
        # No file may grow, as on a full disk.
        limit_files(site, 0)
        refused = rater.send(task, score(5)(task))
        assert refused.status_code == 503
        assert "disk may be full" in refused.json()["detail"]
        limit_files(site, resource.RLIM_INFINITY)
        assert rater.work()["progress"]["done"] == 0
        assert rater.send(task, score(6)(task)).json()["progress"]["done"] == 1
    finally:
        site.stop()
