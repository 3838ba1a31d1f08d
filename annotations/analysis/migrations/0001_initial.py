import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import annotations.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("campaigns", "0001_initial"),
        ("collection", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="JudgeUsage",
            fields=[
                (
                    "campaign",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="judge_usage",
                        serialize=False,
                        to="campaigns.campaign",
                    ),
                ),
                (
                    "calls",
                    models.PositiveIntegerField(
                        default=0, help_text="Counted before they are sent."
                    ),
                ),
                ("tokens", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="SlowMeasurement",
            fields=[
                (
                    "judgment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="collection.judgment",
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        help_text="The version and settings that gave it.", max_length=100
                    ),
                ),
                ("measurements", annotations.fields.JSONText()),
            ],
        ),
        migrations.CreateModel(
            name="Steering",
            fields=[
                (
                    "campaign",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="steering",
                        serialize=False,
                        to="campaigns.campaign",
                    ),
                ),
                (
                    "fingerprint",
                    models.CharField(help_text="Of what it was computed from.", max_length=120),
                ),
                ("verdict", annotations.fields.JSONText(default=dict)),
                (
                    "serving",
                    annotations.fields.JSONText(
                        default=list, help_text="The systems that the next items go to."
                    ),
                ),
                (
                    "end",
                    models.CharField(
                        choices=[("verdict", "Verdict"), ("budget", "Budget"), ("items", "Items")],
                        default="",
                        help_text="Why no more work will be added, if so.",
                        max_length=10,
                    ),
                ),
                (
                    "concluded",
                    models.BooleanField(
                        default=False, help_text="Ended, with nothing left to serve."
                    ),
                ),
                (
                    "stopped_at",
                    models.CharField(
                        default="",
                        help_text="The time of the last judgment behind the verdict.",
                        max_length=40,
                    ),
                ),
                (
                    "unasked",
                    annotations.fields.JSONText(
                        default=dict,
                        help_text="By system, the items where it only shares a served output.",
                    ),
                ),
                ("seconds", models.FloatField(default=0, help_text="How long that took.")),
                ("computed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="StoredReport",
            fields=[
                (
                    "campaign",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="stored_report",
                        serialize=False,
                        to="campaigns.campaign",
                    ),
                ),
                (
                    "fingerprint",
                    models.CharField(help_text="Of what it was computed from.", max_length=100),
                ),
                ("data", annotations.fields.JSONText()),
                ("seconds", models.FloatField(help_text="How long that took.")),
                ("computed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Measured",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=32)),
                (
                    "value",
                    annotations.fields.JSONText(
                        help_text="In a list of one, since the value may be null."
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="campaigns.campaign",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "key"), name="measured_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="PendingText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lane", models.PositiveSmallIntegerField()),
                ("metric", models.TextField()),
                ("language", models.TextField()),
                ("key", models.CharField(max_length=32)),
                ("output_id", models.BigIntegerField()),
                ("system", models.TextField()),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pending_texts",
                        to="campaigns.campaign",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["campaign", "lane", "id"], name="analysis_pe_campaig_3c9cad_idx"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ScoreColumn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                (
                    "kind",
                    models.CharField(
                        choices=[("metric", "Metric"), ("judge", "Judge"), ("upload", "Upload")],
                        max_length=10,
                    ),
                ),
                (
                    "basis",
                    models.CharField(
                        help_text="A digest of what it was computed from.", max_length=40
                    ),
                ),
                ("higher_is_better", models.BooleanField(default=True)),
                ("signature", models.TextField(default="")),
                (
                    "problem",
                    models.TextField(
                        default="", help_text="Why it failed or stopped, and the fix."
                    ),
                ),
                ("warnings", annotations.fields.JSONText(default=list)),
                (
                    "count",
                    models.PositiveIntegerField(
                        default=0, help_text="Of the outputs that have a score."
                    ),
                ),
                ("systems", annotations.fields.JSONText(default=dict, help_text="Corpus scores.")),
                (
                    "data",
                    annotations.fields.JSONText(
                        default=dict,
                        help_text="`scores`, and for perplexity `statistics`, by system and output id; or a judge's `answers` by criterion.",
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="score_columns",
                        to="campaigns.campaign",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "name"), name="one_column_a_name")
                ],
            },
        ),
    ]
