import secrets
from functools import cached_property
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotations.fields import JSONText
from evalhub.formats.campaign_file import CampaignFile
from evalhub.protocols import Protocol


def new_secret() -> str:
    return secrets.token_urlsafe(18)


def derived_columns(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings that campaigns are searched by, as columns."""
    return {"is_adaptive": bool(settings.get("goal"))}


class Campaign(models.Model):
    class State(models.TextChoices):
        IMPORTING = "importing", _("Importing")
        DRAFT = "draft", _("Draft")
        OPEN = "open", _("Open")
        PAUSED = "paused", _("Paused")
        CLOSING = "closing", _("Closing")
        CLOSED = "closed", _("Closed")

    slug = models.SlugField(max_length=80, unique=True)
    title = models.CharField(max_length=300)
    state = models.CharField(max_length=10, choices=State, default=State.IMPORTING)
    group = models.CharField(
        max_length=40, default="", help_text="Shared by the language pairs of one study."
    )
    settings = JSONText(help_text="The campaign file.")
    is_adaptive = models.BooleanField(
        db_default=False, help_text="Whether the settings name a goal. Stored with them."
    )
    protocol_settings = JSONText(
        help_text="The protocol as it was at launch, whatever becomes of its preset."
    )
    systems = JSONText(default=list)
    tags = JSONText(default=list, help_text="The names that its items and outputs use.")
    warnings = JSONText(default=list, help_text="What the import had to say.")
    lines = models.PositiveIntegerField(
        null=True, help_text="Of a file with a line for each item, those outside a sample too."
    )
    unfinished_change = JSONText(null=True, help_text="A change that is being written, or was.")
    instructions_version = models.PositiveIntegerField(default=1)
    simulated = models.BooleanField(default=False)
    join_code = models.CharField(max_length=40, unique=True, default=new_secret)
    version = models.CharField(
        max_length=40, default=new_secret, help_text="Changes with anything that is cached."
    )
    texts_version = models.CharField(
        max_length=40, default=new_secret, help_text="Changes with the items and outputs."
    )
    created_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title

    def save(self, **options: Any) -> None:
        vars(self).update(derived_columns(self.settings))
        super().save(**options)

    @cached_property
    def spec(self) -> CampaignFile:
        return CampaignFile.model_validate(self.settings)

    @cached_property
    def protocol(self) -> Protocol:
        return Protocol.model_validate(self.protocol_settings)

    def forget_parsed(self) -> None:
        for parsed in ("spec", "protocol"):
            vars(self).pop(parsed, None)

    def refresh_from_db(self, *args: Any, **kwargs: Any) -> None:
        super().refresh_from_db(*args, **kwargs)
        self.forget_parsed()


class Edits(models.Model):
    """What was set in the browser or through the API, and so may differ from the campaign file."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="+")
    settings = JSONText(
        null=True,
        default=dict,
        help_text="What the file said of each edited key. Null: any of them may have been edited.",
    )
    systems = JSONText(default=list, help_text="Added or replaced.")
    withdrawn = JSONText(default=list, help_text="Systems.")
    items = JSONText(default=list, help_text="The keys of those added.")


class Wording(models.Model):
    """A version of the instructions and questions that has been replaced."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="wordings")
    version = models.PositiveIntegerField()
    protocol_settings = JSONText()
    time = models.DateTimeField(default=timezone.now, help_text="When it was replaced.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "version"], name="one_wording_a_version")
        ]


class Membership(models.Model):
    class Role(models.TextChoices):
        OWNER = "owner", _("Owner")
        EDITOR = "editor", _("Editor")
        VIEWER = "viewer", _("Viewer")

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="memberships")
    user = models.ForeignKey("auth.User", models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "campaign"], name="one_role_each")]


class Invitation(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Membership.Role)
    digest = models.CharField(max_length=64, unique=True, help_text="Of the secret in its link.")
    note = models.CharField(max_length=200, default="")
    invited_by = models.ForeignKey("auth.User", models.CASCADE, related_name="+")
    expires = models.DateTimeField()


class LogEntry(models.Model):
    """Who changed or exported what. Without a user it was a command or the server itself."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="log")
    user = models.ForeignKey("auth.User", models.SET_NULL, null=True, related_name="+")
    action = models.CharField(max_length=100, help_text="In English; translated where shown.")
    detail = models.TextField(default="")
    text_changes = JSONText(null=True, help_text="How what annotators read changed, line by line.")
    time = models.DateTimeField(default=timezone.now)


class Item(models.Model):
    """One input. Its fields are those of `evalhub.core.items.ItemRecord`."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="items")
    key = models.TextField()
    digest = models.CharField(max_length=32, help_text="Of all that annotators see of it.")
    source = models.TextField()
    references = JSONText()
    context = JSONText()
    document = models.TextField()
    media = JSONText()
    tags = JSONText()
    material = JSONText()
    withdrawn = models.BooleanField(db_default=False)
    place = models.PositiveIntegerField(
        null=True, help_text="In its document, from 0, where a screen shows a document."
    )

    class Meta:
        indexes = [
            models.Index(
                fields=["campaign", "document", "place"],
                condition=models.Q(place__isnull=False),
                name="reading_order",
            )
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "key"],
                condition=models.Q(withdrawn=False),
                name="one_item_a_key",
            )
        ]


class Output(models.Model):
    """A text in its context, stored once for all the systems that produced it."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="outputs")
    digest = models.CharField(max_length=32)
    text = models.TextField()
    context = JSONText()
    media = JSONText()
    material = JSONText()
    systems = JSONText(help_text="Each system's `tags` and `logprob`, by its name.")
    former_systems = JSONText(help_text="Those that replaced it or were withdrawn.")
