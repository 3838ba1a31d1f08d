"""Making a release, for the command and for the job behind the button and the route."""

import json
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TypedDict

from annotations.campaigns.models import Campaign
from annotations.handover.gathering import gather
from evalhub.core.progress import Progress, no_progress
from evalhub.release.disclosure import FreeText
from evalhub.release.folder import write_release
from evalhub.release.parts import Texts


class Outcome(TypedDict):
    free_texts: int
    unreviewed: int
    """Of those, the ones that were withheld for want of a decision."""
    unanswered: int
    """Of the datasheet's questions."""


def make_release(
    campaigns: Sequence[Campaign],
    folder: Path,
    texts: Texts = Texts.ALL,
    licence: str = "",
    progress: Progress = no_progress,
) -> tuple[Outcome, list[FreeText]]:
    found = gather(campaigns, texts, licence, progress)
    unanswered = write_release(found.contents, folder, progress)
    counts = Outcome(
        free_texts=len(found.free_texts), unreviewed=found.unreviewed, unanswered=unanswered
    )
    return counts, found.free_texts


def make_archive(
    campaigns: Sequence[Campaign], archive: Path, texts: Texts, licence: str, progress: Progress
) -> Outcome:
    """The texts to be reviewed go beside it, as JSON."""
    with tempfile.TemporaryDirectory() as scratch:
        outcome, free = make_release(campaigns, Path(scratch, "release"), texts, licence, progress)
        shutil.make_archive(str(archive.with_suffix("")), "zip", scratch)
    archive.with_suffix(".json").write_text(json.dumps(list(map(asdict, free))), "ascii")
    return outcome
