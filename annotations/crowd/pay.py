"""What each participant is owed. Whether their judgments count has no bearing on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal
from statistics import median
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Max, Sum
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import log
from annotations.collection.extensions import control_share
from annotations.collection.models import Annotator, Judgment, Pool
from annotations.crowd.config import Pay, panel_of, pay_of
from annotations.crowd.models import Participant
from annotations.crowd.panels import LEFT_EARLY, outcome_of
from annotations.database import writing
from annotations.quality.config import quality_of
from evalhub.errors import InputError

STATUSES = {
    "unfinished": gettext_lazy("Not finished"),
    "completed": gettext_lazy("Completed"),
    LEFT_EARLY: gettext_lazy("Finished early"),
    "screened_out": gettext_lazy("Screened out"),
    "failed_attention": gettext_lazy("Missed attention checks"),
    "no_consent": gettext_lazy("Did not consent"),
}
BONUSES_AT_ONCE = 200
_PROLIFIC_MINIMUM = {"GBP": Decimal(6), "USD": Decimal(8)}
_ZERO = Decimal("0.00")


@dataclass(frozen=True)
class Payment:
    annotator: Annotator
    status: str
    seconds: float
    reward: Decimal
    """Paid by approving them on the panel."""
    bonus: Decimal
    """All that they are owed beyond the reward."""
    bonus_paid: Decimal

    @property
    def total(self) -> Decimal:
        return self.reward + self.bonus

    @property
    def minutes(self) -> float:
        return round(self.seconds / 60, 1)

    @property
    def per_hour(self) -> Decimal | None:
        return round(self.total * 3600 / Decimal(self.seconds), 2) if self.seconds >= 1 else None

    @property
    def bonus_due(self) -> Decimal:
        return max(_ZERO, self.bonus - self.bonus_paid)

    @property
    def status_label(self) -> str:
        return str(STATUSES[self.status])


def minimum_per_hour(campaign: Campaign) -> Decimal | None:
    pay, panel = pay_of(campaign), panel_of(campaign)
    if pay.minimum_per_hour is None and panel and panel.provider == "prolific":
        return _PROLIFIC_MINIMUM.get(pay.currency)
    return pay.minimum_per_hour


def payments(campaign: Campaign) -> list[Payment]:
    """One for everyone who came, however little they did."""
    judgments = Judgment.objects.filter(task__annotator__campaign=campaign)
    last_answer = dict(judgments.values_list("task__annotator").annotate(Max("time")))
    people = campaign.annotators.filter(round="").select_related("participant", "entry")
    found = []
    for annotator in people.order_by("pk"):
        participant = getattr(annotator, "participant", None) or Participant()
        if not (annotator.done or annotator.external_id or participant.outcome):
            continue
        # Active time is the browser's word, so it cannot exceed the time that really passed.
        present = last_answer.get(annotator.pk, annotator.created_at) - annotator.created_at
        seconds = max(0.0, min(annotator.seconds, present.total_seconds()))
        status = _status(campaign, annotator, participant)
        reward, bonus = _owed(campaign, status, annotator.done, seconds)
        found.append(
            Payment(annotator, status, seconds, reward, bonus, _cents(participant.bonus_paid))
        )
    return found


def _status(campaign: Campaign, annotator: Annotator, participant: Participant) -> str:
    if annotator.stopped == LEFT_EARLY:
        return LEFT_EARLY
    outcome = outcome_of(annotator)
    # Only a campaign with pay or a panel records that someone has reached the end.
    ended = participant.outcome or not (campaign.spec.pay or campaign.spec.panel or annotator.held)
    return outcome if outcome != "completed" or ended else "unfinished"


def _owed(campaign: Campaign, status: str, tasks: int, seconds: float) -> tuple[Decimal, Decimal]:
    pay, hours = pay_of(campaign), Decimal(str(round(seconds, 3))) / 3600
    earned = pay.per_task * tasks + pay.per_hour * hours
    if status in ("completed", LEFT_EARLY):
        return _cents(pay.reward), _cents(max(_ZERO, earned - pay.reward))
    if pay.per_task or pay.per_hour:
        return _ZERO, _cents(earned)
    # With only a reward to go by, partial work gets its share of that, or the minimum for its time.
    share = pay.reward * tasks / campaign.spec.max_tasks if campaign.spec.max_tasks else _ZERO
    by_time = (minimum_per_hour(campaign) or _ZERO) * hours
    return _ZERO, _cents(min(pay.reward, max(share, by_time)))


def _cents(amount: Decimal) -> Decimal:
    # Division leaves digits far behind the point that must not round up to a cent.
    return round(Decimal(amount), 8).quantize(_ZERO, ROUND_UP)


@dataclass(frozen=True)
class Costs:
    currency: str
    so_far: Decimal
    to_finish: Decimal | None
    """None until there is a price for a task to go by."""
    median_per_hour: Decimal | None
    minimum_per_hour: Decimal | None

    @property
    def too_low(self) -> bool:
        rate, least = self.median_per_hour, self.minimum_per_hour
        return rate is not None and least is not None and rate < least


def costs(campaign: Campaign, sheet: list[Payment]) -> Costs:
    """With the panel's fee. The hourly rate is the median of those who completed."""
    pay = pay_of(campaign)
    completed = [one for one in sheet if one.status == "completed" and one.annotator.done]
    rates = [one.per_hour for one in completed or sheet if one.per_hour is not None]
    price = _price_of_a_task(pay, completed or sheet, campaign.spec.max_tasks)
    to_finish = None if price is None else _cents(price * _tasks_left(campaign) * (1 + pay.fee))
    return Costs(
        pay.currency,
        _cents(sum((one.total for one in sheet), _ZERO) * (1 + pay.fee)),
        to_finish,
        round(median(rates), 2) if rates and campaign.spec.pay else None,
        minimum_per_hour(campaign),
    )


