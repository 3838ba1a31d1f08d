"""Appraise's rankings as XML. One translation may stand for several systems."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from evalhub.core.i18n import _
from evalhub.core.phrases import phrase
from evalhub.errors import InputError
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.tools.decoding import Row, present, sheet_of
from evalhub.formats.judgments.tools.wmt import as_rankings
from evalhub.formats.text import FilePath, TextFile


def read(path: FilePath, found: Findings) -> Decoded:
    parser: Any = ElementTree.XMLPullParser(["start", "end"])
    rows: list[tuple[int, Row]] = []
    around: list[ElementTree.Element] = []
    try:
        for line, text in enumerate(TextFile(path).ended_lines(), 1):
            parser.feed(text)
            for event, element in parser.read_events():
                if event == "start":
                    around.append(element)
                    continue
                around.pop()
                rows += [(line, row) for row in _ranks(element, around, f"{path}:{len(rows)}")]
        parser.close()
    except ElementTree.ParseError as error:
        message = _("This is not valid XML. Export it again.")
        raise InputError(message, file=path, line=error.position[0]) from error
    if not rows:
        raise InputError(
            _("Of XML, only Appraise's rankings are read. Save a table as CSV."), file=path
        )
    sheet = sheet_of(str(path), rows)
    columns = present(
        sheet,
        item="item",
        rater="user",
        source_language="source-language",
        language="target-language",
    )
    found.layout = phrase("Appraise's rankings")
    decoded = as_rankings(sheet, sheet.frame, columns, found)
    decoded.tool = "appraise"
    return decoded


def _ranks(
    element: ElementTree.Element, around: list[ElementTree.Element], task: str
) -> Iterator[Row]:
    if not element.tag.startswith("ranking-") or element.get("skipped") == "true":
        return
    outer = {name: value for one in around for name, value in one.attrib.items()}
    # The HITs of WMT13 to WMT15 put the segment's id on the task around each result.
    segment = element.get("src-id") or element.get("id") or outer.get("id", "")
    about: Row = {
        name: outer[name] for name in ("source-language", "target-language") if name in outer
    }
    about |= {"item": segment, "user": element.get("user", ""), "task": task}
    for translation in element.findall("translation[@rank]"):
        systems = "+".join(re.split(r"[\s,]+", translation.get("system", "").strip()))
        if translation.get("rank") != "-1":
            yield about | {"system": systems, "rank": translation.get("rank")}
