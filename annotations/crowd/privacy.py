"""Erasing who a participant is, while keeping what they judged and what they are owed."""

import json
import secrets
from typing import Any

import regex
from django.contrib.auth.models import User
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.analysis.models import StoredReport
from annotations.campaigns.models import Campaign, Edits, Membership, new_secret
from annotations.campaigns.services import log, mark_changed
from annotations.collection import slots
from annotations.collection.annotators import stop
from annotations.collection.extensions import Refused
from annotations.collection.models import Annotator, Exclusion, Flag
from annotations.crowd.accounts import account_of
from annotations.crowd.models import Erasure
from annotations.crowd.pay import payment_of
from annotations.database import writing
from annotations.jobs.models import Job
from annotations.jobs.services import UNFINISHED
from annotations.quality.models import Entry

# The log's lines whose detail is a rater's name, alone or before a colon.
_ABOUT_A_RATER = (
    "Excluded a rater",
    "Reinstated a rater",
    "Undid the record of a payment",
    "Erased a participant's identity",
)
# In scripts without spaces, a letter beside a name does not make it another word.
_PART_OF_A_WORD = r"[[\w\-]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]]"
_LONGEST_NAME = 200


def erase_identity(annotator: Annotator, user: User) -> str:
    """Erase them here and wherever their judgments were reused. Returns their new name.

    A panel id stays for as long as money is due, since nobody could be paid without it.
    """
    name = f"erased-{secrets.token_hex(4)}"
    with writing():
        annotator.refresh_from_db()
        for row in _same_person(annotator, user):
            _erase(row, f"{row.round}/{name}" if row.round else name, user)
    return f"{annotator.round}/{name}" if annotator.round else name


def forget_paid_ids() -> None:
    kept = Annotator.objects.filter(erasure__isnull=False).exclude(external_id="")
    for annotator in kept.select_related("campaign"):
        _forget_id_unless_owed(annotator)


def refuse_erased(campaign: Campaign, external_id: str) -> None:
    """Raise `Refused` for a panel id that took part in this campaign and was erased."""
    erased = Erasure.objects.filter(annotator__campaign=campaign)
    if erased.exists() and erased.filter(id_digest=_digest(campaign, external_id)).exists():
        raise Refused(_("You have taken part in this study already."))


def _same_person(annotator: Annotator, user: User) -> list[Annotator]:
    """Their first row and its copies; from a copy on, if the user may not edit the first."""
    if not annotator.round:
        return [annotator, *_copies(annotator.campaign.slug, annotator.name)]
    earlier = Campaign.objects.filter(slug=annotator.round).first()
    copies = _copies(annotator.round, annotator.name.removeprefix(f"{annotator.round}/"))
    if earlier and earlier.memberships.filter(user=user).exclude(role=Membership.Role.VIEWER):
        people = earlier.annotators.filter(round="")
        first = [one for one in people if _copy_name(earlier.slug, one.name) == annotator.name]
        return [*first, *copies]
    reached = [annotator]
    for copy in copies:
        if copy.campaign.spec.reuse in [one.campaign.slug for one in reached]:
            reached.append(copy)
    return reached


def _copies(slug: str, name: str) -> list[Annotator]:
    """Oldest first. A copy of a copy keeps its name and its round."""
    copies = Annotator.objects.filter(round=slug, name=_copy_name(slug, name))
    return list(copies.select_related("campaign").order_by("pk"))


def _copy_name(slug: str, name: str) -> str:
    return f"{slug}/{name}"[:_LONGEST_NAME]


def _erase(annotator: Annotator, name: str, user: User) -> None:
    campaign = annotator.campaign
    stop(annotator, annotator.stopped or "erased")
    slots.lock_pool(campaign)
    campaign.refresh_from_db()
    Annotator.objects.filter(pk=annotator.pk).update(name=name, token=new_secret())
    Entry.objects.filter(annotator=annotator).update(background={})
    Flag.objects.filter(task__annotator=annotator).update(comment="")
    annotator.devices.all().delete()
    _rename_in_reasons_and_log(annotator, name)
    _rename_in_settings(campaign, annotator.name, name)
    _forget_results(campaign, annotator.name)
    if annotator.external_id:
        digest = _digest(campaign, annotator.external_id)
        Erasure.objects.get_or_create(annotator=annotator, defaults={"id_digest": digest})
        _forget_id_unless_owed(annotator)
    log(campaign, user, gettext_noop("Erased a participant's identity"), name)
    mark_changed(campaign)


