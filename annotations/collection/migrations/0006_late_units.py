from django.db import migrations, models
from django.db.models import Max, Min


def mark_late_units(apps, schema_editor):
    """An item's first units were stored in a row, so any others came with a later change."""
    units = apps.get_model("collection", "Unit").objects
    tasks = apps.get_model("collection", "Task").objects
    last_task = tasks.aggregate(last=Max("pk"))["last"] or 0
    for campaign in apps.get_model("campaigns", "Campaign").objects.values_list("pk", flat=True):
        own = units.filter(item__campaign=campaign)
        passed, previous, late = set(), None, []
        for pk, item in own.order_by("pk").values_list("pk", "item"):
            if item != previous:
                passed.add(previous)
            if item in passed:
                late.append(pk)
            previous = item
        parts = [late[start : start + 500] for start in range(0, len(late), 500)]
        firsts = (tasks.filter(unit__in=part).aggregate(first=Min("pk"))["first"] for part in parts)
        after_task = min(filter(None, firsts), default=last_task + 1) - 1
        for part in parts:
            units.filter(pk__in=part).update(after_task=after_task)


class Migration(migrations.Migration):
    dependencies = [("collection", "0005_documents_and_assignments")]

    operations = [
        migrations.AddField(
            model_name="unit",
            name="after_task",
            field=models.BigIntegerField(
                db_default=0,
                help_text="The last task before it came or came back; 0 if it came with its item.",
            ),
        ),
        migrations.RunPython(mark_late_units, migrations.RunPython.noop),
    ]
