"""The `panel` and `pay` sections of a campaign file."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field, field_validator, model_validator

from annotations.campaigns.models import Campaign
from annotations.campaigns.sections import section_of
from annotations.crowd.providers import Provider, providers
from evalhub.core.declarations import section, setting
from evalhub.protocols.material import Settings

Outcome = Literal[
    "completed", "partial", "no_work", "screened_out", "failed_attention", "no_consent"
]
Code = Annotated[str, Field(pattern=r"^[\w-]+$", max_length=100)]
Address = Annotated[str, Field(pattern=r"^https?://\S+$", max_length=2000)]
MOST_MONEY = 1_000_000
Money = Annotated[Decimal, Field(ge=0, le=MOST_MONEY)]


@section("panel")
class Panel(Settings):
    provider: str = setting(gettext_noop("Where people come from"), "", quoted=True)
    id_parameter: str = setting(
        gettext_noop("Id parameter"),
        "",
        help=gettext_noop(
            "For another panel: the name under which its link carries a person's id."
        ),
        max_length=100,
        quoted=True,
    )
    codes: dict[Outcome, Code] = setting(gettext_noop("Completion codes"), {})
    redirects: dict[Outcome, Address] = setting(gettext_noop("Return addresses"), {})
    """Where each outcome leads; `{id}` and `{code}` are filled in."""

    @model_validator(mode="before")
    @classmethod
    def _with_the_usual_provider(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"provider": next(iter(providers())), **given}

    @field_validator("provider", mode="before")
    @classmethod
    def _known(cls, given: Any) -> Any:
        if given not in (names := list(providers())):
            raise ValueError(
                _("Choose one of these: %(expected)s.") % {"expected": ", ".join(names)}
            )
        return given

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.parameter:
            raise ValueError(_("Name the `id_parameter` in which this panel sends people's ids."))
        if any(given and "completed" not in given for given in (self.codes, self.redirects)):
            raise ValueError(_("Add `completed`: the other outcomes fall back on it."))
        return self

    @property
    def service(self) -> Provider:
        return providers()[self.provider]

    @property
    def parameter(self) -> str:
        return self.id_parameter or self.service.id_parameter


@section("pay")
class Pay(Settings):
    currency: str = setting(gettext_noop("Currency"), "GBP", pattern=r"^[A-Z]{3}$", quoted=True)
    reward: Money = setting(gettext_noop("Reward for completing"), Decimal(0))
    """What each person who completes the study gets; on a panel, the panel pays it."""
    per_task: Money = setting(gettext_noop("Pay for each task"), Decimal(0))
    per_hour: Money = setting(gettext_noop("Pay for each hour"), Decimal(0))
    minimum_per_hour: Money | None = setting(gettext_noop("Lowest fair hourly rate"), None)
    fee: Decimal = setting(gettext_noop("The panel's fee"), Decimal(0), ge=0, le=2, percent=True)
    """The panel's charge on top, as a share of what is paid."""


def panel_of(campaign: Campaign) -> Panel | None:
    return section_of(campaign, "panel", Panel) if campaign.spec.panel else None


def pay_of(campaign: Campaign) -> Pay:
    return section_of(campaign, "pay", Pay)
