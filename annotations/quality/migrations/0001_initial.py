import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import annotations.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("campaigns", "0001_initial"),
        ("collection", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "annotator",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="entry",
                        serialize=False,
                        to="collection.annotator",
                    ),
                ),
                ("consented_at", models.DateTimeField(null=True)),
                (
                    "consent",
                    models.TextField(default="", help_text="The text that they agreed to."),
                ),
                ("background", annotations.fields.JSONText(null=True)),
                ("tutored", models.BooleanField(default=False)),
                (
                    "tries",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Begun at the qualification."
                    ),
                ),
                (
                    "try_starts_at",
                    models.PositiveIntegerField(default=0, help_text="A place in their queue."),
                ),
                ("qualified", models.BooleanField(null=True)),
                (
                    "looks",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="The planned looks taken."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Adjudication",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("criterion", models.CharField(max_length=300)),
                ("part", models.CharField(default="", max_length=40)),
                ("value", annotations.fields.JSONText()),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "output",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="adjudications",
                        to="campaigns.output",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("output", "criterion", "part"), name="one_decision_each"
                    )
                ],
            },
        ),
    ]
