"""The manual holds together: its links lead somewhere, and its guides stay short."""

import re

from tests.support.manual import DOCS
from tests.support.needs import ROOT

PAGES = [*ROOT.glob("*.md"), ROOT / "examples" / "README.md", *DOCS.rglob("*.md")]
NOT_GUIDES = {"architecture.md", "contributing.md", "performance.md", "validation.md"}
GUIDES = [page for page in DOCS.glob("*.md") if page.name not in NOT_GUIDES]
SOURCE_FOLDERS = ("annotations", "benchmarks", "evalhub", "examples", "static", "templates")
SOURCE_SUFFIXES = {".css", ".html", ".js", ".po", ".py", ".toml", ".yaml", ".yml"}


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def links(page):
    """Each relative link's file and anchor."""
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_a_file_and_its_heading():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_index_lists_every_guide_and_reference_page():
    index = DOCS / "README.md"
    listed = {index, *(target for target, _ in links(index))}
    assert {*GUIDES, *(DOCS / "reference").iterdir()} - listed == set()


def test_every_image_is_shown_and_small():
    shown = {target for page in PAGES for target, _ in links(page)}
    images = set((DOCS / "images").glob("*.png"))
    assert images - shown == set()
    assert [image.name for image in images if image.stat().st_size >= 100_000] == []


def test_pages_that_the_source_names_exist():
    files = [*ROOT.iterdir(), *(one for name in SOURCE_FOLDERS for one in (ROOT / name).rglob("*"))]
    texts = (file.read_text("utf-8") for file in files if file.suffix in SOURCE_SUFFIXES)
    named = {name for text in texts for name in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_source_files_that_the_manual_names_exist():
    named = {name for page in PAGES for name in re.findall(r"`(evalhub/[\w/.]+)`", prose(page))}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_bold_words_in_guides_are_labels_of_the_product():
    catalogue = next((ROOT / "evalhub" / "locale").rglob("django.po")).read_text("utf-8")
    bold = (text for page in GUIDES for text in re.findall(r"\*\*([^*]+)\*\*", prose(page)))
    labels = {label for text in bold for label in " ".join(text.split()).split(" → ")}
    assert len(labels) > 40
    assert [label for label in labels if f'msgid "{label}"' not in catalogue] == []


def test_the_guides_stay_under_ten_thousand_words():
    pages = [ROOT / "README.md", *GUIDES]
    assert sum(len(page.read_text("utf-8").split()) for page in pages) < 10_000
