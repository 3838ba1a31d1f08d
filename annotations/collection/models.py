import secrets

from django.db import models
from django.utils import timezone

from annotations.campaigns.models import Campaign, Item, new_secret
from annotations.collection.exclusion_reasons import reason_in_words
from annotations.fields import JSONText
from evalhub.core.kinds import Kind


def new_task_id() -> str:
    return secrets.token_hex(12)


class Pool(models.Model):
    """A campaign's work. Whoever changes its slots locks this row first."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="pool")
    open_slots = models.BigIntegerField(default=0)
    units = models.BigIntegerField(default=0)
    items = models.BigIntegerField(default=0)
    most_versions = models.PositiveIntegerField(default=1, help_text="Of any one item.")
    one_version_each = models.BooleanField(
        default=False, help_text="Whether each person now sees only one version of an item."
    )


class Unit(models.Model):
    """One screen."""

    class Stage(models.IntegerChoices):
        PREPARING = 0
        JUDGING = 1

    item = models.ForeignKey(Item, models.CASCADE, related_name="units")
    outputs = JSONText(help_text="Their ids, ascending.")
    systems = JSONText(help_text="The names behind them, sorted.")
    stage = models.PositiveSmallIntegerField(choices=Stage)
    block = models.BigIntegerField(
        help_text="The item's or document's place in the seeded serving order."
    )
    run = models.BigIntegerField(
        help_text="Units of a block with one run are one system's document, served in order."
    )
    conflict = models.BigIntegerField(
        null=True, help_text="Set where nobody may see two versions; otherwise the unit's own id."
    )
    layout = JSONText(null=True, help_text="A `documents.layout.Layout`, on a document's screen.")
    reserved = models.BigIntegerField(help_text="A bit for each rule that reserves it.")
    locked = models.BooleanField(help_text="Waits for its item's first stage.")
    withdrawn = models.BooleanField(db_default=False)
    extra_slots = models.PositiveSmallIntegerField(
        db_default=0, help_text="For judging a reused output again."
    )
    after_task = models.BigIntegerField(
        db_default=0,
        help_text="The last task before it came or came back; 0 if it came with its item.",
    )

    class Meta:
        indexes = [
            models.Index(fields=["item"], condition=models.Q(locked=True), name="locked_units")
        ]


class Annotator(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="annotators")
    name = models.CharField(max_length=200)
    token = models.CharField(max_length=40, unique=True, default=new_secret)
    external_id = models.CharField(max_length=200, default="", help_text="Their id at a panel.")
    round = models.CharField(
        max_length=80, default="", help_text="The campaign that their judgments were reused from."
    )
    stopped = models.CharField(
        max_length=100, default="", help_text="Why they get no more tasks, if so."
    )
    excluded = models.BooleanField(default=False)
    named = models.BooleanField(db_default=False, help_text="A researcher invited them by name.")
    created_at = models.DateTimeField(default=timezone.now)
    instructions_version = models.PositiveIntegerField(
        db_default=1, help_text="The campaign's, when they were last given a task."
    )

    # Counters, so that a submit never counts rows. Change them only through the services.
    held = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    submits = models.PositiveIntegerField(default=0, help_text="Corrections included.")
    seconds = models.FloatField(default=0, help_text="Active time on tasks.")
    real_tasks = models.PositiveIntegerField(default=0, help_text="Held, done or skipped.")
    leases = models.PositiveIntegerField(default=0)
    next_place = models.PositiveIntegerField(default=0)
    cursor = models.BigIntegerField(default=0, help_text="The block where the next lease starts.")
    shown_at = models.FloatField(default=0, help_text="When they got their task, in Unix time.")
    lease_until = models.FloatField(null=True, help_text="In Unix time; null without a lease.")
    begun_block = models.BigIntegerField(
        null=True, help_text="A long block of which their first lease holds only the start."
    )
    begun_run = models.BigIntegerField(null=True, help_text="The run that this start is of.")

    class Meta:
        indexes = [
            models.Index(
                fields=["campaign"], condition=models.Q(begun_block__isnull=False), name="beginners"
            ),
            models.Index(fields=["campaign"], condition=models.Q(named=True), name="colleagues"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["campaign", "name"], name="one_annotator_a_name"),
            models.UniqueConstraint(
                fields=["campaign", "external_id"],
                condition=~models.Q(external_id=""),
                name="one_annotator_a_panel_id",
            ),
        ]

    def __str__(self) -> str:
        return self.name


class Assignment(models.Model):
    """A document in one lineup of systems, kept for one person. They get no other work."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="assignments")
    annotator = models.ForeignKey(
        Annotator, models.CASCADE, related_name="assignments", db_index=False
    )
    block = models.BigIntegerField(help_text="The document's.")
    lineup = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotator", "block", "lineup"], name="assigned_once")
        ]
        indexes = [models.Index(fields=["block", "lineup"], name="assignees")]


