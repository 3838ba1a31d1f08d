"""YAML as people mean it: `no` is Norwegian, `007` is an id, and a key is always text."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats import limits
from evalhub.formats.text import FilePath, TextFile

__all__ = ["YamlDocument", "parse_yaml", "read_yaml"]

Place = tuple[str | int, ...]

_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,17})?\.[0-9]+")


@dataclass
class YamlDocument:
    file: str
    value: Any = None
    lines: dict[Place, int] = field(default_factory=dict)

    def line_of(self, place: Place) -> int | None:
        """The line of the value at this path of keys, or else of the nearest one around it."""
        known: Place = ()
        for step in place:
            if (*known, step) in self.lines:
                known = (*known, step)
        return self.lines.get(known)


def read_yaml(path: FilePath) -> YamlDocument:
    file = TextFile(path, limits.CAMPAIGN_FILE_BYTES)
    return parse_yaml("".join(file.ended_lines()), str(path))


def parse_yaml(text: str, file: str) -> YamlDocument:
    document = YamlDocument(file)
    try:
        _check_depth(text, file)
        if root := yaml.compose(text, yaml.BaseLoader):
            document.value = _Builder(document).build(root, ())
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        if isinstance(error, InputError):
            raise
        mark = getattr(error, "problem_mark", None)
        message = _(
            "This is not valid YAML (%(reason)s). Indent with spaces, and put text that holds "
            "a colon or a bracket in quotes."
        )
        reason = getattr(error, "problem", None) or str(error).splitlines()[0]
        line = mark.line + 1 if mark else None
        raise InputError(message % {"reason": reason}, file=file, line=line) from error
    return document


def _check_depth(text: str, file: str) -> None:
    """Refuse deep nesting before the composer recurses into it."""
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.NESTING and event.start_mark:
            raise limits.too_deep(file, event.start_mark.line + 1)


class _Builder:
    def __init__(self, document: YamlDocument) -> None:
        self.document = document
        self.values = self.characters = 0

    def build(self, node: yaml.Node, place: Place) -> Any:
        self._count(node, place)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        if isinstance(node, yaml.SequenceNode):
            for index, inner in enumerate(node.value):
                self.document.lines[*place, index] = inner.start_mark.line + 1
            return [self.build(inner, (*place, index)) for index, inner in enumerate(node.value)]
        return _scalar(node)

    def _count(self, node: yaml.Node, place: Place) -> None:
        self.values += 1
        self.characters += len(node.value)
        if len(place) > limits.NESTING:
            raise limits.too_deep(self.document.file, node.start_mark.line + 1)
        if self.values > limits.YAML_VALUES or self.characters > 8 * limits.CAMPAIGN_FILE_BYTES:
            message = _("With its aliases written out, the file is too large. Use fewer aliases.")
            raise self._error(message, node)

    def _mapping(self, node: yaml.Node, place: Place) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, inner in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(_("A key must be text. Put text with braces in quotes."), key)
            name = _scalar_text(key)
            if name in own:
                message = _("The key %(key)s stands twice. Remove or rename one.")
                raise self._error(message % {"key": name}, key)
            self._count(key, place)
            self.document.lines[*place, name] = key.start_mark.line + 1
            value = self.build(inner, (*place, name))
            bases = value if isinstance(value, list) else [value]
            if name == "<<" and all(isinstance(base, dict) for base in bases):
                for base in reversed(bases):
                    merged |= base
            else:
                own[name] = value
        return merged | own

    def _error(self, message: str, node: yaml.Node) -> InputError:
        return InputError(message, file=self.document.file, line=node.start_mark.line + 1)


def _scalar_text(node: yaml.Node) -> str:
    """JSON, which is YAML too, writes an emoji as two escapes that must be joined."""
    text = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "")


def _scalar(node: Any) -> Any:
    text = _scalar_text(node)
    if node.style:
        return text
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if _WHOLE.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) else text
