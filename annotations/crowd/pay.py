"""What each participant has earned, and how much of it is still due.

All of it is derived from their work, the rates and the ledger. Exclusion has no bearing on it.
"""

from dataclasses import dataclass
from decimal import ROUND_UP, Decimal
from statistics import median
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Exists, Max, OuterRef, QuerySet, Sum
from django.utils.translation import gettext_noop

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import log
from annotations.collection.extensions import control_share
from annotations.collection.models import Annotator, Judgment, Pool
from annotations.collection.panel_ids import require_right_to_panel_ids
from annotations.crowd.config import Pay, panel_of, pay_of
from annotations.crowd.ledger import ZERO, Fact, History
from annotations.crowd.outcomes import LABELS, Status, real_answers, status_of
from annotations.quality.config import quality_of

# Beyond this, time between joining and finding no work is taken for a tab left open.
MOST_SECONDS_ON_THE_WAY = 600
_AMOUNTS = (
    "reward",
    "bonus",
    "reward_paid",
    "bonus_paid",
    "paid",
    "reward_due",
    "bonus_due",
    "due",
)


@dataclass(frozen=True)
class Payment:
    annotator: Annotator
    history: History
    status: Status
    seconds: float
    earned: Decimal
    whole_reward: Decimal
    """What approval on the panel pays. It cannot pay a part."""

    @property
    def reward_paid(self) -> Decimal:
        return self.history.paid(Fact.REWARD)

    @property
    def bonus_paid(self) -> Decimal:
        return self.history.paid(Fact.BONUS)

    @property
    def paid(self) -> Decimal:
        return self.reward_paid + self.bonus_paid

    @property
    def due(self) -> Decimal:
        return max(ZERO, self.earned - self.paid)

    @property
    def reward_due(self) -> Decimal:
        """The part of `due` that approval settles."""
        if not self.history.finished or self.reward_paid:
            return ZERO
        if self.due < self.whole_reward and self.history.paid_for_partial_work:
            return ZERO
        return min(self.due, self.whole_reward)

    @property
    def bonus_due(self) -> Decimal:
        return self.due - self.reward_due

    @property
    def is_due_the_reward(self) -> bool:
        return 0 < self.reward_due == self.whole_reward

    @property
    def can_be_marked(self) -> bool:
        """As approved, which on a panel anyone may be; or else as paid."""
        if self.annotator.external_id:
            return self.whole_reward > 0 and not self.reward_paid
        return self.due > 0

    @property
    def approval_would_overpay(self) -> bool:
        """They hold the code for completing, although approval is to pay them nothing."""
        unapproved = self.history.holds_code("completed") and not self.reward_paid
        return unapproved and self.whole_reward > 0 and not self.reward_due

    @property
    def reward(self) -> Decimal:
        """The part of `earned` that approval has paid or is to pay."""
        return min(self.earned, self.reward_paid + self.reward_due)

    @property
    def bonus(self) -> Decimal:
        return self.earned - self.reward

    @property
    def minutes(self) -> float:
        return round(self.seconds / 60, 1)

    @property
    def per_hour(self) -> Decimal | None:
        return round(self.earned * 3600 / Decimal(self.seconds), 2) if self.seconds >= 1 else None

    @property
    def status_label(self) -> str:
        return str(LABELS[self.status])


class _Work(NamedTuple):
    tasks: int
    hours: Decimal
    hours_on_the_way: Decimal
    finished: bool


def minimum_per_hour(campaign: Campaign) -> Decimal | None:
    pay, panel = pay_of(campaign), panel_of(campaign)
    if pay.minimum_per_hour is None and panel:
        return panel.service.minimum_per_hour.get(pay.currency)
    return pay.minimum_per_hour


def payments(campaign: Campaign) -> list[Payment]:
    """One for everyone who came, however little they did."""
    return _payments(campaign, campaign.annotators.all())


def payment_of(annotator: Annotator) -> Payment | None:
    campaign = annotator.campaign
    return next(iter(_payments(campaign, campaign.annotators.filter(pk=annotator.pk))), None)


def _payments(campaign: Campaign, people: QuerySet[Annotator]) -> list[Payment]:
    judgments = Judgment.objects.filter(task__annotator__in=people)
    last_answer = dict(judgments.values_list("task__annotator").annotate(Max("time")))
    whole_part = campaign.spec.max_tasks or Pool.objects.get(campaign=campaign).units
    reward = cents(pay_of(campaign).reward)
    listed = people.filter(round="").annotate(has_worked=Exists(real_answers(OuterRef("pk"))))
    found = []
    for annotator in listed.select_related("entry").prefetch_related("ledger").order_by("pk"):
        history = History.of(annotator)
        if not (annotator.done or annotator.external_id or history.entries):
            continue
        # Active time is the browser's word, so it cannot exceed the time that really passed.
        present = last_answer.get(annotator.pk, annotator.created_at) - annotator.created_at
        seconds = max(0.0, min(annotator.seconds, present.total_seconds()))
        on_the_way = _seconds_on_the_way(annotator, history)
        status = status_of(annotator, history, annotator.has_worked)
        work = _Work(annotator.done, _hours(seconds), _hours(on_the_way), history.finished)
        earned = cents(_earned(campaign, work, whole_part))
        found.append(Payment(annotator, history, status, seconds + on_the_way, earned, reward))
    return found


