import django.db.models.deletion
from django.db import migrations, models

import annotations.campaigns.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("campaigns", "0001_initial"),
        ("collection", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="PanelAccount",
            fields=[
                (
                    "campaign",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="panel_account",
                        serialize=False,
                        to="campaigns.campaign",
                    ),
                ),
                (
                    "code_secret",
                    models.CharField(
                        default=annotations.campaigns.models.new_secret, max_length=40
                    ),
                ),
                ("key", models.CharField(default="", help_text="Write-only.", max_length=500)),
                ("study_id", models.CharField(default="", max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "annotator",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="participant",
                        serialize=False,
                        to="collection.annotator",
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        default="", help_text="Of the last ending they saw.", max_length=20
                    ),
                ),
                ("bonus_paid", models.DecimalField(decimal_places=2, default=0, max_digits=12)),
            ],
        ),
    ]
