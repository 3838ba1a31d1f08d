"""A study's submissions on Prolific, and their approval."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.conf import settings
from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import log
from annotations.crowd.accounts import account_of, has_key
from annotations.crowd.outcomes import Status
from annotations.crowd.pay import Payment, payments
from annotations.crowd.payouts import mark_approved
from annotations.prolific.client import APPROVED, AWAITING_REVIEW, Approval, Submission
from annotations.prolific.services import calling, prolific_codes
from evalhub.errors import InputError


@dataclass(frozen=True)
class Review:
    """A submission on Prolific, beside what its participant did here."""

    id: str
    status: str
    code: str
    awaiting: bool
    suggested: bool
    """It awaits review, with the code for completing, and the whole reward is due."""
    payment: Payment | None
    """None for someone who never arrived here."""

    @property
    def rater(self) -> str | None:
        return self.payment.annotator.name if self.payment else None

    @property
    def tasks(self) -> int:
        return self.payment.annotator.done if self.payment else 0


def _study_id(campaign: Campaign) -> str:
    if not (study_id := account_of(campaign).study_id):
        raise InputError(_("Create the study on Prolific first, or enter the id of one."))
    return study_id


def reviews(campaign: Campaign) -> list[Review]:
    """Fetch the submissions. Approvals that were given on Prolific's own pages are recorded."""
    completion_code = prolific_codes(campaign)["completed"]
    submissions, _reward = _fetch(campaign)
    by_id = {one.annotator.external_id: one for one in payments(campaign)}
    found = []
    for submission in submissions:
        payment, awaiting = by_id.get(submission.participant), submission.status == AWAITING_REVIEW
        suggested = (
            awaiting
            and submission.code == completion_code
            and payment is not None
            and payment.status == Status.COMPLETED
            and payment.reward_due == payment.whole_reward
        )
        shown = (submission.id, submission.status, submission.code)
        found.append(Review(*shown, awaiting, suggested, payment))
    return found


def record_approvals(campaign: Campaign) -> None:
    """Those given on Prolific's own pages, if there is a study and a key to ask with."""
    account = account_of(campaign)
    if not (account.study_id and settings.EVALHUB_PROLIFIC_API and has_key(account)):
        return
    try:
        _fetch(campaign)
    except InputError as error:
        message = _(
            "%(problem)s The list waits for Prolific's approvals, so that nobody is paid twice. "
            "Try again, or remove the Prolific key and mark approvals on the Pay page."
        )
        raise InputError(message % {"problem": error}) from None


def approve(campaign: Campaign, submission_ids: Sequence[str], user: User) -> Approval:
    submissions, reward = _fetch(campaign)
    with calling(campaign) as client:
        approval = client.approve(_study_id(campaign), submission_ids)
    _record(campaign, (one for one in submissions if one.id in approval.accepted), reward, user)
    detail = f"{len(approval.accepted)} / {len(submission_ids)}"
    log(campaign, user, gettext_noop("Approved submissions on Prolific"), detail)
    return approval


def _fetch(campaign: Campaign) -> tuple[list[Submission], Decimal | None]:
    """With what an approval pays there, which need not be the campaign's present reward."""
    with calling(campaign) as client:
        submissions = list(client.submissions(_study_id(campaign)))
        reward = client.reward(_study_id(campaign))
    _record(campaign, (one for one in submissions if one.status == APPROVED), reward, None)
    return submissions, reward


def _record(
    campaign: Campaign, approved: Iterable[Submission], reward: Decimal | None, user: User | None
) -> None:
    people = campaign.annotators.filter(external_id__in=[one.participant for one in approved])
    mark_approved(campaign, list(people.values_list("name", flat=True)), user, reward)
