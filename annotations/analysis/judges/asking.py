"""Getting a judge's replies: from what is kept, and else from its endpoint, within its cap."""

import math
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial

from django.conf import settings
from django.db.models import F
from django.utils.translation import gettext as _

from annotations.analysis.judges.library import lenders
from annotations.analysis.judges.screens import Showing
from annotations.analysis.models import JudgeRun, Measured
from annotations.analysis.score_store import recall, remember
from annotations.campaigns.models import Campaign
from annotations.database import batches, release_connection, writing
from annotations.keys.services import key_for
from evalhub.core.progress import Progress
from evalhub.outbound.chat import Completion, PromptRefused, Rejected
from evalhub.outbound.client import OutboundError
from evalhub.outbound.judge import Judge

# Once every prompt of this many items in a row is rejected, the fault is not the prompts'.
_ITEMS_REJECTED_IN_A_ROW = 5


def obstacle(campaign: Campaign, judge: Judge) -> str:
    """Why this process cannot call the judge; empty if it can."""
    try:
        key_for(campaign, judge.settings.key_env, judge.settings.url)
    except OutboundError as error:
        return str(error)
    return ""


def forget(campaign: Campaign, keys: Iterable[str]) -> None:
    """In its lenders too, or their copies would come back."""
    campaigns = [campaign.pk, *lenders(campaign)]
    for batch in batches(keys, 500):
        Measured.objects.filter(campaign__in=campaigns, key__in=batch).delete()


class JudgeCaller:
    def __init__(
        self, campaign: Campaign, metric: str, judge: Judge, showings: Sequence[Showing]
    ) -> None:
        self.campaign, self.judge = campaign, judge
        with writing():
            run = JudgeRun.objects.get_or_create(campaign=campaign, metric=metric)[0]
        self.run = JudgeRun.objects.filter(pk=run.pk)
        judge.refuses_temperature = run.without_temperature == judge.settings.model
        self.wanted = {one.key: one for one in showings}
        self.replies: dict[str, str | None] = recall(campaign, self.wanted)
        self._copy_from([campaign.pk], is_reuse=False)
        self._copy_from(lenders(campaign), is_reuse=True)
        self.problem = ""
        """Why it has stopped."""
        self._rejected: list[tuple[Showing, str]] = []

    def unasked(self) -> list[Showing]:
        return [one for key, one in self.wanted.items() if key not in self.replies]

    def _copy_from(self, campaigns: list[int], *, is_reuse: bool) -> None:
        """Replies under any of a prompt's keys. Copies outlast the campaign that paid for them."""
        kept = Measured.objects.filter(campaign__in=campaigns)
        for batch in batches(self.unasked(), 250):
            own = {key: one.key for one in batch for key in one.keys}
            rows = kept.filter(key__in=own).order_by("-pk").values_list("key", "value")
            if found := {own[key]: value[0] for key, value in rows}:
                with writing():
                    self._keep(found)
                    if is_reuse:
                        self.run.update(reused=F("reused") + len(found))

    def ask(self, progress: Progress, seconds: float = math.inf) -> None:
        """Until time is up, it stops, or nothing is left."""
        deadline = time.monotonic() + seconds
        for batch in batches(self.unasked(), self.judge.settings.parallel):
            self._send(batch)
            progress(_("Asking the judge"), len(self.replies), len(self.wanted))
            if len({one.unit.item_id for one, _why in self._rejected}) >= _ITEMS_REJECTED_IN_A_ROW:
                self.problem = self._rejected[-1][1]
            if self.problem or (time.monotonic() > deadline and not self._rejected):
                return
        if self._rejected and not any(self.replies.values()):
            self.problem = self._rejected[-1][1]
        else:
            self._skip_rejected()

    def _send(self, batch: list[Showing]) -> None:
        asked = self.judge.settings
        try:
            api_key = key_for(self.campaign, asked.key_env, asked.url)
        except OutboundError as error:
            self.problem = str(error)
            return
        with writing():
            used = self.run.select_for_update(no_key=True).get().calls
            allowed = batch[: max(0, asked.max_calls - used)]
            self.run.update(calls=F("calls") + len(allowed))
        if len(allowed) < len(batch):
            message = _("It stopped at its cap of %(cap)s calls. Raise `max_calls` to go on.")
            self.problem = message % {"cap": asked.max_calls}
        ask = partial(self.judge.ask, allowed=settings.EVALHUB_ALLOWED_ENDPOINTS, key=api_key)
        requests = [self.judge.request(one.screen) for one in allowed]
        with ThreadPoolExecutor(asked.parallel) as pool:
            calls = [pool.submit(copy_context().run, ask, request) for request in requests]
            for showing, call in zip(allowed, calls, strict=True):
                release_connection()
                try:
                    self._answered(showing, call.result())
                except PromptRefused:
                    self._keep({showing.key: None})
                except Rejected as error:
                    self._rejected.append((showing, str(error)))
                except OutboundError as error:
                    self.problem = str(error)

    def _answered(self, showing: Showing, completion: Completion) -> None:
        model = self.judge.settings.model
        with writing():
            self._skip_rejected()
            self._keep({showing.key: completion.text})
            self.run.update(
                tokens=F("tokens") + (completion.tokens or 0),
                output_tokens=F("output_tokens") + (completion.output_tokens or 0),
                without_temperature=model if self.judge.refuses_temperature else "",
            )

    def _skip_rejected(self) -> None:
        """The endpoint takes other prompts, so the fault lay in these."""
        self._keep({one.key: None for one, _why in self._rejected})
        self._rejected = []

    def _keep(self, replies: dict[str, str | None]) -> None:
        remember(self.campaign, replies)
        self.replies |= replies
