"""Items that only named annotators may judge.

`annotators: {ana: {domain: law}}` reserves the items tagged so for everyone named with that rule.
A unit stores one bit for each rule that it matches.
"""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile

MOST_RULES = 60
Rule = tuple[tuple[str, tuple[str, ...]], ...]


def _rule(tags: Mapping[str, object]) -> Rule:
    listed = {name: value if isinstance(value, list) else [value] for name, value in tags.items()}
    return tuple(sorted((name, tuple(map(str, values))) for name, values in listed.items()))


def _rules(spec: CampaignFile) -> list[Rule]:
    rules = sorted({_rule(tags) for tags in spec.annotators.values() if tags})
    if len(rules) > MOST_RULES:
        raise InputError(
            _("`annotators` may hold at most %(count)s different reservations. Tag the items.")
            % {"count": MOST_RULES}
        )
    return rules


def reservation_of(spec: CampaignFile, item: str, tags: Mapping[str, str]) -> int:
    if not spec.annotators:
        return 0
    facts = {**tags, "items": item}
    return sum(
        1 << bit
        for bit, rule in enumerate(_rules(spec))
        if all(facts.get(name) in values for name, values in rule)
    )


def reservation_for(spec: CampaignFile, annotator: str) -> int:
    tags = spec.annotators.get(annotator)
    return 1 << _rules(spec).index(_rule(tags)) if tags else 0


def reservation_warnings(spec: CampaignFile, used: set[int]) -> list[str]:
    """For rules that match nothing, and for items that too few people may judge."""
    bits = {name: bit for name in spec.annotators if (bit := reservation_for(spec, name))}
    warnings = [
        _("No item matches what is reserved for %(name)s. Check the tag and its value.")
        % {"name": name}
        for name, bit in bits.items()
        if not any(bit & reservation for reservation in used)
    ]
    for reservation in used - {0}:
        names = [name for name, bit in bits.items() if bit & reservation]
        if len(names) < spec.raters_per_item:
            warnings.append(
                _("Some items are reserved for %(names)s, but each needs %(count)s raters.")
                % {"names": ", ".join(names), "count": spec.raters_per_item}
            )
    return warnings