def _seconds_on_the_way(annotator: Annotator, history: History) -> float:
    """What someone from a panel spent outside tasks before they heard that there was no work."""
    told = history.first(Fact.NO_WORK)
    if told is None or not annotator.campaign.spec.panel:
        return 0.0
    practice = Judgment.objects.filter(task__annotator=annotator, time__lte=told.time)
    on_tasks = sum(practice.values_list("seconds", flat=True)) if told.tasks else 0.0
    seconds = (told.time - annotator.created_at).total_seconds() - on_tasks
    return max(0.0, min(seconds, MOST_SECONDS_ON_THE_WAY))


def _hours(seconds: float) -> Decimal:
    return Decimal(str(round(seconds, 3))) / 3600


def _earned(campaign: Campaign, work: _Work, whole_part: int) -> Decimal:
    pay, minimum = pay_of(campaign), minimum_per_hour(campaign) or ZERO
    if not (pay.per_task or pay.per_hour):
        # Partial work gets its share of the reward, or the minimum for its time.
        share = pay.reward * work.tasks / max(1, whole_part)
        by_time = minimum * (work.hours + work.hours_on_the_way)
        return pay.reward if work.finished else min(pay.reward, max(share, by_time))
    by_rates = pay.per_task * work.tasks + pay.per_hour * work.hours
    by_rates += (pay.per_hour or minimum) * work.hours_on_the_way
    return max(pay.reward, by_rates) if work.finished else by_rates


def cents(amount: Decimal) -> Decimal:
    # Division leaves digits far behind the point that must not round up to a cent.
    return round(Decimal(amount), 8).quantize(ZERO, ROUND_UP)


@dataclass(frozen=True)
class Costs:
    currency: str
    paid: Decimal
    due: Decimal
    """Like `paid`, without the panel's fee."""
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
    completed = [one for one in sheet if one.status == Status.COMPLETED and one.annotator.done]
    typical = completed or [one for one in sheet if one.annotator.done]
    rates = [one.per_hour for one in typical if one.per_hour is not None]
    price = _price_of_a_task(pay, typical, campaign.spec.max_tasks)
    to_finish = None if price is None else cents(price * _tasks_left(campaign) * (1 + pay.fee))
    paid, due = sum((one.paid for one in sheet), ZERO), sum((one.due for one in sheet), ZERO)
    return Costs(
        pay.currency,
        paid,
        due,
        cents((paid + due) * (1 + pay.fee)),
        to_finish,
        round(median(rates), 2) if rates and campaign.spec.pay else None,
        minimum_per_hour(campaign),
    )


def _price_of_a_task(pay: Pay, sheet: list[Payment], cap: int | None) -> Decimal | None:
    earned = sum((one.earned for one in sheet), ZERO)
    if earned and (done := sum(one.annotator.done for one in sheet)):
        return earned / done
    return max(pay.per_task, pay.reward / cap if cap else ZERO) or None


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
    if panel_ids:
        require_right_to_panel_ids(campaign, user)
    background = [question.name for question in quality_of(campaign).background]
    columns = ["rater", "panel_id"] if panel_ids else ["rater"]
    columns += ["status", "excluded", "tasks", "active_minutes"]
    columns += ["reward", "bonus", "total", "bonus_paid", "currency", "per_hour", "consented_at"]
    columns += ["reward_paid", "paid", "due", "reward_due", "bonus_due"]
    columns += [f"background:{name}" for name in background]
    rows = []
    for one in payments(campaign):
        annotator, entry = one.annotator, getattr(one.annotator, "entry", None)
        answers = (entry and entry.background) or {}
        row = {
            "rater": annotator.name,
            "panel_id": annotator.external_id,
            "status": one.status.value,
            "excluded": annotator.excluded,
            "tasks": annotator.done,
            "active_minutes": one.minutes,
            **{name: float(getattr(one, name)) for name in _AMOUNTS},
            "total": float(one.earned),
            "currency": pay_of(campaign).currency,
            "per_hour": None if one.per_hour is None else float(one.per_hour),
            "consented_at": entry.consented_at.isoformat()
            if entry and entry.consented_at
            else None,
            **{f"background:{name}": answers.get(name) for name in background},
        }
        rows.append({column: row[column] for column in columns})
    log(campaign, user, gettext_noop("Exported the payment sheet"), "panel_id" if panel_ids else "")
    return columns, rows
