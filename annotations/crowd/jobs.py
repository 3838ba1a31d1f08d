"""The crowd's background work."""

from annotations.crowd.outcomes import finish_waits_in_closed_campaigns
from annotations.crowd.privacy import forget_paid_ids
from annotations.jobs.registry import periodic

periodic(every_seconds=10)(forget_paid_ids)
periodic(every_seconds=10)(finish_waits_in_closed_campaigns)
