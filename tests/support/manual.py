"""The manual's pages and their examples."""

import re

from tests.support.needs import ROOT

DOCS = ROOT / "docs"


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(f"```{language}\n(.*?)```", page(name), re.DOTALL)


def campaign_file(name, title):
    """The page's example whose `name` is this title."""
    (text,) = (one for one in blocks(name, "yaml") if one.startswith(f"name: {title}\n"))
    return text
