"""The main job from a wheel, outside the checkout."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx

from tests.support.needs import ROOT
from tests.support.site import Site, score


def main_job(site):
    """Create, serve, judge, report and export, with the installed templates and examples."""
    protocols = {one["name"]: one for one in json.loads(site.output("protocols", "--json"))}
    example = Path(protocols["direct_assessment"]["example"])
    assert not example.is_relative_to(ROOT)
    site.start()
    try:
        made = site.create(example)
        chinese = {"Accept-Language": "zh-CN"}
        with httpx.Client(base_url=site.url, follow_redirects=True, headers=chinese) as browser:
            assert "提交" in browser.get(made["annotators"][0]["url"]).text
            assert browser.get("/static/work/main.js").status_code == 200
        for number, annotator in enumerate(made["annotators"]):
            site.rater(annotator).answer(score(60 + number), most=8)
        # Before the stop: a scoring job that is cut short is taken up only a minute later.
        assert len(site.report(made["campaign"])["raters"]) == 3
    finally:
        site.stop()
    assert len(site.export(made["campaign"])) >= 24
    assert site.export(made["campaign"], "gold")
    site.output("report", made["campaign"], "--out", "report.html")
    assert "<table" in (site.folder / "report.html").read_text("utf-8")


def test_the_main_job_runs_from_a_wheel(tmp_path):
    def run(*command):
        subprocess.run([sys.executable, "-m", *map(str, command)], check=True, capture_output=True)

    run("build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    run("venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    run("pip", "--python", python, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl"))
    # The dependencies are borrowed, to need no network; benchmarks/install.py installs them all.
    (packages,) = (tmp_path / "venv").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    main_job(Site(tmp_path, [python.with_name("evalhub")], PYTHONPATH=""))
