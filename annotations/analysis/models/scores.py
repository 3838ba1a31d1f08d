from django.db import models

from annotations.campaigns.models import Campaign
from annotations.fields import JSONText


class ScoreColumn(models.Model):
    """One metric's scores for a whole campaign, or the reason why it has none."""

    class Kind(models.TextChoices):
        METRIC = "metric"
        JUDGE = "judge"
        UPLOAD = "upload"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="score_columns")
    name = models.TextField()
    kind = models.CharField(max_length=10, choices=Kind)
    basis = models.CharField(max_length=40, help_text="A digest of what it was computed from.")
    higher_is_better = models.BooleanField(default=True)
    signature = models.TextField(default="")
    problem = models.TextField(default="", help_text="Why it failed or stopped, and the fix.")
    warnings = JSONText(default=list)
    count = models.PositiveIntegerField(default=0, help_text="Of the outputs that have a score.")
    systems = JSONText(default=dict, help_text="Corpus scores.")
    data = JSONText(
        default=dict,
        help_text="`scores`, and for perplexity `statistics`, by system and output id; "
        "or a judge's `answers` by criterion.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "name"], name="one_column_a_name")
        ]


class Measured(models.Model):
    """A metric's statistics for a text, or a judge's reply to a request."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="+")
    key = models.CharField(max_length=32)
    value = JSONText(help_text="In a list of one, since the value may be null.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="measured_once")]


class PendingText(models.Model):
    """A text that a metric has yet to measure. Only the job of its lane takes it."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="pending_texts")
    lane = models.PositiveSmallIntegerField()
    metric = models.TextField()
    language = models.TextField()
    key = models.CharField(max_length=32)
    output_id = models.BigIntegerField()
    system = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["campaign", "lane", "id"])]
