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