def _price_of_a_task(pay: Pay, sheet: list[Payment], cap: int | None) -> Decimal | None:
    paid = sum((one.total for one in sheet), _ZERO)
    if paid and (done := sum(one.annotator.done for one in sheet)):
        return paid / done
    return max(pay.per_task, pay.reward / cap if cap else _ZERO) or None


def _tasks_left(campaign: Campaign) -> int:
    holders = campaign.annotators.filter(lease_until__isnull=False)
    held = holders.aggregate(tasks=Sum("held"))["tasks"] or 0
    left = Pool.objects.get(campaign=campaign).open_slots / (1 - control_share(campaign))
    quality, cap = quality_of(campaign), campaign.spec.max_tasks
    if cap:
        left *= cap / (cap - len(quality.tutorial) - len(quality.qualification))
    return round(left) + held


def export_sheet(
    campaign: Campaign, user: User, *, panel_ids: bool
) -> tuple[list[str], list[dict[str, Any]]]:
    """The payment sheet's columns and rows. Panel ids are in it only if asked for."""
    background = [question.name for question in quality_of(campaign).background]
    columns = ["rater", *["panel_id"] * panel_ids, "status", "excluded", "tasks", "active_minutes"]
    columns += ["reward", "bonus", "total", "bonus_paid", "currency", "per_hour", "consented_at"]
    columns += [f"background:{name}" for name in background]
    rows = []
    for one in payments(campaign):
        annotator, entry = one.annotator, getattr(one.annotator, "entry", None)
        answers = (entry and entry.background) or {}
        row = {
            "rater": annotator.name,
            "panel_id": annotator.external_id,
            "status": one.status,
            "excluded": annotator.excluded,
            "tasks": annotator.done,
            "active_minutes": one.minutes,
            **{
                name: float(getattr(one, name))
                for name in ("reward", "bonus", "total", "bonus_paid")
            },
            "currency": pay_of(campaign).currency,
            "per_hour": None if one.per_hour is None else float(one.per_hour),
            "consented_at": entry.consented_at.isoformat()
            if entry and entry.consented_at
            else None,
            **{f"background:{name}": answers.get(name) for name in background},
        }
        rows.append({column: row[column] for column in columns})
    log(campaign, user, gettext_noop("Exported the payment sheet"), "panel_id" * panel_ids)
    return columns, rows


def bonuses_due(campaign: Campaign) -> list[Payment]:
    """As many as Prolific's form takes at once. Someone still at work is left for later."""
    due = [
        one
        for one in payments(campaign)
        if one.bonus_due and one.annotator.external_id and one.annotator.lease_until is None
    ]
    return due[:BONUSES_AT_ONCE]


def bonus_list(due: list[Payment]) -> str:
    return "".join(f"{one.annotator.external_id},{one.bonus_due}\n" for one in due)


def mark_bonuses_paid(campaign: Campaign, totals: Mapping[str, Decimal], user: User) -> None:
    """Record each named rater's bonus in all, so that marking one list twice does no harm."""
    annotators = list(campaign.annotators.filter(name__in=totals))
    if len(annotators) < len(totals):
        raise InputError(_("The list has changed. Open it again."))
    with writing():
        for annotator in annotators:
            paid = {"bonus_paid": totals[annotator.name]}
            Participant.objects.update_or_create(annotator=annotator, defaults=paid)
        log(campaign, user, gettext_noop("Marked bonuses as paid"), str(len(annotators)))
