from django.db import migrations, models


def mark_adaptive(apps, schema_editor):
    campaigns = apps.get_model("campaigns", "Campaign").objects
    with_goal = [pk for pk, own in campaigns.values_list("pk", "settings") if own.get("goal")]
    campaigns.filter(pk__in=with_goal).update(is_adaptive=True)


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0005_wordings")]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="is_adaptive",
            field=models.BooleanField(
                db_default=False, help_text="Whether the settings name a goal. Stored with them."
            ),
        ),
        migrations.RunPython(mark_adaptive, migrations.RunPython.noop),
    ]
