"""WMT's test sets and submissions: XML from 2021 to 2024, and JSON Lines since 2025."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.items.logs.values import as_dict
from evalhub.formats.items.reader import Candidate, Fields, Reader
from evalhub.formats.text import TextFile

Element = ElementTree.Element
_SEPARATOR = re.compile(r"_(?:#|###)_")
_PARAGRAPH = re.compile(r"<p>(.*?)</p>", re.DOTALL)
_SOURCE_KEYS = ("src_text", "source_doc")


def _is_xml(file: Candidate) -> bool:
    top = islice(TextFile(file.path).lines(), 20) if file.suffix == ".xml" else ()
    return any("<dataset" in line for line in top)


def _xml_documents(file: Candidate) -> Iterator[tuple[int, Element]]:
    """Each with the line that it starts on. People judge neither test suites nor the canary."""
    parser: Any = ElementTree.XMLPullParser(["start", "end"])
    start = 0
    try:
        for line, text in enumerate(TextFile(file.path).ended_lines(), 1):
            parser.feed(text)
            for event, element in parser.read_events():
                if element.tag == "doc" and event == "start":
                    start = line
                elif element.tag == "doc":
                    if not element.get("testsuite") and element.get("domain") != "canary":
                        yield start, element
                    element.clear()
        parser.close()
    except ElementTree.ParseError as error:
        message = _("This is not valid XML. Export it again.")
        raise InputError(message, file=file.path, line=error.position[0]) from None


def _segments(version: Element, file: Candidate, line: int) -> dict[str, str]:
    segments = version.findall(".//seg")
    texts = {one.get("id", ""): "".join(one.itertext()) for one in segments}
    if "" in texts or len(texts) < len(segments):
        message = _("Give each segment of this document an id of its own.")
        raise InputError(message, file=file.path, line=line)
    return texts


def _named_versions(document: Element, name: str) -> list[Element]:
    """A reference can be judged too, as `refA` for the translator A."""
    references = (one for one in document.findall("ref") if one.get("translator"))
    return [one for one in document.findall("hyp") if one.get("system") == name] or [
        one for one in references if name in (one.get("translator"), f"ref{one.get('translator')}")
    ]


def _xml_rows(file: Candidate) -> list[Fields]:
    rows: list[Fields] = []
    chosen: list[Fields] = []
    systems: dict[str, None] = {}
    for line, document in _xml_documents(file):
        about = _xml_items(document, file, line)
        if file.role != "output":
            rows += about.values()
            continue
        systems |= {one.get("system", ""): None for one in document.findall("hyp")}
        named = _named_versions(document, file.system) if file.system else []
        for version in named or document.findall("hyp"):
            texts = _segments(version, file, line)
            if extra := sorted(texts.keys() - about.keys()):
                message = _("A translation of this document has a segment %(id)s with no source.")
                raise InputError(message % {"id": extra[0]}, file=file.path, line=line)
            system = file.system if named else version.get("system")
            own = (about[key] | {"system": system, "output": text} for key, text in texts.items())
            (chosen if named else rows).extend(own)
    if file.system and not chosen and len(systems) > 1:
        message = _("This file has no system %(name)s. Its systems are: %(systems)s.")
        values = {"name": file.system, "systems": ", ".join(systems)}
        raise InputError(message % values, file=file.path)
    if file.role == "output" and not (chosen or rows):
        raise InputError(
            _("This test set holds no outputs. Give it as the source."), file=file.path
        )
    return chosen or rows


def _xml_items(document: Element, file: Candidate, line: int) -> dict[str, Fields]:
    name, source = document.get("id"), document.find("src")
    if not name or source is None:
        message = _("Each document needs an id and its source.")
        raise InputError(message, file=file.path, line=line)
    references = [_segments(one, file, line) for one in document.findall("ref")]
    about = {"line": line, "document": name, "domain": document.get("domain")}
    return {
        key: {**about, "item": f"{name}/{key}", "source": text}
        | _references([one.get(key, "") for one in references], file)
        for key, text in _segments(source, file, line).items()
    }


def _references(texts: list[str], file: Candidate) -> Fields:
    """Once only, where a file is given both as the source and as the references."""
    is_given_again = file.role == "source" and file.key == file.path
    return {} if is_given_again else {"reference": list(filter(str.strip, texts)) or None}


def _is_wmts(file: Candidate) -> bool:
    first = file.first
    is_of_wmt = str(first.get("dataset_id")).startswith("wmt")
    return "doc_id" in first and (is_of_wmt or bool(_SEPARATOR.search(str(first["doc_id"]))))


def _is_test_set(file: Candidate) -> bool:
    has_outputs = file.has_keys("hypothesis") or file.has_keys("tgt_text")
    return _is_wmts(file) and any(map(file.has_keys, _SOURCE_KEYS)) and not has_outputs


def _paragraphs(text: str) -> list[str]:
    marked = _PARAGRAPH.findall(text)
    return marked if marked and not _PARAGRAPH.sub("", text).strip() else text.split("\n\n")


def _text(record: dict[str, Any], keys: tuple[str, ...], file: Candidate, line: int) -> str:
    text = next((record[key] for key in keys if key in record), None)
    if not (isinstance(text, str) and isinstance(record.get("doc_id"), str)):
        message = _("Each line needs doc_id and %(key)s, as texts.") % {"key": keys[0]}
        raise InputError(message, file=file.path, line=line)
    return text


def _about(name: str, record: dict[str, Any], line: int) -> Fields:
    """A document's id holds its pair and domain, which a submission does not repeat."""
    match _SEPARATOR.split(name):
        case [edition, domain, source, target, _name] if edition.startswith("WMT"):
            pair = f"{source}-{target}"
        case [pair, domain, *_name]:
            pass
        case _:
            languages = [record.get("src_lang"), record.get("tgt_lang")]
            pair, domain = "-".join(map(str, languages)) if all(languages) else "", ""
    about = {"pair": pair or None, "domain": record.get("domain") or domain or None}
    return {"line": line, "document": name, **about}


