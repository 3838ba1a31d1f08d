import subprocess
import sys

import pytest

from evalhub.commands.catalogue import COMMANDS, needs_site
from tests.report.studies import judgments
from tests.support.site import Site, write_campaign

LISTS_MODULES = "import sys, evalhub.cli; evalhub.cli.main(); print(*sys.modules)"
SLOW_TO_IMPORT = {
    *("bs4", "django", "httpx", "jinja2", "markdown_it", "matplotlib"),
    *("scipy.optimize", "scipy.stats"),
}


def test_a_report_in_the_terminal_imports_nothing_slow_that_it_does_not_use(tmp_path):
    path = tmp_path / "judgments.csv"
    judgments()[["item", "system", "rater", "value"]].to_csv(path, index=False)
    command = [sys.executable, "-c", LISTS_MODULES, "analyze", str(path)]
    said = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert "Adjusted mean" in said
    assert not SLOW_TO_IMPORT & set(said.splitlines()[-1].split())


def test_an_export_of_judgments_starts_without_pandas(tmp_path):
    site = Site(tmp_path).migrated()
    slug = site.create(write_campaign(tmp_path, {"A": ["a"], "B": ["b"]}, ["source"]))["campaign"]
    site.program = [sys.executable, "-c", LISTS_MODULES]
    said = site.output("export", slug).splitlines()
    assert "item,system,rater" in said[0]
    assert not {"pandas", "scipy"} & set(said[-1].split())


@pytest.mark.parametrize(
    ("flags", "is_local"),
    [([], True), (["--margin", "1"], True), (["--url", "x"], False), (["--ur=x"], False)],
)
def test_comparing_on_a_server_needs_no_database_here(flags, is_local):
    assert needs_site(COMMANDS["compare"].module_for(["slug", "new", "old", *flags])) == is_local
