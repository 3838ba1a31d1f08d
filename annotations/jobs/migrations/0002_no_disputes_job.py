from django.db import migrations


def forget_disputes_jobs(apps, schema_editor):
    """The index of outputs now finds the disputes, so no worker could run a waiting one."""
    apps.get_model("jobs", "Job").objects.filter(kind="quality.disputes").delete()


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [migrations.RunPython(forget_disputes_jobs, migrations.RunPython.noop)]
