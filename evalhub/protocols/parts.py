"""What a question can be asked of, one at a time: turns, content units, checks and claims."""

from typing import Any, Literal

from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord, Screen, ShownOutput
from evalhub.protocols.answers import InvalidValue
from evalhub.protocols.material import read_material
from evalhub.protocols.sentences import sentences
from evalhub.protocols.turns import replies_by_turn

Each = Literal["turn", "content_unit", "check", "claim"]
CHECK_WEIGHT = "check_weight"
"""The export's column."""


def parts_of(each: Each, screen: Screen, output: ShownOutput | None) -> dict[str, str]:
    """Each part's text by its number. Without an output: the parts that all outputs have."""
    if each == "content_unit":
        return _numbered([unit.text for unit in read_material(screen.material).content_units])
    if each == "check":
        return _numbered([check.text for check in read_material(screen.material).rubric])
    if each == "turn" and _is_live_chat(screen):
        turns = enumerate(screen.context, 1)
        return {str(n): turn["text"] for n, turn in turns if turn["role"] == "assistant"}
    if output is None:
        return min((parts_of(each, screen, one) for one in screen.outputs), key=len, default={})
    if each == "turn":
        return replies_by_turn(output)
    claims = [claim.text for claim in read_material(output.material).claims]
    return _numbered(claims or sentences(output.text) or [output.text])


def _is_live_chat(screen: Screen) -> bool:
    """Its output is blank, and its context holds the bot's replies."""
    is_blank = not any(output.text or output.material for output in screen.outputs)
    return is_blank and (not screen.context or screen.context[-1]["role"] == "assistant")


def _numbered(texts: list[str]) -> dict[str, str]:
    return {str(number): text for number, text in enumerate(texts, 1)}


def part_columns(each: Each, screen: Screen, output: ShownOutput) -> dict[str, dict[str, Any]]:
    """What the export says about each part."""
    if each == "turn":
        return {}
    columns: dict[str, dict[str, Any]] = {
        part: {"statement": text} for part, text in parts_of(each, screen, output).items()
    }
    if each == "check":
        for own, check in zip(columns.values(), read_material(screen.material).rubric, strict=True):
            own[CHECK_WEIGHT] = check.weight
    return columns


def check_parts(each: Each | None, item: ItemRecord) -> None:
    material = read_material(item.material)
    if each == "check" and not material.rubric:
        raise InvalidValue(_("It has no checklist. Add a column `rubric` that lists its checks."))
    if each == "check" and not any(check.weight > 0 for check in material.rubric):
        raise InvalidValue(_("No points can be earned. Give one of its checks a positive weight."))
    shared = [item.source, item.references, item.context, item.media, material.facts]
    own = [output.material.keys() - {"claims"} for output in item.outputs]
    if each == "claim" and not any([*shared, material.passages, material.columns, *own]):
        raise InvalidValue(
            _("It has nothing to check claims against. Add a column `passages` or `source`.")
        )
