"""The README's study runs as it is written."""

import re
import shlex
from pathlib import Path

from annotations.campaigns.models import Campaign
from tests.support.campaigns import rater_for
from tests.support.needs import ROOT
from tests.support.site import score


def test_the_readmes_study_runs(db, evalhub, tmp_path, monkeypatch):
    campaign, commands = re.search(
        r"```yaml\n([^`]+)```\n\n```sh\n(.+?)```",
        (ROOT / "README.md").read_text("utf-8"),
        re.DOTALL,
    ).groups()
    monkeypatch.chdir(tmp_path)
    Path("campaign.yaml").write_text(campaign)
    for name in re.findall(r"\w+\.txt", campaign):
        Path(name).write_text("".join(f"Satz {line} aus {name}\n" for line in range(4)))
    create, *others = (shlex.split(line, comments=True)[1:] for line in commands.splitlines())
    assert evalhub(*create).out.count("/a/") == 3
    for annotator in Campaign.objects.get(slug="news").annotators.all():
        rater_for(annotator).answer(score(50 + annotator.pk % 7))
    evalhub("export", "news", "--out", "ratings.csv")
    assert [evalhub(*command).code for command in others] == [0, 0, 0]
    assert "<table" in Path("report.html").read_text("utf-8")
    assert len(Path("gold.csv").read_text("utf-8").splitlines()) == 1 + 12
