"""What our export adds to its rows, and how that is taken off again."""

import dataclasses
import json
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalhub.core.study import Design

DESIGN_COLUMN = "evalhub_design"

# Text that is guarded already gets another apostrophe, so that taking one off is always right.
FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def guarded(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return "'" + text if FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def design_as_json(design: "Design") -> str:
    fields = {field.name: getattr(design, field.name) for field in dataclasses.fields(design)}
    fields["criteria"] = [dataclasses.asdict(criterion) for criterion in design.criteria]
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"), default=dict)
