"""A part that hangs or restarts holds up nothing else. benchmarks/load/outages.py has the times."""

import subprocess
import sys

from benchmarks.load.outages import (
    JUDGED_CAMPAIGNS,
    hanging_judges,
    import_through_the_api,
    running_judges,
)
from tests.support.servers import eventually
from tests.support.site import Site

# Fills the pool, has the database end every connection as a restart does, and asks once more.
AFTER_A_RESTART = """
import os, django, psycopg
django.setup()
from django.db import connection
from annotations.database import select

connection.pool.open()
for one in [connection.pool.getconn() for _ in range(10)]:
    connection.pool.putconn(one)
psycopg.connect(os.environ["DATABASE_URL"]).execute(
    "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
    " WHERE datname = current_database() AND pid <> pg_backend_pid()"
)
print(select("SELECT 1"))
connection.close()
connection.close_pool()
"""


def test_an_import_ends_while_other_campaigns_judges_hang(either_site, tmp_path):
    site = either_site
    token = site.output("account", "--token").strip()
    with hanging_judges(site, tmp_path) as model:
        eventually(lambda: len(model.requests) == JUDGED_CAMPAIGNS, seconds=60)
        import_through_the_api(site, token, items=3)
        assert running_judges(site) == JUDGED_CAMPAIGNS


def test_the_first_query_after_a_restart_of_postgresql_passes(postgresql, tmp_path):
    settings = {"DJANGO_SETTINGS_MODULE": "evalhub.site.settings"}
    site = Site(tmp_path, DATABASE_URL=postgresql.new_database(), **settings)
    command = [sys.executable, "-c", AFTER_A_RESTART]
    finished = subprocess.run(command, env=site.environment, capture_output=True, text=True)
    assert finished.stdout == "[(1,)]\n", finished.stderr