class Device(models.Model):
    """A browser at an address that someone came from. Neither of the two is stored."""

    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="devices", db_index=False)
    digest = models.CharField(max_length=64, help_text="Keyed, and different in each campaign.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotator", "digest"], name="one_row_a_device")
        ]


class Task(models.Model):
    """A screen in one person's queue. It counts if it is answered and fills a slot."""

    class State(models.TextChoices):
        HELD = "held"
        ANSWERED = "answered"
        SKIPPED = "skipped"

    public_id = models.CharField(max_length=24, unique=True, default=new_task_id)
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="tasks", db_index=False)
    unit = models.ForeignKey(Unit, models.CASCADE, null=True, related_name="tasks")
    kind = models.CharField(max_length=20, default=Kind.REAL.value)
    conflict = models.BigIntegerField(null=True, help_text="Its unit's, for a real task.")
    place = models.PositiveIntegerField()
    outputs = JSONText(help_text="Their ids, in display order.")
    control = JSONText(null=True, help_text="A `tasks.Control`, unless the task is real.")
    layout = JSONText(null=True, help_text="Its unit's, with the columns in display order.")
    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    revision = models.PositiveIntegerField(null=True, help_text="Of its latest judgment.")
    surplus = models.BooleanField(db_default=False, help_text="Its unit has no slot for it.")
    draft = JSONText(null=True)
    draft_edited_at = models.FloatField(null=True, help_text="In Unix time.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotator", "conflict"], name="one_look_each")
        ]
        indexes = [
            models.Index(fields=["annotator", "state", "place"], name="queue"),
            models.Index(fields=["unit"], condition=models.Q(surplus=True), name="surplus_tasks"),
        ]


class Slot(models.Model):
    """One wanted judgment of a unit; open while it has no task."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="slots")
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="slots")
    block = models.BigIntegerField(help_text="Its unit's, for the index.")
    task = models.ForeignKey(Task, models.CASCADE, null=True, related_name="slots", db_index=False)

    class Meta:
        constraints = [
            # Partial, so that no query for open slots is drawn to it.
            models.UniqueConstraint(
                fields=["task"], condition=models.Q(task__isnull=False), name="one_slot_a_task"
            )
        ]
        indexes = [
            models.Index(
                fields=["campaign", "block", "unit"],
                condition=models.Q(task=None),
                name="open_slots",
            )
        ]


class Judgment(models.Model):
    """Never changed or deleted: a correction is a new row with a higher revision."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="judgments", db_index=False)
    revision = models.PositiveIntegerField()
    answers = JSONText()
    seconds = models.FloatField()
    pasted = models.BooleanField(default=False)
    instructions_version = models.PositiveIntegerField()
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "revision"], name="one_judgment_a_revision")
        ]


class Flag(models.Model):
    """An annotator's report that an item is broken."""

    task = models.OneToOneField(Task, models.CASCADE, related_name="flag")
    comment = models.TextField()
    time = models.DateTimeField(default=timezone.now)


class Exclusion(models.Model):
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="exclusions")
    reason = models.TextField()
    time = models.DateTimeField(default=timezone.now)
    lifted_at = models.DateTimeField(null=True)

    @property
    def reason_in_words(self) -> str:
        return reason_in_words(self.reason)


class Chat(models.Model):
    """The conversation of a live-chat task, as the server saw it."""

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="chat")
    turns = JSONText(default=list)
    failed = models.BooleanField(default=False, help_text="The bot did not answer the last turn.")
