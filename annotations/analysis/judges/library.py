"""Named judges, which a researcher keeps from one campaign to the next."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.analysis.models import JudgeRun, KeptJudge
from annotations.campaigns.models import Campaign, Membership
from evalhub.formats.campaign_file import CampaignFile
from evalhub.metrics.scoring import digest
from evalhub.outbound.judge_settings import JudgeEntry, JudgeSettings, judge_entries
from evalhub.protocols.problems import SettingError


def with_kept_judges(
    spec: CampaignFile, user: User | None, campaign: Campaign | None
) -> CampaignFile:
    """Fill in each judge that is only named. A running campaign keeps the version that it has."""
    update: dict[str, Any] = {"judges": {}}
    running = (
        {s.settings.get("name"): s.settings for s in judge_entries(campaign.spec)}
        if campaign
        else {}
    )
    for entry in judge_entries(spec):
        settings, name = dict(entry.settings), entry.settings.get("name")
        if isinstance(name, str) and "version" not in settings and "url" not in settings:
            settings = (running.get(name) or _kept(entry, user, campaign).settings) | settings
        elif isinstance(name, str) and "version" in settings:
            settings = _kept(entry, user, campaign).settings | settings
            del settings["version"]
        if entry.key == "judge":
            update["judge"] = settings
        else:
            update["judges"][settings.pop("name")] = settings
    return spec.model_copy(update=update)


def _kept(entry: JudgeEntry, user: User | None, campaign: Campaign | None) -> KeptJudge:
    owner = user or (campaign and _first_owner(campaign))
    # Only the operator's commands come without a researcher, and they create as the first one.
    library = kept_judges(owner or User.objects.order_by("pk").first())
    name, version = entry.settings["name"], str(entry.settings.get("version", ""))
    for kept in library.filter(name=name):
        # An editor of one campaign must not change the judge of its owner's others.
        if version == str(kept.version) or not (version or kept.is_proposed):
            return kept
    message = _(
        "You keep no judge called %(name)s. Give its url and model, or name one of yours: %(kept)s."
    ) % {
        "name": f"{name}@{version}" if version else name,
        "kept": ", ".join(map(str, library[:30])) or _("none"),
    }
    raise SettingError(message, entry.key)


def kept_judges(owner: User | None) -> QuerySet[KeptJudge]:
    """By name, and the newest version first."""
    return KeptJudge.objects.filter(owner=owner).order_by("name", "-version")


def keep_judges(before: CampaignFile | None, campaign: Campaign, user: User | None) -> None:
    """Each named judge that has changed gets its version in a library."""
    old = {entry.key: entry for entry in judge_entries(before)} if before else {}
    for entry in judge_entries(campaign.spec):
        if was := old.get(entry.key):
            _move_run(campaign, was.metric, entry.metric)
        if was and was.settings == entry.settings:
            continue
        kept, author = None, user or _first_owner(campaign)
        if entry.settings.get("name"):
            kept = _version(entry, _keeper(campaign, entry, author), author)
        JudgeRun.objects.update_or_create(
            campaign=campaign, metric=entry.metric, defaults={"kept": kept}
        )


def _keeper(campaign: Campaign, entry: JudgeEntry, author: User) -> User:
    """The owner's judge stays the owner's, whoever tunes it. Any other is its author's."""
    owner = _first_owner(campaign)
    runs = JudgeRun.objects.filter(campaign=campaign, kept__name=entry.settings["name"])
    return owner if runs.filter(kept__owner=owner).exists() else author


def _move_run(campaign: Campaign, old: str, new: str) -> None:
    """A judge's scores are renamed when another joins or leaves. Its bill and its cap go along."""
    if old != new:
        JudgeRun.objects.filter(campaign=campaign, metric=new).delete()
        JudgeRun.objects.filter(campaign=campaign, metric=old).update(metric=new)


def _version(entry: JudgeEntry, owner: User, author: User) -> KeptJudge:
    settings = JudgeSettings.model_validate(entry.settings)
    # Locked, so that two campaigns cannot both take the next number.
    User.objects.filter(pk=owner.pk).select_for_update(no_key=True).first()
    versions, own = kept_judges(owner).filter(name=settings.name), digest(settings.definition())
    kept = versions.filter(digest=own).first() or KeptJudge(
        owner=owner, name=entry.settings["name"], version=versions.count() + 1, digest=own
    )
    if author == owner or not kept.pk:
        kept.settings, kept.is_proposed = entry.settings, author != owner
        kept.save()
    return kept


def _first_owner(campaign: Campaign) -> User:
    return _owners(campaign)[0]


def _owners(campaign: Campaign) -> list[User]:
    owning = campaign.memberships.filter(role=Membership.Role.OWNER).select_related("user")
    return [membership.user for membership in owning.order_by("pk")]


def lenders(campaign: Campaign) -> list[int]:
    """The campaigns whose replies and calibrations it may use: the others of its first owner.

    A further owner's stay closed, or its editors could read what that owner keeps from them.
    """
    return _owned_with(campaign, _owners(campaign)[:1])


def possible_borrowers(campaign: Campaign) -> list[int]:
    return _owned_with(campaign, _owners(campaign))


def _owned_with(campaign: Campaign, owners: list[User]) -> list[int]:
    owning = Membership.objects.filter(role=Membership.Role.OWNER, user__in=owners)
    return sorted(set(owning.exclude(campaign=campaign).values_list("campaign", flat=True)))
