"""The `quality` section of a campaign file."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field, field_validator, model_validator

from annotations.campaigns.models import Campaign
from annotations.campaigns.sections import section_of
from annotations.collection.setup.update import change_settings
from evalhub.core.declarations import section, setting
from evalhub.formats.limits import TEXT_CHARACTERS
from evalhub.protocols.known_spans import KnownSpans
from evalhub.protocols.material import Settings

Text = Annotated[str, Field(max_length=TEXT_CHARACTERS)]
Expected = bool | int | float | str | KnownSpans
MOST_EXAMPLES = 200


class ContextTurn(Settings):
    role: str = "context"
    text: Text
    source: Text = ""


class Example(Settings):
    """A screen whose answer is known."""

    source: Text = ""
    reference: Text | None = None
    context: list[ContextTurn] = []
    outputs: list[Text] = Field(min_length=1, max_length=8)
    material: dict[str, Any] = {}
    answer: dict[str, Expected | list[Expected]] = Field(min_length=1)
    """By criterion; a list has an entry for each output."""
    explanation: Text = ""

    @field_validator("answer", mode="before")
    @classmethod
    def _with_known_spans(cls, given: Any) -> Any:
        """Read here, so that a fault in them is not reported as a number that is none."""

        def read(value: Any) -> Any:
            return KnownSpans.model_validate(value) if isinstance(value, dict) else value

        if not isinstance(given, dict):
            return given
        return {
            name: list(map(read, value)) if isinstance(value, list) else read(value)
            for name, value in given.items()
        }

    @model_validator(mode="before")
    @classmethod
    def _one_output(cls, given: Any) -> Any:
        if isinstance(given, dict) and "output" in given and "outputs" not in given:
            rest = dict(given)
            return {"outputs": [rest.pop("output")], **rest}
        return given


Examples = Annotated[list[Example], Field(max_length=MOST_EXAMPLES)]


class BackgroundQuestion(Settings):
    name: str = Field(pattern=r"^\w+$", max_length=60)
    prompt: str = Field(min_length=1, max_length=1000)
    options: list[str] = Field([], max_length=300)
    """Without any, the answer is a line of text."""
    required: bool = False
    accept: list[str] = []
    """If given, any other answer screens the person out."""

    @model_validator(mode="after")
    def _accepted_are_offered(self) -> Self:
        if not set(self.accept) <= set(self.options):
            raise ValueError(_("Every accepted answer must be one of the options, spelt the same."))
        return self


@section("quality")
class Quality(Settings):
    consent: Text = setting(
        gettext_noop("Consent text"),
        "",
        help=gettext_noop("Markdown. Leave it empty for no consent page."),
        lines=4,
    )
    background: list[BackgroundQuestion] = setting(
        gettext_noop("Background questions"), [], max_length=40
    )
    tutorial: Examples = setting(gettext_noop("Tutorial"), [])
    qualification: Examples = setting(gettext_noop("Qualification test"), [])
    known_answers: Examples = setting(gettext_noop("Known answers"), [])
    attention_checks: Examples = setting(gettext_noop("Attention checks"), [])
    stop_after_missed_checks: int | None = setting(
        gettext_noop("Stop after missed attention checks"),
        None,
        help=gettext_noop("Leave it empty to stop nobody."),
        ge=1,
    )
    pass_mark: float = setting(gettext_noop("Pass mark of the test"), 0.8, gt=0, le=1, percent=True)
    tries: int = setting(gettext_noop("Tries at the test"), 2, ge=1, le=5)
    stop_failing: bool = setting(
        gettext_noop("Stop and exclude clearly careless raters automatically"),
        False,
        help=gettext_noop(
            "Checked after 25, 50, 75 and 100 tasks, then every 50. You can undo it."
        ),
    )
    keep_out: list[str] = setting(
        gettext_noop("Keep out people who took part in"), [], max_length=100, quoted=True
    )
    """Campaigns whose annotators may not join this one."""

    @model_validator(mode="after")
    def _background_names_differ(self) -> Self:
        if len({question.name for question in self.background}) < len(self.background):
            raise ValueError(_("Two background questions have the same name. Rename one."))
        return self

    def examples(self, kind: str) -> list[Example]:
        return getattr(self, LIST_OF_KIND[kind])


LIST_OF_KIND = {
    "tutorial": "tutorial",
    "qualification": "qualification",
    "gold": "known_answers",
    "attention": "attention_checks",
}


def quality_of(campaign: Campaign) -> Quality:
    return section_of(campaign, "quality", Quality)


def change_list(
    campaign: Campaign, user: User, name: str, change: Callable[[Campaign, list[Any]], list[Any]]
) -> None:
    """Change one of the section's lists as it is at that moment, whoever else has added to it."""
    key = f"quality.{name}"
    change_settings(campaign, lambda now: {key: change(now, written(now, name)) or None}, user)


def written(campaign: Campaign, name: str) -> list[Any]:
    """One of the section's lists, as the researcher wrote it."""
    return list((campaign.spec.quality or {}).get(name, []))
