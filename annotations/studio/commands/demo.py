"""`evalhub demo`: the server, with campaigns to try."""

import argparse
import random
from datetime import timedelta

from django.db.models import F

from annotations.accounts.services import first_owner
from annotations.campaigns.models import Campaign, Output
from annotations.campaigns.selectors import imported_campaigns
from annotations.campaigns.services import set_state, touch
from annotations.collection import answers, work
from annotations.collection.annotators import invite
from annotations.collection.links import join_url
from annotations.collection.models import Annotator, Task
from annotations.collection.seats import seat_of
from annotations.collection.setup.create import create_campaigns
from annotations.database import writing
from annotations.studio.commands.serve import add_arguments, serve
from evalhub.formats.campaign_file import CampaignFile, read_campaign_file
from evalhub.paths import EXAMPLES
from evalhub.protocols import DEMO_PRESETS, example_path

__all__ = ["add_arguments", "run"]

FINISHED_NAME = "Finished example (simulated raters)"
SIMULATED_RATERS = 8


def run(args: argparse.Namespace) -> None:
    specs = [read_campaign_file(example_path(name))[0] for name in DEMO_PRESETS]
    if not imported_campaigns().filter(title=FINISHED_NAME).exists():
        _finished_example(specs[0])
    campaigns = [_campaign(spec) for spec in specs]

    def links() -> list[str]:
        lines = [f"  {one.protocol.name:18} {join_url(one)}" for one in campaigns]
        return ["", "Annotators: open one of these", *lines]

    serve(args, links)


def _campaign(spec: CampaignFile) -> Campaign:
    existing = imported_campaigns().filter(title=spec.name).first()
    return existing or create_campaigns([spec], EXAMPLES, first_owner())[0]


def _finished_example(spec: CampaignFile) -> None:
    changes = {"name": FINISHED_NAME, "raters_per_item": 4, "metrics": ["bleu", "chrf", "ter"]}
    rng = random.Random(1)
    # One transaction: an interrupted start leaves no half-judged example.
    with writing():
        campaign = _campaign(spec.model_copy(update=changes))
        quality = _qualities(campaign, rng)
        names = [f"simulated-{number}" for number in range(1, SIMULATED_RATERS + 1)]
        biases = {annotator: rng.gauss(0, 0.04) for annotator in invite(campaign, names)}
        while [one for one, bias in biases.items() if _answer_one(one, quality, bias, rng)]:
            pass
        # The payment sheet counts no more minutes than have passed since someone came.
        campaign.annotators.update(created_at=F("created_at") - timedelta(hours=1))
        touch(campaign, simulated=True)
        set_state(campaign, Campaign.State.CLOSED)


def _qualities(campaign: Campaign, rng: random.Random) -> dict[int, float]:
    """The example lists its systems best first."""
    of_system = {name: 0.86 - 0.13 * place for place, name in enumerate(campaign.systems)}
    return {
        output.pk: max(map(of_system.__getitem__, output.systems)) + rng.gauss(0, 0.07)
        for output in Output.objects.filter(item__campaign=campaign).order_by("pk")
    }


def _answer_one(
    annotator: Annotator, quality: dict[int, float], bias: float, rng: random.Random
) -> bool:
    seat = seat_of(annotator.token)
    if seat is None or not (shown := work.next_work(seat)["task"]):
        return False
    (output_id,) = Task.objects.get(public_id=shown["id"]).outputs
    screen = seat.task(shown["id"]).screen
    impression = {"a": min(1.0, max(0.0, quality[output_id] + bias))}
    given = seat.campaign.protocol.simulate(screen, impression, rng)
    answers.submit(seat, shown["id"], answers.Submission(given, seconds=rng.uniform(12, 35)))
    return True
