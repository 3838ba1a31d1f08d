"""WMT's direct assessment: ratings, pairs of an output and its degraded copy, and system scores."""

from evalhub.criteria import Criterion
from evalhub.formats.judgments.choices import Choices
from evalhub.formats.judgments.layouts.general import UNKNOWN_RATER
from evalhub.formats.judgments.roles import Roles
from evalhub.formats.judgments.sheet import (
    Found,
    Sheet,
    numbers,
    one_row_a_system,
    stacked,
    text_frame,
)
from evalhub.phrases import phrase

_QUESTIONS = {"ad": "adequacy", "fl": "fluency"}
HUMAN = "human"


def read_ratings(sheet: Sheet, choices: Choices) -> Found | None:
    if not all(map(sheet.named, ("WorkerId", "sys_id", "sid"))):
        return None
    named = {
        "item": sheet.named("sid"),
        "source_language": sheet.named("Input.src"),
        "language": sheet.named("Input.trg"),
        "kind": sheet.named("type"),
        "value": sheet.named("score", "system_score"),
    }
    known = {role: [name] for role, name in named.items() if name}
    # `time` is the seconds of a whole HIT, and so says nothing about one rating.
    roles = Roles(sheet, choices, known | {"time": [], "source": []})
    if len(roles["value"]) != 1:
        return None
    rows = roles.base().assign(criterion="score", value=roles.values("value"))
    if (question := sheet.named("Input.item")) and sheet[question].nunique() > 1:
        rows["criterion"] = sheet[question].replace(_QUESTIONS)
    if degraded := sheet.named("bad_ref_score"):
        copies = rows.assign(kind="bad_reference", value=sheet[degraded])
        rows = stacked([rows.assign(kind="real"), copies])
    found = Found(sheet, one_row_a_system(rows), phrase("WMT's direct assessment"))
    found.protocol = "direct_assessment"
    # Some of these files hold scores that are already standardised.
    bounds = (None, None) if (numbers(rows["value"]) < 0).any() else (0, 100)
    names = rows["criterion"].unique()
    found.criteria = {name: Criterion(name, "interval", True, *bounds) for name in names}
    return found


def read_system_scores(sheet: Sheet, choices: Choices) -> Found | None:
    """The metrics task's table of scores, in which the metric `HUMAN` is the judgment."""
    metric, system, score = (sheet.table.find(role) for role in ("metric", "system", "value"))
    if not (metric and system and score) or sheet.table.find("rater"):
        return None
    is_human = sheet[metric].str.lower() == HUMAN
    if not is_human.any():
        return None
    item, pair = sheet.table.find("item") or sheet.named("testset"), sheet.table.find("pair")
    rows = text_frame(
        {
            "item": sheet[item] if item else "1",
            "pair": sheet[pair] if pair else "",
            "system": sheet[system],
            "rater": UNKNOWN_RATER,
            "criterion": "score",
            "value": sheet[score],
        }
    )
    criteria = {"score": Criterion("score", "interval")}
    layout = phrase("scores by people and by metrics")
    return Found(sheet, rows[is_human], layout, "direct_assessment", criteria)
