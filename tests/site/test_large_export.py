from concurrent.futures import ThreadPoolExecutor, wait

import httpx

from annotations.studio.export_process import MANY_JUDGMENTS
from benchmarks.load.scale import JUDGE_EVERYTHING
from tests.support.site import Site, outputs, write_campaign


def test_a_large_download_is_made_outside_the_web_process_and_equals_the_commands(tmp_path):
    site = Site(tmp_path).migrated()
    file = write_campaign(tmp_path, outputs("AB", MANY_JUDGMENTS // 2 + 1), name="large")
    site.create(file, annotators=1)
    site.output("shell", "-c", JUDGE_EVERYTHING)
    site.output("export", "large", "--out", "expected.csv")
    token = site.output("account", "--token").split()[-1]
    site.start()
    try:
        before, seen = site.server.children(), set()
        with ThreadPoolExecutor(1) as background:
            download = background.submit(
                httpx.get,
                f"{site.url}/api/v1/campaigns/large/export",
                headers={"Authorization": f"Bearer {token}"},
                timeout=120,
            )
            while not wait([download], 0.1).done:
                seen.update(site.server.children())
    finally:
        site.stop()
    assert download.result().content == (tmp_path / "expected.csv").read_bytes()
    assert seen - before
