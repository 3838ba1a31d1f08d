"""Recording the money that a researcher has paid. Every such change goes through here."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import log
from annotations.collection.models import Annotator
from annotations.collection.panel_ids import require_right_to_panel_ids
from annotations.crowd import ledger
from annotations.crowd.config import pay_of
from annotations.crowd.ledger import MONEY, ZERO, Fact, History
from annotations.crowd.models import LedgerEntry
from annotations.crowd.pay import Payment, cents, payment_of, payments
from annotations.crowd.providers import providers
from annotations.database import writing
from evalhub.errors import InputError

BONUSES_AT_ONCE = 200


@dataclass(frozen=True)
class BonusList:
    due: list[Payment]

    @property
    def lines(self) -> str:
        return "".join(f"{one.annotator.external_id},{one.bonus_due}\n" for one in self.due)

    @property
    def total(self) -> Decimal:
        return sum((one.bonus_due for one in self.due), ZERO)

    @property
    def totals(self) -> dict[str, Decimal]:
        """Each rater's bonuses in all, once this list is paid."""
        return {one.annotator.name: one.bonus_paid + one.bonus_due for one in self.due}


def bonus_list(campaign: Campaign, user: User) -> BonusList:
    """As many as a panel's form takes at once. Someone still at work is left for later."""
    require_right_to_panel_ids(campaign, user)
    due = [
        one
        for one in payments(campaign)
        if one.bonus_due and one.annotator.external_id and one.annotator.lease_until is None
    ]
    return BonusList(due[:BONUSES_AT_ONCE])


def bonuses_after_approvals(campaign: Campaign, user: User) -> BonusList:
    """The bonus list, without anyone whom an approval on a panel's own pages has paid."""
    if not (bonuses := bonus_list(campaign, user)).due:
        return bonuses
    # Not only the present one: the campaign may have changed its panel.
    for provider in providers().values():
        provider.record_approvals(campaign)
    return bonus_list(campaign, user)


@contextmanager
def _paying(campaign: Campaign, names: Collection[str]) -> Iterator[list[Annotator]]:
    """These people, locked, so that what they were paid is read and added to in one step."""
    with writing():
        named = campaign.annotators.filter(name__in=names, round="").order_by("pk")
        people = list(named.select_for_update(no_key=True))
        if unknown := set(names) - {annotator.name for annotator in people}:
            raise InputError(
                _("There is no rater %(name)s, so nothing was recorded. Open the list again.")
                % {"name": min(unknown)}
            )
        yield people


def mark_bonuses_paid(campaign: Campaign, totals: Mapping[str, Decimal], user: User) -> Decimal:
    """Raise each named rater's bonuses to this total, and return what that added.

    So a list that is marked twice, or after a later one, adds nothing.
    """
    with _paying(campaign, totals) as people:
        amounts = {one: totals[one.name] - History.of(one).paid(Fact.BONUS) for one in people}
        return _record(campaign, Fact.BONUS, amounts, user)


def mark_approved(
    campaign: Campaign, names: Collection[str], user: User | None, reward: Decimal | None = None
) -> Decimal:
    """Approval on a panel pays the whole reward, once, whatever the person had earned.

    `reward` is the panel's own figure, where that is known.
    """
    reward = cents(pay_of(campaign).reward if reward is None else reward)
    with _paying(campaign, names) as people:
        unpaid = [one for one in people if not History.of(one).paid(Fact.REWARD)]
        return _record(campaign, Fact.REWARD, dict.fromkeys(unpaid, reward), user)


def mark_paid(campaign: Campaign, totals: Mapping[str, Decimal], user: User) -> Decimal:
    """People from a panel were approved there. Anyone else has now been paid this total in all."""
    rewards, bonuses = {}, {}
    with _paying(campaign, totals) as people:
        for one in filter(None, (payment_of(one) for one in people if not one.external_id)):
            amount = totals[one.annotator.name] - one.paid
            rewards[one.annotator] = min(amount, one.reward_due)
            bonuses[one.annotator] = amount - one.reward_due
        added = mark_approved(campaign, [one.name for one in people if one.external_id], user)
        added += _record(campaign, Fact.REWARD, rewards, user)
        return added + _record(campaign, Fact.BONUS, bonuses, user)


def add_payment(campaign: Campaign, name: str, amount: Decimal, user: User) -> None:
    """For money that no list asked for."""
    with _paying(campaign, [name]) as people:
        _record(campaign, Fact.BONUS, dict.fromkeys(people, amount), user)


def _record(
    campaign: Campaign, fact: Fact, amounts: Mapping[Annotator, Decimal], user: User | None
) -> Decimal:
    paid = {annotator: amount for annotator, amount in amounts.items() if amount > 0}
    for annotator, amount in paid.items():
        is_partial = fact == Fact.BONUS and _pays_partial_work(annotator, amount)
        outcome = "partial" if is_partial else ""
        ledger.add(annotator, fact, amount=amount, outcome=outcome, user=user)
    if paid:
        actions = {
            Fact.BONUS: gettext_noop("Marked bonuses as paid"),
            Fact.REWARD: gettext_noop("Marked rewards as paid"),
        }
        log(campaign, user, actions[fact], str(len(paid)))
    return sum(paid.values(), ZERO)


def _pays_partial_work(annotator: Annotator, bonus: Decimal) -> bool:
    """Also if they finished after the list was made: it then pays a part of the reward."""
    payment = payment_of(annotator)
    return payment is None or not payment.history.finished or bonus > payment.bonus_due


def recorded_payments(campaign: Campaign) -> QuerySet[LedgerEntry]:
    """The latest first."""
    entries = LedgerEntry.objects.filter(annotator__campaign=campaign, fact__in=MONEY)
    return entries.select_related("annotator", "user", "undone_by").order_by("-pk")


def undo_payment(campaign: Campaign, entry_id: int, user: User) -> None:
    """For one that was recorded but never made. An opposite entry is added, once."""
    entry = recorded_payments(campaign).filter(pk=entry_id, undoes=None).first()
    if entry is None:
        raise InputError(_("This campaign has no such payment."))
    with _paying(campaign, [entry.annotator.name]) as (annotator,):
        if not LedgerEntry.objects.filter(undoes=entry).exists():
            opposite = {"amount": -entry.amount, "outcome": entry.outcome, "undoes": entry}
            ledger.add(annotator, Fact(entry.fact), user=user, **opposite)
            log(campaign, user, gettext_noop("Undid the record of a payment"), annotator.name)