def _forget_id_unless_owed(annotator: Annotator) -> None:
    payment = payment_of(annotator)
    if not (payment and payment.due):
        Annotator.objects.filter(pk=annotator.pk).update(external_id="")


def _rename_in_reasons_and_log(annotator: Annotator, name: str) -> None:
    """In what is said of other raters only the panel id goes: a name may be an ordinary word."""
    campaign, old_name = annotator.campaign, annotator.name
    own_name = old_name.removeprefix(f"{annotator.round}/")

    def reworded(reason: str, is_theirs: bool) -> str:
        for known_as in [annotator.external_id, *([old_name, own_name] if is_theirs else [])]:
            reason = _without(known_as, reason, name)
        return reason

    for exclusion in Exclusion.objects.filter(annotator__campaign=campaign):
        exclusion.reason = reworded(exclusion.reason, exclusion.annotator_id == annotator.pk)
        exclusion.save(update_fields=["reason"])
    for entry in campaign.log.filter(action__in=_ABOUT_A_RATER):
        if entry.detail == old_name:
            entry.detail = name
        elif entry.detail.startswith(f"{old_name}: "):
            entry.detail = f"{name}: {reworded(entry.detail[len(old_name) + 2 :], True)}"
        else:
            other, colon, reason = entry.detail.partition(": ")
            entry.detail = other + colon + reworded(reason, False)
        entry.save(update_fields=["detail"])


def _without(known_as: str, text: str, name: str) -> str:
    """A letter or a small number in a sentence is taken for what it usually is."""
    if len(known_as) < (5 if known_as.isdecimal() else 2):
        return text
    mention = f"(?V1i)(?<!{_PART_OF_A_WORD}){regex.escape(known_as)}(?!{_PART_OF_A_WORD})"
    return regex.sub(mention, name, text)


def _rename_in_settings(campaign: Campaign, old_name: str, name: str) -> None:
    """The reservation stays, so that nobody else is given items that were meant for an expert."""

    def renamed(settings: dict[str, Any]) -> dict[str, Any]:
        named = settings["annotators"].items()
        return settings | {"annotators": {name if k == old_name else k: v for k, v in named}}

    edits = Edits.objects.filter(campaign=campaign).first()
    if edits and old_name in ((edits.settings or {}).get("annotators") or {}):
        edits.settings = renamed(edits.settings)
        edits.save(update_fields=["settings"])
    if old_name in campaign.spec.annotators:
        warnings = campaign.warnings
        if campaign.spec.annotators[old_name]:
            warnings = [_without(old_name, warning, name) for warning in warnings]
        mark_changed(campaign, settings=renamed(campaign.settings), warnings=warnings)


def _forget_results(campaign: Campaign, old_name: str) -> None:
    """The stored report, which is made again, and the finished jobs that hold the name."""
    StoredReport.objects.filter(campaign=campaign).delete()
    quoted = json.dumps(old_name, ensure_ascii=False)
    for job in Job.objects.exclude(state__in=UNFINISHED):
        made = job.result.get("campaigns", []) if isinstance(job.result, dict) else []
        about = [job.arguments.get("campaign"), job.arguments.get("campaign_id"), *made]
        held = json.dumps([job.arguments, job.result], ensure_ascii=False)
        if (campaign.pk in about or campaign.slug in about) and quoted in held:
            job.delete()


def _digest(campaign: Campaign, external_id: str) -> str:
    secret = account_of(campaign).code_secret
    return salted_hmac("erased", external_id, secret=secret, algorithm="sha256").hexdigest()
