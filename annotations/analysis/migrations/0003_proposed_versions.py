from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("analysis", "0002_kept_judges")]

    operations = [
        migrations.AddField(
            model_name="keptjudge",
            name="is_proposed",
            field=models.BooleanField(
                db_default=False, help_text="A colleague made it, and its owner has yet to use it."
            ),
        ),
    ]
