from django.db import models
from django.utils import timezone

from annotations.campaigns.models import Campaign
from annotations.fields import JSONText


class KeptJudge(models.Model):
    """One version of a researcher's named judge."""

    owner = models.ForeignKey("auth.User", models.CASCADE, related_name="kept_judges")
    name = models.CharField(max_length=60)
    version = models.PositiveIntegerField()
    digest = models.CharField(max_length=32, help_text="Of the settings that decide its answers.")
    settings = JSONText()
    created_at = models.DateTimeField(default=timezone.now)
    is_proposed = models.BooleanField(
        db_default=False, help_text="A colleague made it, and its owner has yet to use it."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "name", "version"], name="one_judge_a_version")
        ]

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


class JudgeRun(models.Model):
    """What one judge has spent in one campaign, and what it has left to do."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="judge_runs")
    metric = models.TextField()
    kept = models.ForeignKey(KeptJudge, models.SET_NULL, null=True, related_name="runs")
    calls = models.PositiveIntegerField(default=0, help_text="Counted before they are sent.")
    tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0, help_text="Those of `tokens` that it wrote.")
    reused = models.PositiveIntegerField(default=0, help_text="Replies from other campaigns.")
    without_temperature = models.TextField(default="", help_text="The model that refused one.")
    basis = models.CharField(max_length=40, default="", help_text="Of the three counts below.")
    wanted = models.PositiveIntegerField(default=0, help_text="Different prompts.")
    left = models.PositiveIntegerField(default=0)
    prompt_bytes = models.PositiveIntegerField(default=0, help_text="The mean of those left.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "metric"], name="one_run_a_judge")
        ]


class JudgeCalibration(models.Model):
    """What a campaign's last report found of its judges against people, for later campaigns."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="+")
    lines = JSONText(help_text="By a digest of the judges and their task, then by criterion.")
    borrows = models.BooleanField(help_text="Whether it has a system that people have not judged.")
