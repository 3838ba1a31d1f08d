"""Which criteria can give preferences. Forms ask too, so this loads no pandas."""

from collections.abc import Iterable

from evalhub.core.criteria import Criterion


def ordering_criteria(criteria: Iterable[Criterion]) -> list[Criterion]:
    return [one for one in criteria if one.level not in ("nominal", "text") and one.direction_known]
