"""Writing a release: a folder that needs no server."""

import json
import re
import shutil
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

from evalhub.core.items import ItemRecord
from evalhub.core.progress import Progress, no_progress
from evalhub.formats.export import write_judgments, write_table
from evalhub.formats.items.records import media_of, write_records
from evalhub.formats.stored_study import JUDGMENTS_FILE, STUDY_FILE, as_stored, dump_studies
from evalhub.formats.typed_tables import shaped, shapes_of
from evalhub.release import repeating
from evalhub.release.card import Shapes, card
from evalhub.release.datasheet import sheet
from evalhub.release.messages import all_alike
from evalhub.release.parts import Part, Texts
from evalhub.release.tables import Rows, exported_design, of_all_pairs, tables_of
from evalhub.release.wording import instructions_page
from evalhub.report.analysis import combined_report
from evalhub.report.layout.methods import methods_paragraph
from evalhub.report.layout.paper import appendix_tables
from evalhub.report.render.formats import formats_for, render
from evalhub.report.render.latex import as_latex
from evalhub.report.reproduction import as_original
from evalhub.report.results import Results

_REPORT_FILES = {
    "html": "report.html",
    "json": "report.json",
    "tex": "paper/tables.tex",
    "bib": "paper/references.bib",
    "svg": "paper/chart.svg",
    "pdf": "paper/chart.pdf",
}


@dataclass(frozen=True)
class Contents:
    title: str
    parts: Mapping[str, Part]
    """By language pair. A single campaign has the key ""."""
    texts: Texts = Texts.ALL
    licence: str = ""


def write_release(contents: Contents, folder: Path, progress: Progress = no_progress) -> int:
    """Returns how many of the datasheet's questions are unanswered."""
    # The report is that of the stored studies, so that nothing lost in storing can enter it.
    parts = {name: _as_stored(one, name and contents.title) for name, one in contents.parts.items()}
    studies = {name: part.study for name, part in parts.items()}
    report = combined_report(studies, progress)
    _write_report(report, folder)
    tables = {name: tables_of(part) for name, part in parts.items()}
    places, unanswered = _folders(parts), set[str]()
    for name, part in parts.items():
        own, own_folder = report.groups[name] if name else report, folder / places[name]
        _write_tables(part, tables[name], own_folder)
        _write_setup(part, own, own_folder)
        datasheet = sheet.datasheet(own, part.setup)
        _write(own_folder / "datasheet.md", sheet.as_markdown(datasheet))
        _write(own_folder / "datasheet.tex", sheet.as_latex(datasheet))
        unanswered |= sheet.unanswered(datasheet)
    judgments = {name: folder / places[name] / JUDGMENTS_FILE for name in parts}
    _write(folder / STUDY_FILE, [dump_studies(studies, judgments)])
    campaigns = {
        name: repeating.campaign_keys(
            part.setup.settings, part.setup.protocol, places[name], bool(part.items)
        )
        for name, part in parts.items()
    }
    _write(folder / "campaign.yaml", repeating.campaign_file(contents.title, campaigns))
    shapes = _write_typed(of_all_pairs(tables), folder / "data")
    files = {path.name for path in (*folder.glob("*"), *folder.glob("*/*"))}
    readme = card(contents.title, report, shapes, files, contents.texts, contents.licence)
    _write(folder / "README.md", readme)
    return len(unanswered)


def _as_stored(part: Part, series: str) -> Part:
    design = part.study.design
    if series:
        design = replace(design, options={**design.options, "series": series})
    return replace(part, study=as_stored(replace(part.study, design=design)))


def _folders(pairs: Iterable[str]) -> dict[str, str]:
    """Each with its slash. A pair may be called anything, and a folder may not."""
    folders, taken = {}, {"data", "paper"}
    for pair in pairs:
        name = re.sub(r"[^\w-]+", "-", pair)[:60]
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        folders[pair] = name and f"{name}/"
    return folders


def _write(path: Path, content: str | Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines([content.encode(errors="replace")] if isinstance(content, str) else content)


def _write_report(report: Results, folder: Path) -> None:
    for format in _REPORT_FILES.keys() & formats_for(report):
        _write(folder / _REPORT_FILES[format], [render(report, format)])
    if tables := appendix_tables(report):
        _write(folder / "paper" / "appendix.tex", as_latex(tables, []))
    methods = map(methods_paragraph, report.groups.values() or [report])
    _write(folder / "paper" / "methods.txt", "\n\n".join(methods) + "\n")


def _write_tables(part: Part, tables: Mapping[str, Rows], folder: Path) -> None:
    judgments, design = tables.get("judgments", Rows([])), exported_design(part.study)
    columns = judgments.columns or list(part.study.observations)
    _write(folder / JUDGMENTS_FILE, write_judgments(judgments.rows, columns, design))
    for name in tables.keys() - {"judgments", "preferences"}:
        _write(folder / f"{name}.csv", write_table(tables[name].rows, tables[name].columns))


def _write_setup(part: Part, report: Results, folder: Path) -> None:
    for name, html in part.screens.items():
        _write(folder / name, html)
    for version, protocol in part.wordings.items():
        page = instructions_page(protocol, version)
        _write(folder / "instructions" / f"version-{version}.md", page)
    for number, text in enumerate(part.consents, 1):
        _write(folder / "instructions" / f"consent-{number}.md", text.strip() + "\n")
    _write(folder / repeating.ORIGINAL_FILE, json.dumps(as_original(report), ensure_ascii=False))
    if part.items:
        items = (_with_own_media(item, folder) for item in part.items)
        _write(folder / repeating.ITEMS_FILE, write_records(items))


def _with_own_media(item: ItemRecord, folder: Path) -> ItemRecord:
    item = deepcopy(item) if media_of(item) else item
    for media in media_of(item):
        stored = Path(media["location"])
        media["location"] = f"media/{stored.name}"
        (folder / "media").mkdir(exist_ok=True)
        shutil.copyfile(stored, folder / media["location"])
    return item


def _write_typed(tables: Mapping[str, Rows], folder: Path) -> Shapes:
    shapes = {}
    for name, table in tables.items():
        rows = all_alike(table.rows) if name == "preferences" else table.rows
        own = shapes[name] = shapes_of(rows, table.columns)
        typed = (shaped(row, own) for row in rows)
        _write(folder / f"{name}.jsonl", write_table(typed, table.columns, "jsonl"))
    return shapes
