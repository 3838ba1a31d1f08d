"""What the researcher's pages and API routes both list."""

from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet, Sum
from django.http import Http404

from annotations.campaigns.models import Campaign, LogEntry, Membership
from annotations.campaigns.selectors import campaigns_of
from annotations.collection.models import Annotator


def listed_campaigns(user: User) -> QuerySet[Campaign]:
    return campaigns_of(user).annotate(
        answers=Sum("annotators__done", default=0),
        people=Count("annotators", filter=Q(annotators__done__gt=0)),
    )


def annotators_of(campaign: Campaign) -> QuerySet[Annotator]:
    """Without the raters of an earlier campaign, whose judgments were only carried over."""
    return Annotator.objects.filter(campaign=campaign, round="").order_by("pk")


def log_of(campaign: Campaign) -> QuerySet[LogEntry]:
    return LogEntry.objects.filter(campaign=campaign).select_related("user").order_by("-pk")


def series_of(user: User, group: str) -> list[Campaign]:
    """The language pairs of one study that this researcher is a member of."""
    campaigns = list(listed_campaigns(user).filter(group=group).order_by("pk"))
    if not campaigns:
        raise Http404
    return campaigns


def editable_series(user: User, campaign: Campaign) -> list[Campaign]:
    """The campaign, then the other language pairs of its study that this researcher may change."""
    others = series_of(user, campaign.group) if campaign.group else []
    editable = (one for one in others if vars(one)["role"] != Membership.Role.VIEWER)
    return [campaign, *(one for one in editable if one != campaign)]
