"""Large exports leave the web process, where they would compete with annotators' requests."""

import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import django

from annotations.campaigns.models import Campaign
from annotations.collection.models import Judgment
from evalhub.core.i18n import current_language, use_language
from evalhub.site.processors import lower_priority

# Below this, the export takes less time than starting a process.
MANY_JUDGMENTS = 5000
Export = Callable[[Campaign], Iterator[bytes]]


def run_export(export: Export, campaign: Campaign) -> Iterator[bytes]:
    """Not a job: paid judgments must be within reach while the broker or the worker is down."""
    judgments = Judgment.objects.filter(task__annotator__campaign=campaign)
    if not judgments[MANY_JUDGMENTS:].exists():
        yield from export(campaign)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export")
        with ProcessPoolExecutor(1, get_context("spawn"), django.setup) as child:
            child.submit(_write, export, campaign, path, current_language()).result()
        with path.open("rb") as file:
            yield from iter(partial(file.read, 2**18), b"")


def _write(export: Export, campaign: Campaign, path: Path, language: str) -> None:
    lower_priority()
    with use_language(language), path.open("wb") as file:
        file.writelines(export(campaign))
