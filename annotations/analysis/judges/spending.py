"""What a judge has cost, and what it is going to."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from annotations.analysis.judges.running import judge_basis, judge_of
from annotations.analysis.models import JudgeRun
from annotations.campaigns.models import Campaign
from evalhub.core.items import Screen, ShownOutput
from evalhub.outbound.judge_settings import JudgeEntry, JudgeSettings, judge_entries
from evalhub.outbound.usage import Amount

# Of UTF-8. It holds roughly for English and for Chinese.
_BYTES_A_TOKEN = 4
_TOKENS_A_REPLY = 80
_BYTES_A_CHARACTER = {"zh": 3, "ja": 3, "ko": 3, "hi": 3, "th": 3}


@dataclass(frozen=True)
class Spending:
    entry: JudgeEntry
    version: str
    """`NAME@2`, if it is a kept judge."""
    spent: Amount
    reused: int
    wanted: int | None
    left: Amount | None
    """An estimate. None until its prompts have been counted."""
    max_calls: int

    @property
    def exceeds_cap(self) -> bool:
        return bool(self.left and self.left.calls > max(self.max_calls - self.spent.calls, 0))

    @property
    def done(self) -> int:
        return self.wanted - self.left.calls if self.wanted and self.left else 0


def spending_of(campaign: Campaign) -> Iterator[Spending]:
    runs = {run.metric: run for run in campaign.judge_runs.select_related("kept")}
    for entry in judge_entries(campaign.spec):
        run, settings = runs.get(entry.metric, JudgeRun()), judge_of(campaign, entry).settings
        spent = _amount(settings, run.calls, run.tokens - run.output_tokens, run.output_tokens)
        each = run.prompt_bytes / _BYTES_A_TOKEN, float(_TOKENS_A_REPLY)
        if run.tokens:
            each = (run.tokens - run.output_tokens) / run.calls, run.output_tokens / run.calls
        is_counted = run.basis == judge_basis(campaign, entry)
        yield Spending(
            entry,
            version=str(run.kept or ""),
            spent=spent,
            reused=run.reused,
            wanted=run.wanted if is_counted else None,
            left=_amount(settings, run.left, *(run.left * n for n in each)) if is_counted else None,
            max_calls=settings.max_calls,
        )


def _amount(settings: JudgeSettings, calls: int, read: float, written: float) -> Amount:
    return Amount(calls, round(read + written), settings.cost(read, written))


def forecast(campaign: Campaign, screens: int, characters: int) -> Iterator[str]:
    """Before anything is stored, and so without what earlier campaigns have paid for."""
    width = _BYTES_A_CHARACTER.get(campaign.spec.language[:2].lower(), 1)
    for entry in judge_entries(campaign.spec):
        judge = judge_of(campaign, entry)
        keys = "ab"[: judge.protocol.outputs_per_screen]
        wording = judge.keys_and_size(Screen([ShownOutput(key, "") for key in keys]))[1]
        calls = screens * len(keys)
        read = (calls * wording + len(keys) * characters * width) / _BYTES_A_TOKEN
        most = _amount(judge.settings, calls, read, calls * _TOKENS_A_REPLY)
        sentences = [
            _("%(judge)s needs up to %(calls)s calls, of about %(tokens)s tokens in all.")
            % {"judge": entry.metric, "calls": f"{calls:,}", "tokens": f"{most.tokens:,}"}
        ]
        if most.cost is not None:
            sentences.append(_("At its prices that is about %(cost).2f.") % {"cost": most.cost})
        if calls > judge.settings.max_calls:
            message = _("It will stop at its cap of %(cap)s calls, unless you raise `max_calls`.")
            sentences.append(message % {"cap": judge.settings.max_calls})
        yield " ".join(sentences)
