"""Who may learn participants' ids at their panel, in whatever file or list."""

from collections.abc import Callable

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign, Membership
from annotations.collection.models import Annotator


def may_see_panel_ids(campaign: Campaign, user: User) -> bool:
    return campaign.memberships.filter(user=user, role=Membership.Role.OWNER).exists()


def may_see_link(campaign: Campaign, user: User) -> Callable[[Annotator], bool]:
    """Whose personal link an editor gets. A participant's own pages show their panel id."""
    sees_ids = may_see_panel_ids(campaign, user)
    return lambda annotator: sees_ids or not annotator.external_id


def require_right_to_panel_ids(campaign: Campaign, user: User) -> None:
    if not may_see_panel_ids(campaign, user):
        raise PermissionDenied(_("Only a campaign's owners may see participants' panel ids."))
