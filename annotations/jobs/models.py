import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotations.fields import JSONText


class Job(models.Model):
    """Background work. This row is the truth; the broker only wakes a worker."""

    class State(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=60)
    key = models.CharField(max_length=200, help_text="At most one unfinished job has each key.")
    arguments = JSONText(default=dict)
    language = models.CharField(max_length=10, default="en")
    owner = models.ForeignKey("auth.User", models.CASCADE, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    stage = models.CharField(max_length=200, default="")
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    result = JSONText(null=True)
    error = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)
    heard_at = models.DateTimeField(
        default=timezone.now, help_text="When it was last sent, or last showed that it runs."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["key"],
                condition=models.Q(state__in=["queued", "running"]),
                name="one_unfinished_job_a_key",
            )
        ]
        indexes = [models.Index(fields=["state", "heard_at"]), models.Index(fields=["key"])]

    @property
    def finished(self) -> bool:
        return self.state in (self.State.DONE, self.State.FAILED)
