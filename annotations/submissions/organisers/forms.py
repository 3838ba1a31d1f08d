"""Setting up a shared task, and running it."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotations.collection.setup.create import size_of
from annotations.studio.forms.declared import (
    field_for,
    label_of,
    words_of,
)
from annotations.studio.forms.editing import EditForm
from annotations.studio.forms.file_names import stem
from annotations.studio.forms.files import TextFilesForm
from annotations.studio.forms.kept_files import Files, KeptFilesForm
from annotations.studio.uploads import Upload
from annotations.submissions.config import MOST_TEAMS, Rules, parse_deadline, shown_time
from evalhub.formats.campaign_reading import parse_campaign
from evalhub.protocols import presets
from evalhub.protocols.wording import protocol_wording

_FILES = TextFilesForm.base_fields


class Deadline(forms.CharField):
    def __init__(self) -> None:
        super().__init__(max_length=60, **words_of("submissions.deadline"))

    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            parse_deadline(value)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class TeamNames(forms.CharField):
    def __init__(self, required: bool) -> None:
        widget = forms.Textarea({"rows": 3, "dir": "auto"})
        super().__init__(
            label=_("Teams"), widget=widget, required=required, help_text=_("One name a line.")
        )

    def clean(self, value: Any) -> list[str]:
        names = list(filter(None, map(str.strip, super().clean(value).splitlines())))
        if len(names) > MOST_TEAMS or any(len(name) > 80 for name in names):
            message = gettext("Give at most %(count)s names of at most %(length)s characters.")
            raise forms.ValidationError(message % {"count": MOST_TEAMS, "length": 80})
        return names


class TeamsForm(forms.Form):
    names = TeamNames(required=True)


class RulesForm(EditForm):
    section = "submissions"

    deadline = Deadline()

    def __init__(self, rules: Rules, data: Any = None) -> None:
        super().__init__(data, initial=dict(rules) | {"deadline": shown_time(rules.deadline)})


class PeopleForm(forms.Form):
    top = forms.IntegerField(
        label=_("Leading teams"),
        required=False,
        min_value=1,
        max_value=MOST_TEAMS,
        help_text=_("Leave it empty for all."),
    )
    items = forms.IntegerField(
        label=label_of("human_items"),
        required=False,
        min_value=1,
        max_value=2**31 - 1,
        help_text=_("Leave it empty for all."),
    )
    raters_per_item = field_for(
        "raters_per_item", help_text=_("With 0, only a model judge sees them.")
    )


class NewTaskForm(KeptFilesForm):
    """It reads the test set before the import does, so that a fault loses nothing typed."""

    name = field_for("name")
    source, references, documents, tags = (
        _FILES[name] for name in ("source", "references", "documents", "tags")
    )
    metrics = forms.CharField(
        label=label_of("metrics"),
        required=False,
        max_length=500,
        initial="chrf, bleu",
        help_text=_("The first one ranks. For a test with right answers: squad_f1, accuracy, las…"),
    )
    protocol = forms.ChoiceField(
        label=_("How people judge the leaders"), help_text=_("This cannot be changed later.")
    )
    deadline = Deadline()
    private = forms.IntegerField(
        label=_("Private part, in %"),
        min_value=0,
        max_value=99,
        initial=50,
        help_text=_("It is scored only at the close, and gives the final ranking."),
    )
    teams = TeamNames(required=False)

    def __init__(self, user: User, *given: Any) -> None:
        super().__init__(*given)
        self.user = user
        self.fields["source"].help_text = gettext("What teams download: lines, or a table.")
        self.fields["references"].help_text = gettext(
            "Teams never see them. A SQuAD or CoNLL-U file holds the inputs too."
        )
        self.fields["protocol"].choices = [  # type: ignore[attr-defined]
            ("", "–"),
            *(
                (one.name, protocol_wording(one, "title"))
                for one in presets()
                if one.chat or not one.blank
            ),
        ]

    def check(self, upload: Upload, files: Files) -> dict[str, str]:
        return {}

    def store(self, upload: Upload, files: Files) -> None:
        given = self.cleaned_data
        data: dict[str, Any] = {
            name: next(iter(files[name]), None) for name in ("source", "documents")
        }
        data |= {"references": files["references"], "tags": {stem(n): n for n in files["tags"]}}
        rules = {name: given[name] for name in ("deadline", "teams")}
        is_chat = any(one.chat for one in presets() if one.name == given["protocol"])
        self.campaign = {
            "name": given["name"],
            "protocol": given["protocol"],
            "metrics": [] if is_chat else given["metrics"].replace(",", " ").split(),
            "data": data,
            "submissions": rules | {"private": given["private"] / 100},
        }
        size_of(parse_campaign(self.campaign)[0], upload.files, self.user, confined=True)
