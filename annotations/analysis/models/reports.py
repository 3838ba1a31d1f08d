from django.db import models
from django.utils import timezone

from annotations.campaigns.models import Campaign
from annotations.collection.models import Judgment
from annotations.fields import JSONText


class StoredReport(models.Model):
    campaign = models.OneToOneField(
        Campaign, models.CASCADE, primary_key=True, related_name="stored_report"
    )
    fingerprint = models.CharField(max_length=100, help_text="Of what it was computed from.")
    data = JSONText()
    seconds = models.FloatField(help_text="How long that took.")
    computed_at = models.DateTimeField(default=timezone.now)


class SlowMeasurement(models.Model):
    """What a judgment measures, kept where that is slow to work out, as HTER is."""

    judgment = models.OneToOneField(Judgment, models.CASCADE, primary_key=True, related_name="+")
    method = models.CharField(max_length=100, help_text="The version and settings that gave it.")
    measurements = JSONText()


class Steering(models.Model):
    """What the allocator of an adaptive campaign last found and did."""

    class End(models.TextChoices):
        VERDICT = "verdict"
        BUDGET = "budget"
        ITEMS = "items"

    campaign = models.OneToOneField(
        Campaign, models.CASCADE, primary_key=True, related_name="steering"
    )
    fingerprint = models.CharField(max_length=120, help_text="Of what it was computed from.")
    verdict = JSONText(default=dict)
    serving = JSONText(default=list, help_text="The systems that the next items go to.")
    end = models.CharField(
        max_length=10, choices=End, default="", help_text="Why no more work will be added, if so."
    )
    concluded = models.BooleanField(default=False, help_text="Ended, with nothing left to serve.")
    stopped_at = models.CharField(
        max_length=40, default="", help_text="The time of the last judgment behind the verdict."
    )
    unasked = JSONText(
        default=dict, help_text="By system, the items where it only shares a served output."
    )
    seconds = models.FloatField(default=0, help_text="How long that took.")
    computed_at = models.DateTimeField(default=timezone.now)