def _by_paragraph(record: dict[str, Any], line: int, role: str, text: str) -> list[Fields]:
    """Numbered as in WMT's published judgments."""
    name, paragraphs = record["doc_id"], _paragraphs(text)
    separator = "_###_" if "_###_" in name else "_#_"
    about = _about(name, record, line) | {"segments": len(paragraphs)}
    return [
        about | {"item": f"{name}{separator}{number}", role: paragraph}
        for number, paragraph in enumerate(paragraphs)
    ]


def _test_set_rows(file: Candidate) -> Iterator[Fields]:
    for line, record in file.records():
        rows = _by_paragraph(record, line, "source", _text(record, _SOURCE_KEYS, file, line))
        texts = (as_dict(one).get("ref") for one in as_dict(record.get("refs")).values())
        references = [_paragraphs(text) for text in texts if isinstance(text, str) and text]
        if any(len(one) != len(rows) for one in references):
            message = _("A reference of this document has other paragraphs than its source.")
            raise InputError(message, file=file.path, line=line)
        for number, row in enumerate(rows):
            yield row | _references([one[number] for one in references], file)


def _submission_rows(file: Candidate) -> Iterator[Fields]:
    for line, record in file.records():
        if record.get("collection_id") != "testsuites":
            yield from _by_paragraph(
                record, line, "output", _text(record, ("hypothesis",), file, line)
            )


def _judged_rows(file: Candidate) -> Iterator[Fields]:
    """A line for each segment, with every system's translation."""
    for line, record in file.records():
        source, name = _text(record, _SOURCE_KEYS, file, line), record["doc_id"]
        about = _about(name.rpartition("_#_")[0], record, line) | {"item": name, "source": source}
        for system, text in as_dict(record.get("tgt_text")).items():
            if not file.system or system == file.system:
                yield about | {"system": system, "output": text}


READERS = (
    Reader("WMT XML", _is_xml, _xml_rows),
    Reader("WMT test set", _is_test_set, _test_set_rows, holds_outputs=False),
    Reader("WMT submission", lambda f: _is_wmts(f) and f.has_keys("hypothesis"), _submission_rows),
    Reader("WMT translations", lambda f: _is_wmts(f) and f.has_keys("tgt_text"), _judged_rows),
)
