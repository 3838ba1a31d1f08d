"""What a campaign file says of its model judges."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from evalhub.core.declarations import section, setting
from evalhub.core.design import JUDGE
from evalhub.core.i18n import gettext_noop
from evalhub.formats.campaign_file import CampaignFile

MOST_EXAMPLES = 20
NAME_PATTERN = r"^[\w-]+$"
_DECIDE_ITS_ANSWERS = {"url", "model", "instructions", "examples"}


class Example(BaseModel):
    """A screen that people have answered."""

    model_config = ConfigDict(extra="forbid")

    material: JsonValue
    answer: JsonValue


@section("judge")
class JudgeSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    url: str = setting(
        gettext_noop("Endpoint"),
        help=gettext_noop("A chat-completions base URL that the server's operator allows."),
        min_length=1,
    )
    model: str = setting(
        gettext_noop("Model"), label_alone=gettext_noop("Model judge"), min_length=1, quoted=True
    )
    name: str | None = setting(
        gettext_noop("Name"),
        None,
        label_alone=gettext_noop("Name of the model judge"),
        help=gettext_noop("A named judge is kept for your other campaigns, with its versions."),
        pattern=NAME_PATTERN,
        max_length=60,
    )
    key_env: str = setting(
        gettext_noop("Variable that holds the key"),
        "",
        help=gettext_noop("Its name on the server, which begins with EVALHUB_KEY_."),
    )
    instructions: str = setting(gettext_noop("Further instructions for the model"), "", lines=2)
    """For the model alone, after those that the annotators get."""
    examples: list[Example] = Field([], max_length=MOST_EXAMPLES)
    max_calls: int = setting(
        gettext_noop("Most calls"),
        1000,
        help=gettext_noop("One for each screen; two for a comparison."),
        ge=0,
    )
    parallel: int = Field(4, ge=1, le=32)
    temperature: float | None = setting(
        gettext_noop("Temperature"),
        0,
        help=gettext_noop("Leave it empty for a model that takes none."),
        ge=0,
        le=2,
    )
    epsilon: float = Field(0.1, ge=0, le=0.3)
    input_price: float | None = setting(gettext_noop("Price of a million tokens read"), None, ge=0)
    output_price: float | None = setting(
        gettext_noop("Price of a million tokens written"), None, ge=0
    )

    def definition(self) -> dict[str, Any]:
        """A change to any of this makes a new version."""
        temperature = None if self.temperature is None else float(self.temperature)
        return self.model_dump(include=_DECIDE_ITS_ANSWERS) | {"temperature": temperature}

    def cost(self, input_tokens: float, output_tokens: float) -> float | None:
        """None without a price. One price alone holds for both kinds of token."""
        prices = [one for one in (self.input_price, self.output_price) if one is not None]
        return (prices[0] * input_tokens + prices[-1] * output_tokens) / 1e6 if prices else None


@dataclass(frozen=True)
class JudgeEntry:
    """One of the judges that a campaign file lists."""

    metric: str
    """What its scores are called: `judge`, or `judge/NAME` where `judge` is several's mean."""
    key: str
    """Where the campaign file has it: `judge` or `judges.NAME`."""
    settings: dict[str, Any]


def judge_entries(spec: CampaignFile) -> list[JudgeEntry]:
    given = {"judge": spec.judge} if spec.judge else {}
    given |= {f"judges.{name}": own | {"name": name} for name, own in spec.judges.items()}
    return [
        JudgeEntry(f"{JUDGE}/{own.get('name') or 'unnamed'}" if len(given) > 1 else JUDGE, key, own)
        for key, own in given.items()
    ]


def judge_metrics(spec: CampaignFile) -> set[str]:
    """The names that no other scores may take."""
    return {JUDGE, *(entry.metric for entry in judge_entries(spec))}
