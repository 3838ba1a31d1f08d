"""People's answers as examples for a judge."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign, Output
from annotations.collection.models import Task
from annotations.collection.tasks import screen_of
from evalhub.core.kinds import Kind
from evalhub.errors import InputError
from evalhub.outbound.judge import Judge


def examples_from(campaign: Campaign, judge: Judge, task_ids: Sequence[str]) -> list[Any]:
    answered = Task.objects.filter(
        annotator__campaign=campaign, state=Task.State.ANSWERED, kind=Kind.REAL
    )
    examples = []
    for task_id in dict.fromkeys(task_ids):
        task = answered.filter(public_id=task_id).select_related("unit__item").first()
        if not (task and task.unit):
            raise InputError(
                _("%(task)s is no answered task of this campaign.") % {"task": task_id}
            )
        screen = screen_of(task.unit, task.outputs, Output.objects.in_bulk(task.outputs))
        answers = task.judgments.latest("revision").answers
        examples.append(judge.example(screen, answers).model_dump())
    return examples
