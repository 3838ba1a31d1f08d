import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import annotations.campaigns.models
import annotations.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Campaign",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=80, unique=True)),
                ("title", models.CharField(max_length=300)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("importing", "Importing"),
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closing", "Closing"),
                            ("closed", "Closed"),
                        ],
                        default="importing",
                        max_length=10,
                    ),
                ),
                (
                    "group",
                    models.CharField(
                        default="",
                        help_text="Shared by the language pairs of one study.",
                        max_length=40,
                    ),
                ),
                ("settings", annotations.fields.JSONText(help_text="The campaign file.")),
                (
                    "protocol_settings",
                    annotations.fields.JSONText(
                        help_text="The protocol as it was at launch, whatever becomes of its preset."
                    ),
                ),
                ("systems", annotations.fields.JSONText(default=list)),
                (
                    "tags",
                    annotations.fields.JSONText(
                        default=list, help_text="The names that its items and outputs use."
                    ),
                ),
                (
                    "warnings",
                    annotations.fields.JSONText(
                        default=list, help_text="What the import had to say."
                    ),
                ),
                ("instructions_version", models.PositiveIntegerField(default=1)),
                ("simulated", models.BooleanField(default=False)),
                (
                    "join_code",
                    models.CharField(
                        default=annotations.campaigns.models.new_secret, max_length=40, unique=True
                    ),
                ),
                (
                    "version",
                    models.CharField(
                        default=annotations.campaigns.models.new_secret,
                        help_text="Changes with anything that is cached.",
                        max_length=40,
                    ),
                ),
                (
                    "texts_version",
                    models.CharField(
                        default=annotations.campaigns.models.new_secret,
                        help_text="Changes with the items and outputs.",
                        max_length=40,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("owner", "Owner"), ("editor", "Editor"), ("viewer", "Viewer")],
                        max_length=10,
                    ),
                ),
                (
                    "digest",
                    models.CharField(
                        help_text="Of the secret in its link.", max_length=64, unique=True
                    ),
                ),
                ("note", models.CharField(default="", max_length=200)),
                ("expires", models.DateTimeField()),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="campaigns.campaign",
                    ),
                ),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                (
                    "digest",
                    models.CharField(help_text="Of all that annotators see of it.", max_length=32),
                ),
                ("source", models.TextField()),
                ("references", annotations.fields.JSONText()),
                ("context", annotations.fields.JSONText()),
                ("document", models.TextField()),
                ("media", annotations.fields.JSONText()),
                ("tags", annotations.fields.JSONText()),
                ("material", annotations.fields.JSONText()),
                ("withdrawn", models.BooleanField(db_default=False)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="campaigns.campaign",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LogEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        help_text="In English; translated where shown.", max_length=100
                    ),
                ),
                ("detail", models.TextField(default="")),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="log",
                        to="campaigns.campaign",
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
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("owner", "Owner"), ("editor", "Editor"), ("viewer", "Viewer")],
                        max_length=10,
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="campaigns.campaign",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Output",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("text", models.TextField()),
                ("context", annotations.fields.JSONText()),
                ("media", annotations.fields.JSONText()),
                ("material", annotations.fields.JSONText()),
                (
                    "systems",
                    annotations.fields.JSONText(
                        help_text="Each system's `tags` and `logprob`, by its name."
                    ),
                ),
                (
                    "former_systems",
                    annotations.fields.JSONText(
                        help_text="Those that replaced it or were withdrawn."
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outputs",
                        to="campaigns.item",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(
                condition=models.Q(("withdrawn", False)),
                fields=("campaign", "key"),
                name="one_item_a_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("user", "campaign"), name="one_role_each"),
        ),
    ]
