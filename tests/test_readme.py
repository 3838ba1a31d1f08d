"""The README's study runs as it is written, and the docs' links lead somewhere."""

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


def test_links_lead_to_a_page_and_its_heading():
    broken = []
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
