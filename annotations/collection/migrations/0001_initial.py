import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import annotations.campaigns.models
import annotations.collection.models
import annotations.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("campaigns", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "public_id",
                    models.CharField(
                        default=annotations.collection.models.new_task_id,
                        max_length=24,
                        unique=True,
                    ),
                ),
                ("kind", models.CharField(default="real", max_length=20)),
                (
                    "conflict",
                    models.BigIntegerField(help_text="Its unit's, for a real task.", null=True),
                ),
                ("place", models.PositiveIntegerField()),
                ("outputs", annotations.fields.JSONText(help_text="Their ids, in display order.")),
                (
                    "control",
                    annotations.fields.JSONText(
                        help_text="A `tasks.Control`, unless the task is real.", null=True
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("held", "Held"),
                            ("answered", "Answered"),
                            ("skipped", "Skipped"),
                        ],
                        default="held",
                        max_length=10,
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(help_text="Of its latest judgment.", null=True),
                ),
                (
                    "surplus",
                    models.BooleanField(db_default=False, help_text="Its unit has no slot for it."),
                ),
                ("draft", annotations.fields.JSONText(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Pool",
            fields=[
                (
                    "campaign",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="pool",
                        serialize=False,
                        to="campaigns.campaign",
                    ),
                ),
                ("open_slots", models.BigIntegerField(default=0)),
                ("units", models.BigIntegerField(default=0)),
                ("items", models.BigIntegerField(default=0)),
                (
                    "most_versions",
                    models.PositiveIntegerField(default=1, help_text="Of any one item."),
                ),
                (
                    "one_version_each",
                    models.BooleanField(
                        default=False,
                        help_text="Whether each person now sees only one version of an item.",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Annotator",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "token",
                    models.CharField(
                        default=annotations.campaigns.models.new_secret, max_length=40, unique=True
                    ),
                ),
                (
                    "external_id",
                    models.CharField(default="", help_text="Their id at a panel.", max_length=200),
                ),
                (
                    "round",
                    models.CharField(
                        default="",
                        help_text="The campaign that their judgments were reused from.",
                        max_length=80,
                    ),
                ),
                (
                    "stopped",
                    models.CharField(
                        default="", help_text="Why they get no more tasks, if so.", max_length=100
                    ),
                ),
                ("excluded", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("held", models.PositiveIntegerField(default=0)),
                ("done", models.PositiveIntegerField(default=0)),
                ("skipped", models.PositiveIntegerField(default=0)),
                (
                    "submits",
                    models.PositiveIntegerField(default=0, help_text="Corrections included."),
                ),
                ("seconds", models.FloatField(default=0, help_text="Active time on tasks.")),
                (
                    "real_tasks",
                    models.PositiveIntegerField(default=0, help_text="Held, done or skipped."),
                ),
                ("leases", models.PositiveIntegerField(default=0)),
                ("next_place", models.PositiveIntegerField(default=0)),
                (
                    "cursor",
                    models.BigIntegerField(
                        default=0, help_text="The block where the next lease starts."
                    ),
                ),
                (
                    "shown_at",
                    models.FloatField(
                        default=0, help_text="When they got their task, in Unix time."
                    ),
                ),
                (
                    "lease_until",
                    models.FloatField(help_text="In Unix time; null without a lease.", null=True),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="annotators",
                        to="campaigns.campaign",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Chat",
            fields=[
                (
                    "task",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="chat",
                        serialize=False,
                        to="collection.task",
                    ),
                ),
                ("turns", annotations.fields.JSONText(default=list)),
                (
                    "failed",
                    models.BooleanField(
                        default=False, help_text="The bot did not answer the last turn."
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="task",
            name="annotator",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tasks",
                to="collection.annotator",
            ),
        ),
        migrations.CreateModel(
            name="Exclusion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", models.TextField()),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                ("lifted_at", models.DateTimeField(null=True)),
                (
                    "annotator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exclusions",
                        to="collection.annotator",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("comment", models.TextField()),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "task",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flag",
                        to="collection.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Judgment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("answers", annotations.fields.JSONText()),
                ("seconds", models.FloatField()),
                ("pasted", models.BooleanField(default=False)),
                ("instructions_version", models.PositiveIntegerField()),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judgments",
                        to="collection.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Unit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("outputs", annotations.fields.JSONText(help_text="Their ids, ascending.")),
                (
                    "systems",
                    annotations.fields.JSONText(help_text="The names behind them, sorted."),
                ),
                (
                    "stage",
                    models.PositiveSmallIntegerField(choices=[(0, "Preparing"), (1, "Judging")]),
                ),
                (
                    "block",
                    models.BigIntegerField(
                        help_text="The item's or document's place in the seeded serving order."
                    ),
                ),
                (
                    "run",
                    models.BigIntegerField(
                        help_text="Units of a block with one run are one system's document, served in order."
                    ),
                ),
                (
                    "conflict",
                    models.BigIntegerField(
                        help_text="Set where nobody may see two versions; otherwise the unit's own id.",
                        null=True,
                    ),
                ),
                (
                    "reserved",
                    models.BigIntegerField(help_text="A bit for each rule that reserves it."),
                ),
                ("locked", models.BooleanField(help_text="Waits for its item's first stage.")),
                ("withdrawn", models.BooleanField(db_default=False)),
                (
                    "extra_slots",
                    models.PositiveSmallIntegerField(
                        db_default=0, help_text="For judging a reused output again."
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="units",
                        to="campaigns.item",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="task",
            name="unit",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tasks",
                to="collection.unit",
            ),
        ),
        migrations.CreateModel(
            name="Slot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("block", models.BigIntegerField(help_text="Its unit's, for the index.")),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slots",
                        to="campaigns.campaign",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slots",
                        to="collection.task",
                    ),
                ),
                (
                    "unit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slots",
                        to="collection.unit",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="annotator",
            constraint=models.UniqueConstraint(
                fields=("campaign", "name"), name="one_annotator_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="annotator",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id", ""), _negated=True),
                fields=("campaign", "external_id"),
                name="one_annotator_a_panel_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="judgment",
            constraint=models.UniqueConstraint(
                fields=("task", "revision"), name="one_judgment_a_revision"
            ),
        ),
        migrations.AddIndex(
            model_name="unit",
            index=models.Index(
                condition=models.Q(("locked", True)), fields=["item"], name="locked_units"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["annotator", "state", "place"], name="queue"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("surplus", True)), fields=["unit"], name="surplus_tasks"
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                fields=("annotator", "conflict"), name="one_look_each"
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                condition=models.Q(("task", None)),
                fields=["campaign", "block", "unit"],
                name="open_slots",
            ),
        ),
        migrations.AddConstraint(
            model_name="slot",
            constraint=models.UniqueConstraint(
                condition=models.Q(("task__isnull", False)),
                fields=("task",),
                name="one_slot_a_task",
            ),
        ),
    ]
