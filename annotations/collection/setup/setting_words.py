"""A changed setting in the words of the pages on which it is set."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

_LABELS = {
    "name": gettext_noop("Name"),
    "source_language": gettext_noop("Source language"),
    "language": gettext_noop("Output language"),
    "interface_language": gettext_noop("Language of the annotators' pages"),
    "raters_per_item": gettext_noop("Raters for each output"),
    "max_tasks": gettext_noop("Most tasks for one person"),
    "instructions": gettext_noop("Instructions"),
    "metrics": gettext_noop("Automatic metrics"),
    "markdown": gettext_noop("Show outputs as Markdown"),
    "pretokenized": gettext_noop("The texts are already tokenised"),
    "controls": gettext_noop("Mix in control tasks that reveal careless raters"),
    "budget": gettext_noop("Most judgments to collect"),
    "negligible": gettext_noop("A difference too small to matter"),
    "close_when_settled": gettext_noop("Close the campaign once it has its answer"),
    "control_variate": gettext_noop("A metric that narrows the estimates"),
}
SHORT_SETTINGS = _LABELS.keys() - {"instructions"}
"""Those whose values fit a line, and hold nothing that the log's readers may not see."""


def setting_label(key: str) -> str:
    """A setting that no page has is known by its key in the campaign file."""
    return _(_LABELS[key]) if key in _LABELS else key


def setting_value(value: Any) -> str:
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    if isinstance(value, list):
        value = ", ".join(value)
    return _("none") if value in (None, "") else str(value)
