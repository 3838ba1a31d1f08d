from django.db import models

from annotations.campaigns.models import Campaign, new_secret
from annotations.collection.models import Annotator


class PanelAccount(models.Model):
    """What a campaign keeps out of its settings, which members and exports can read."""

    campaign = models.OneToOneField(
        Campaign, models.CASCADE, primary_key=True, related_name="panel_account"
    )
    code_secret = models.CharField(max_length=40, default=new_secret)
    key = models.CharField(max_length=500, default="", help_text="Write-only.")
    study_id = models.CharField(max_length=200, default="")


class Participant(models.Model):
    annotator = models.OneToOneField(
        Annotator, models.CASCADE, primary_key=True, related_name="participant"
    )
    outcome = models.CharField(max_length=20, default="", help_text="Of the last ending they saw.")
    bonus_paid = models.DecimalField(max_digits=12, decimal_places=2, default=0)
