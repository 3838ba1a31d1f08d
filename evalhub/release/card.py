"""A release's README, which is also its dataset card on Hugging Face."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import yaml

from evalhub.core.i18n import use_language
from evalhub.core.version import __version__
from evalhub.formats.typed_tables import Shape
from evalhub.release.background import SMALLEST_GROUP
from evalhub.release.datasheet.sheet import markdown_text
from evalhub.release.parts import Texts
from evalhub.report.layout.answer import answers
from evalhub.report.layout.methods import methods_paragraph
from evalhub.report.results import Results

Shapes = Mapping[str, Mapping[str, Shape]]
"""Of each column of each table."""
_FILES = {
    "judgments.csv": "Every judgment. Those of the `kind` real count, unless `excluded`.",
    "gold.csv": "One value for each output and criterion.",
    "outputs.csv": "Every system's outputs, with their automatic scores.",
    "comments.csv": "What raters wrote, as far as it was reviewed.",
    "flags.csv": "Problems that raters reported.",
    "statements.csv": "The content units that summaries were checked for.",
    "background.csv": "The raters' background, as totals.",
    "data": "The tables with one type in each column, for `datasets`.",
    "preferences.jsonl": "In `data`: `prompt`, `chosen` and `rejected`, by the first criterion.",
    "report.html": "The report. `report.json` has its figures.",
    "paper": "Tables, charts, references and the methods paragraph.",
    "datasheet.md": "HEDS 3.0 and part D of ACL's checklist. `datasheet.tex` is the same.",
    "screen.html": "The raters' screen. Open it in a browser, or print it.",
    "instructions": "Every version of the instructions, and of the consent form.",
    "campaign.yaml": "The study's settings and protocol.",
    "items.jsonl": "The texts as raters got them.",
    "study.json": "All that the report is computed from.",
}
_LEFT_OUT = {
    Texts.ALL: "",
    Texts.OUTPUTS: "The inputs and references may not be passed on, and are left out.",
    Texts.NONE: "The texts may not be passed on, and are left out.",
}
_BODY = """\
# {title}

{results}

## Reproduce it

With EvalHub {version}, in this folder and without a server:

```sh
evalhub analyze .
```

`--json` gives `report.json` again. To repeat the study with new raters, run `evalhub create .`

## Files

| File | Holds |
|---|---|
{files}

{notes}

## Method

{methods}
"""


def card(
    title: str, report: Results, shapes: Shapes, files: Collection[str], texts: Texts, licence: str
) -> str:
    """In English, whatever the language of the report. `files` are names without their folders."""
    parts = report.groups or {"": report}

    def by_part(paragraphs: Mapping[str, str]) -> str:
        named = (f"{name}: {text}" if name else text for name, text in paragraphs.items())
        return "\n\n".join(map(markdown_text, named))

    notes = [
        "Each language pair has a folder of its own." if report.groups else "",
        "Raters have pseudonyms. `[withheld]` stands for a text that was not released, and"
        " `[name]`, `[link]`, `[address]` and `[removed]` for what was taken out of one."
        f" Background answers that fewer than {SMALLEST_GROUP} raters gave are merged.",
        _LEFT_OUT[texts],
    ]
    with use_language("en"):
        body = _BODY.format(
            title=markdown_text(title),
            results=by_part({name: " ".join(answers(one)) for name, one in parts.items()}),
            version=__version__,
            files="\n".join(
                f"| `{name}` | {text} |" for name, text in _FILES.items() if name in files
            ),
            notes=" ".join(filter(None, notes)),
            methods=by_part({name: methods_paragraph(one) for name, one in parts.items()}),
        )
    header = _metadata(title, parts.values(), shapes) | ({"license": licence} if licence else {})
    return f"---\n{yaml.safe_dump(header, allow_unicode=True, sort_keys=False)}---\n\n{body}"


def _metadata(title: str, reports: Collection[Results], shapes: Shapes) -> dict[str, Any]:
    named = (one.design[side] for one in reports for side in ("source_language", "language"))
    codes = {found[0].lower() for name in named if (found := re.match(r"[A-Za-z]{2,3}\b", name))}
    return {
        "pretty_name": title,
        **({"language": sorted(codes)} if codes else {}),
        "tags": ["human-evaluation", "evalhub"],
        "configs": [
            {"config_name": name, "data_files": f"data/{name}.jsonl", "default": not number}
            for number, name in enumerate(shapes)
        ],
        "dataset_info": [
            {"config_name": name, "features": _features(columns)}
            for name, columns in shapes.items()
        ],
    }


def _features(columns: Mapping[str, Shape]) -> list[dict[str, Any]]:
    """Stated, since `datasets` would guess them from a file's first rows."""
    return [{"name": name, **_feature(shape)} for name, shape in columns.items()]


def _feature(shape: Shape) -> dict[str, Any]:
    if isinstance(shape, dict):
        return {"struct": _features(shape)}
    if isinstance(shape, list):
        inner = _feature(shape[0])
        return {"list": inner.get("struct") or inner.get("dtype") or inner}
    return {"dtype": shape or "string"}
