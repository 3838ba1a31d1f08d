"""What a campaign file says of its model judges."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from evalhub.formats.campaign_file import CampaignFile

JUDGE = "judge"
MOST_EXAMPLES = 20
NAME_PATTERN = r"^[\w-]+$"
_DECIDE_ITS_ANSWERS = {"url", "model", "instructions", "examples"}


class Example(BaseModel):
    """A screen that people have answered."""

    model_config = ConfigDict(extra="forbid")

    material: JsonValue
    answer: JsonValue


class JudgeSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    url: str = Field(min_length=1)
    model: str = Field(min_length=1)
    name: str | None = Field(None, pattern=NAME_PATTERN, max_length=60)
    """Under which it is kept for other campaigns."""
    key_env: str = ""
    instructions: str = ""
    """For the model alone, after those that the annotators get."""
    examples: list[Example] = Field([], max_length=MOST_EXAMPLES)
    max_calls: int = Field(1000, ge=0)
    parallel: int = Field(4, ge=1, le=32)
    temperature: float | None = Field(0, ge=0, le=2)
    """None leaves it unsent, for models that accept none."""
    epsilon: float = Field(0.1, ge=0, le=0.3)
    input_price: float | None = Field(None, ge=0)
    output_price: float | None = Field(None, ge=0)
    """Both for a million tokens."""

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
