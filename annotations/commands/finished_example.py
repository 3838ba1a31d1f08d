"""The demo's finished study: simulated raters mark errors, give a score, and sometimes comment."""

import random
import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import yaml
from django.db.models import F

from annotations.accounts.services import first_owner
from annotations.campaigns.models import Campaign, Output
from annotations.campaigns.services import mark_changed, set_state
from annotations.collection import answers, work
from annotations.collection.annotators import invite
from annotations.collection.loaded_annotator import load_annotator
from annotations.collection.models import Annotator, Task
from annotations.collection.setup.create import create_campaigns
from annotations.database import writing
from evalhub.core.paths import EXAMPLES
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.protocols import example_path
from evalhub.protocols.catalogue import DEFAULT_PRESET, SPANS_PRESET

FINISHED_NAME = "Finished example (simulated raters)"
SIMULATED_RATERS = 8
_COMMENT = {"name": "comment", "type": "text", "label": "Comment", "required": False}
_CHANCE_TO_NOTICE = {"minor": 0.6, "major": 0.9}
_SHARE_LOST = {"minor": 0.09, "major": 0.27}


@dataclass(frozen=True)
class _Error:
    words: str | None
    severity: str
    comment: str = ""

    def span_in(self, text: str) -> dict[str, Any]:
        if self.words is None:
            return {"side": "missing", "severity": self.severity}
        start, end = next(re.finditer(rf"\b{re.escape(self.words)}\b", text)).span()
        return {"start": start, "end": end, "severity": self.severity}


def create_finished_example() -> Campaign:
    [scored] = read_campaign_file(example_path(DEFAULT_PRESET))
    overrides = {"questions": ["errors", "score", _COMMENT]}
    changes = {"name": FINISHED_NAME, "protocol": SPANS_PRESET, "raters_per_item": 4}
    spec = scored.model_copy(update=changes | {"overrides": overrides})
    # One transaction: an interrupted start leaves no half-judged example.
    with writing():
        [campaign] = create_campaigns([spec], EXAMPLES, first_owner())
        raters = _SimulatedRaters(campaign)
        while [one for one in raters.biases if raters.answer_one(one)]:
            pass
        # The payment sheet counts no more minutes than have passed since someone came.
        campaign.annotators.update(created_at=F("created_at") - timedelta(hours=1))
        mark_changed(campaign, simulated=True)
        set_state(campaign, Campaign.State.CLOSED)
    return campaign


class _SimulatedRaters:
    def __init__(self, campaign: Campaign) -> None:
        self.rng = random.Random(1)
        names = [f"simulated-{number}" for number in range(1, SIMULATED_RATERS + 1)]
        self.biases = {annotator: self.rng.gauss(0, 4) for annotator in invite(campaign, names)}
        self.outputs = Output.objects.filter(item__campaign=campaign).in_bulk()
        known = yaml.safe_load((EXAMPLES / "data/de-en/errors.yaml").read_text("utf-8"))
        self.errors = {
            pk: [_Error(*one) for one in known[min(output.systems)].get(int(output.item.key), ())]
            for pk, output in self.outputs.items()
        }
        self.commented: set[tuple[int, _Error]] = set()

    def answer_one(self, annotator: Annotator) -> bool:
        loaded = load_annotator(annotator.token)
        if loaded is None or not (shown := work.next_work(loaded)["task"]):
            return False
        (output_id,) = Task.objects.get(public_id=shown["id"]).outputs
        given = {"a": self._answers(self.outputs[output_id], self.biases[annotator])}
        seconds = self.rng.uniform(12, 35)
        answers.submit(loaded, shown["id"], answers.Submission(given, seconds=seconds))
        return True

    def _answers(self, output: Output, bias: float) -> dict[str, Any]:
        rng, score = self.rng, 92.0
        noticed = [
            one for one in self.errors[output.pk] if rng.random() < _CHANCE_TO_NOTICE[one.severity]
        ]
        for error in noticed:
            score *= 1 - _SHARE_LOST[error.severity]
        given = {
            "errors": [error.span_in(output.text) for error in noticed],
            "score": min(100, max(0, round(score + rng.gauss(bias, 6)))),
        }
        unsaid = [one for one in noticed if one.comment and (output.pk, one) not in self.commented]
        if not unsaid or rng.random() < 0.4:
            return given
        self.commented.add((output.pk, unsaid[0]))
        return given | {"comment": unsaid[0].comment}
