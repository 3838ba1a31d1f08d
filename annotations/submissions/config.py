"""The `submissions` section of a campaign file."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field, field_validator, model_validator

from annotations.campaigns.models import Campaign
from annotations.campaigns.sections import parse_section, section_of
from evalhub.core.declarations import section, setting
from evalhub.formats.campaign_file import CampaignFile, Names
from evalhub.protocols.material import Settings

MOST_TEAMS = 500
TeamName = Annotated[str, Field(min_length=1, max_length=80)]
_ZONES = {"utc": "+00:00", "gmt": "+00:00", "z": "+00:00", "aoe": "-12:00"}
_DEADLINE = re.compile(
    r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?"
    r"(?:(?:[ t,]+|(?<=日))(\d\d?):(\d\d(?::\d\d(?:\.\d+)?)?)(?: *([ap])\.?m\.?)?)?"
    r"[ (]*(?:(utc|gmt|z|aoe)|(?:utc|gmt)? *([+-])(\d\d?):?(\d\d)?)?\)?"
)


def parse_deadline(given: object) -> datetime:
    """A day alone lasts to its end, as does 23:59. A time without a zone is in UTC."""
    text = unicodedata.normalize("NFKC", str(given)).replace("−", "-").strip().lower()
    if found := _DEADLINE.fullmatch(text):
        year, month, day, hour, rest, half, named, sign, hours, minutes = found.groups()
        if half and int(hour) <= 12:
            hour = str(int(hour) % 12 + (12 if half == "p" else 0))
        time = f"{hour:0>2}:{'59:59' if rest == '59' else rest}" if hour else "23:59:59"
        zone = f"{sign}{hours:0>2}:{minutes or '00'}" if sign else _ZONES[named or "utc"]
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{time}{zone}")
            return moment.astimezone(UTC)
    raise ValueError(_("Write the deadline like 2027-05-31 23:59 UTC, or with AoE or +08:00."))


def shown_time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


@section("submissions")
class Rules(Settings):
    deadline: datetime = setting(
        gettext_noop("Deadline"),
        help=gettext_noop("Such as 2027-05-31 23:59 AoE. Without a zone it is UTC."),
        place="submissions",
    )
    teams: list[TeamName] = Field([], max_length=MOST_TEAMS)
    leaderboard: Literal["public", "anonymous", "hidden"] = setting(
        gettext_noop("Leaderboard"),
        "anonymous",
        choices={
            "anonymous": gettext_noop("Anonymous: teams have codes"),
            "public": gettext_noop("Public: teams have their names"),
            "hidden": gettext_noop("Hidden: a team sees only itself"),
        },
    )
    per_day: int = setting(gettext_noop("Runs a day"), 3, ge=1, le=1000)
    """Accepted runs of one team, from midnight UTC."""
    max_megabytes: int = setting(gettext_noop("Largest file, in MB"), 20, ge=1, le=200)
    private: float | dict[str, str] = 0.5
    """The share of the test set that is scored only at the close, or its tag and value."""
    input_tags: Names = []
    """The tags that teams download. Any other may give an answer away."""

    @field_validator("deadline", mode="before")
    @classmethod
    def _as_people_write_it(cls, given: Any) -> datetime:
        return parse_deadline(given)

    @field_validator("leaderboard", mode="before")
    @classmethod
    def _in_any_case(cls, given: Any) -> Any:
        return str(given).strip().lower()

    @field_validator("private", mode="before")
    @classmethod
    def _a_share_or_a_tag(cls, given: Any) -> Any:
        if isinstance(given, dict) and len(given) == 1:
            return {str(tag): str(value) for tag, value in given.items()}
        with suppress(ValueError):
            text = str(given).strip()
            share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
            if 0 <= share < 1:
                return share
        raise ValueError(_("Give a share from 0 to below 1, or one tag with its value."))

    @model_validator(mode="after")
    def _keeps_the_parts_secret(self) -> Self:
        if isinstance(self.private, dict) and self.private.keys() & set(self.input_tags):
            raise ValueError(_("Teams may not download the tag that marks the private part."))
        return self


def rules_in(spec: CampaignFile) -> Rules:
    return parse_section("submissions", Rules, spec.submissions)


def rules_of(campaign: Campaign) -> Rules:
    return section_of(campaign, "submissions", Rules)
