"""The time and memory that a release of a large study takes.

python -m benchmarks.release [JUDGMENTS]

The study is that of `benchmarks.outputs`, on SQLite.
"""

import os
import sys
import tempfile
from pathlib import Path

import django

from benchmarks.outputs import judged_campaign
from tests.support.site import MANAGE


def main(judgments=20_000):
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(EVALHUB_HOME=home, DJANGO_SETTINGS_MODULE="evalhub.site.settings")
        os.environ.pop("DATABASE_URL", None)
        django.setup()
        from django.core.management import call_command

        call_command("migrate", verbosity=0)
        campaign, folder = judged_campaign(Path(home, "files"), int(judgments)), Path(home, "out")
        command = [*map(str, MANAGE), "release", campaign.slug, "--out", str(folder)]
        _pid, status, used = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
        assert status == 0
        size = sum(path.stat().st_size for path in folder.rglob("*")) >> 20
        seconds = used.ru_utime + used.ru_stime
        print(f"{seconds:.0f} s of CPU, {used.ru_maxrss >> 10} MB of memory, {size} MB written")


if __name__ == "__main__":
    main(*sys.argv[1:])
