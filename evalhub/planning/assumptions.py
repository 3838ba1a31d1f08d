"""What a plan takes for granted about raters, unless a pilot shows otherwise."""

from dataclasses import dataclass
from typing import Any

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.protocols import Protocol
from evalhub.stats.power import Variances

# Standard deviations of an output, of a rater's taste for a system, and of one judgment.
_MEASURED = {
    ("direct_assessment", "score"): ((6.6, 4.5, 17.5), "WMT22 Ukrainian-English"),
    ("esa", "score"): ((9.5, 4.7, 9.5), "WMT24 English-Hindi"),
    ("mqm", "mqm"): ((1.6, 0.25, 1.6), "WMT21 TED English-German"),
}
# The same, as shares of the scale's range.
_ASSUMED = {"binary": (0.25, 0.05, 0.35), "rank": (0.17, 0.045, 0.37)}
_ASSUMED_SCALE = (0.15, 0.04, 0.18)
_SECONDS = {"direct_assessment": 20, "ssa": 15, "esa": 35, "mqm": 90, "post_edit": 90}
SECONDS_OTHERWISE, _SECONDS_TO_WRITE = 25, 240

NO_ORDER = gettext_noop(
    "The criterion %(name)s holds labels or texts, which rank no systems. "
    "Choose one with scores or comparisons."
)


@dataclass(frozen=True)
class Assumptions:
    """For comparisons, a difference is a win rate less a half, and `residual` is for one pair."""

    criterion: Criterion
    variances: Variances
    seconds: float
    """For one screen."""
    source: str
    outputs_per_screen: int = 1
    items_per_document: float = 1.0
    warnings: tuple[str, ...] = ()

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Assumptions":
        """The inverse of `dataclasses.asdict`."""
        nested: dict[str, Any] = {
            "criterion": Criterion(**data["criterion"]),
            "variances": Variances(**data["variances"]),
            "warnings": tuple(data["warnings"]),
        }
        return cls(**(data | nested))


def find_criterion(criteria: tuple[Criterion, ...], name: str | None) -> Criterion:
    """The named criterion, or the first that orders systems."""
    ordered = [one for one in criteria if one.level not in ("nominal", "text")]
    found = [one for one in criteria if one.name == name] if name else [*ordered, *criteria]
    if not found:
        raise InputError(
            _("There is no criterion %(name)s. Choose one of: %(names)s.")
            % {"name": name, "names": ", ".join(one.name for one in criteria)}
        )
    if found[0] not in ordered:
        raise InputError(_(NO_ORDER) % {"name": found[0].name})
    return found[0]


def default_seconds(protocol: Protocol) -> float:
    if protocol.blank:
        return _SECONDS_TO_WRITE
    return _SECONDS.get(protocol.name, SECONDS_OTHERWISE)


def defaults(protocol: Protocol, systems: int, criterion: str | None = None) -> Assumptions:
    chosen = find_criterion(protocol.criteria(), criterion)
    if (protocol.name, chosen.name) in _MEASURED:
        spreads, data = _MEASURED[protocol.name, chosen.name]
        source = _("Variances are defaults, measured on %(data)s.") % {"data": data}
    else:
        shares = _ASSUMED.get(chosen.level, _ASSUMED_SCALE)
        spreads = (
            shares[0] * _range(chosen),
            shares[1] * _range(chosen),
            shares[2] * _range(chosen),
        )
        source = _("Variances are assumed defaults for this kind of scale.")
    shown = min(protocol.outputs_per_screen, systems)
    return Assumptions(
        chosen,
        Variances(*(spread**2 for spread in spreads)),
        default_seconds(protocol) * shown,
        source,
        shown,
        warnings=(
            _("Your texts and raters may differ much from the defaults. Run a small pilot."),
        ),
    )


def _range(criterion: Criterion) -> float:
    if criterion.level in ("rank", "binary"):
        return 1.0
    if criterion.minimum is None or criterion.maximum is None:
        raise InputError(
            _("The scale of %(name)s has no ends, so there are no defaults for it. Give a pilot.")
            % {"name": criterion.name}
        )
    return criterion.maximum - criterion.minimum
