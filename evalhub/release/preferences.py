"""Training data: each decided pair of texts as `prompt`, `chosen` and `rejected`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product
from statistics import fmean
from typing import Any

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord, OutputRecord
from evalhub.core.study import Study
from evalhub.errors import InputError
from evalhub.protocols.parts import CHECK_WEIGHT
from evalhub.protocols.questions.gaps import NO_SUMMARY
from evalhub.release.disclosure import marks_in
from evalhub.release.messages import Example, all_alike, example_of
from evalhub.release.ordering import ordering_criteria
from evalhub.report.decided_pairs import votes_as_decided
from evalhub.report.gold import gold_by_output
from evalhub.report.observations import Observations

PREFERENCE_COLUMNS = (
    *("prompt", "chosen", "rejected", "chosen_votes", "rejected_votes", "tie_votes", "margin"),
    *("criterion", "item", "chosen_system", "rejected_system"),
)
POST_EDIT = "[post-edit]"
Values = dict[Any, float]
"""What was said of one output, by rater. Higher is better."""


@dataclass(frozen=True)
class _Votes:
    first: int
    second: int
    ties: int
    margin: float

    def turned(self) -> "_Votes":
        return _Votes(self.second, self.first, self.ties, -self.margin)

    @property
    def favour_the_first(self) -> bool:
        return self.first > self.second and self.first >= self.ties and self.margin > 0


_Tally = Callable[[str, str, str], _Votes]
"""Of an item and two of its systems."""


def preference_rows(
    study: Study, items: Iterable[ItemRecord], criterion_name: str = ""
) -> Sequence[Mapping[str, Any]]:
    """By one criterion, since two could order a pair both ways: the first, unless one is named."""
    criterion, observations = _criterion(study, criterion_name), Observations(study)
    answers = observations.counted(criterion)
    if criterion.level == "rank":
        pairs_of = partial(_compared, _by_comparisons(observations, criterion))
    elif "edit" in answers and answers["edit"].notna().any():
        edits = _decided_edits(answers, study.design.options.get("adjudicated", ()), criterion)
        pairs_of = partial(_edited, edits, edits.groupby(["item", "system"]).indices)
    else:
        pairs_of = partial(_compared, _by_scores(observations, criterion))
    about = {"criterion": criterion.name}
    return all_alike([row | about | {"item": item.key} for item in items for row in pairs_of(item)])


def _criterion(study: Study, name: str) -> Criterion:
    possible = ordering_criteria(study.design.criteria)
    if not possible:
        raise InputError(_("Labels and texts have no order, so they give no preferences."))
    for criterion in possible:
        if name in ("", criterion.name):
            return criterion
    message = _("No criterion %(name)s orders the outputs. Choose one of: %(names)s.")
    raise InputError(message % {"name": name, "names": ", ".join(one.name for one in possible)})


def _by_comparisons(observations: Observations, criterion: Criterion) -> _Tally:
    outcomes: dict[tuple[str, ...], list[float]] = defaultdict(list)
    votes = votes_as_decided(observations, criterion)[["item", "first", "second", "outcome"]]
    for *pair, outcome in votes.itertuples(index=False):
        outcomes[tuple(pair)].append(2 * outcome - 1)
    return lambda *pair: _votes(outcomes.get(pair, []))


def _by_scores(observations: Observations, criterion: Criterion) -> _Tally:
    """Scores compare within a rater."""
    answers = _decided_scores(observations, criterion)
    merit = answers["value"]
    if CHECK_WEIGHT in answers:
        # A check with a negative weight describes a fault.
        merit = merit.mask(answers[CHECK_WEIGHT].astype(float) < 0, 1 - merit)
    means = merit.groupby([answers[name] for name in ("item", "system", "rater_code")]).mean()
    values: dict[str, dict[str, Values]] = defaultdict(lambda: defaultdict(dict))
    for (item, system, rater), value in means.items():
        values[item][system][rater] = value if criterion.higher_is_better else -value
    leniency = _leniency(values)
    return lambda item, a, b: _votes(_gaps(values[item][a], values[item][b], leniency))


def _decided_scores(observations: Observations, criterion: Criterion) -> pd.DataFrame:
    """The gold takes the place of answers that a decision bears on, be it through another one."""
    answers, place = observations.counted(criterion), ["item", "system", "output", "part"]
    decisions = observations.design.options.get("adjudicated", ())
    if answers.empty or not decisions:
        return answers
    gold = gold_by_output(observations)[criterion]
    sources = {*criterion.derived_from, criterion.only_if}
    follows = gold["output"].isin({d["output"] for d in decisions if d["criterion"] in sources})
    decided = gold.loc[gold["adjudicated"] | follows, [*place, "value"]].drop_duplicates(place)
    values = answers[place].merge(decided, "left")["value"].astype(float).set_axis(answers.index)
    return answers.assign(value=values.fillna(answers["value"]))


def _leniency(values: dict[str, dict[str, Values]]) -> Values:
    """How far above each system's mean a rater tends to score."""
    rows = [
        (system, rater, value)
        for own in values.values()
        for system, by_rater in own.items()
        for rater, value in by_rater.items()
    ]
    frame = pd.DataFrame(rows, columns=["system", "rater", "value"])
    above = frame["value"] - frame.groupby("system")["value"].transform("mean")
    return above.groupby(frame["rater"]).mean().to_dict()


def _gaps(first: Values, second: Values, leniency: Values) -> list[float]:
    gaps = [round(first[who] - second[who], 9) for who in first if who in second]
    if gaps or not (first and second):
        return gaps
    # Nobody judged both, so the gap must also outlast the difference between their raters.
    gaps = [round(a - b, 9) for a, b in product(first.values(), second.values())]
    by_raters = fmean(leniency[who] for who in first) - fmean(leniency[who] for who in second)
    return gaps if fmean(gaps) * round(fmean(gaps) - by_raters, 9) > 0 else []


def _votes(gaps: Sequence[float]) -> _Votes:
    wins, losses = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    return _Votes(wins, losses, len(gaps) - wins - losses, round(fmean(gaps or [0]), 9))


def _distinct(item: ItemRecord) -> list[list[OutputRecord]]:
    """Systems that gave the same output were judged once, and give one row."""
    alike: dict[str, list[OutputRecord]] = {}
    for output in item.outputs:
        alike.setdefault(repr((output.text, output.context, output.material)), []).append(output)
    # SQLite and PostgreSQL give an item's outputs in different orders.
    return sorted(alike.values(), key=_names)


def _compared(tally: _Tally, item: ItemRecord) -> Iterator[dict[str, Any]]:
    written = [alike for alike in _distinct(item) if alike[0].system != NO_SUMMARY]
    for first, second in combinations(written, 2):
        votes = tally(item.key, first[0].system, second[0].system)
        if not votes.favour_the_first:
            first, second, votes = second, first, votes.turned()
        if votes.favour_the_first and (example := example_of(item, first[0], second[0])):
            yield _row(example, votes, _names(first), _names(second))


def _decided_edits(
    answers: pd.DataFrame, decisions: Iterable[Mapping[str, Any]], criterion: Criterion
) -> pd.DataFrame:
    """As if every editor had made the decided edit, or had left alone what needs none."""
    own = [one for one in decisions if one["criterion"] == criterion.name]
    decided = {one["output"]: one for one in own if "edit" in one or not one["value"]}
    edits = answers["output"].map({key: one.get("edit") for key, one in decided.items()})
    rates = answers["output"].map({key: one["value"] for key, one in decided.items()}).astype(float)
    return answers.assign(
        edit=answers["edit"].mask(rates.notna(), edits),
        value=rates.fillna(answers["value"]),
        untouched=answers["untouched"].mask(rates.notna(), edits.isna().astype(int)),
    )


def _edited(
    answers: pd.DataFrame, places: Mapping[Any, Any], item: ItemRecord
) -> Iterator[dict[str, Any]]:
    """Each edit against its output, where more editors changed that than left it alone."""
    for alike in _distinct(item):
        output = alike[0]
        own = answers.iloc[places.get((item.key, output.system), [])]
        changed = own[own["untouched"] != 1]
        for edit, rate in changed.groupby("edit")["value"].mean().items():
            votes = _Votes(len(changed), len(own) - len(changed), 0, rate)
            example = example_of(item, OutputRecord("", str(edit), output.context), output)
            # A text with something taken out for privacy is no longer the better one.
            is_whole = marks_in(str(edit)) <= marks_in(output.text)
            if example and is_whole and votes.first > votes.second:
                yield _row(example, votes, POST_EDIT, _names(alike))


def _names(outputs: Sequence[OutputRecord]) -> str:
    return "+".join(sorted(output.system for output in outputs))


def _row(example: Example, votes: _Votes, chosen: str, rejected: str) -> dict[str, Any]:
    counts = {"chosen_votes": votes.first, "rejected_votes": votes.second, "tie_votes": votes.ties}
    systems = {"chosen_system": chosen, "rejected_system": rejected}
    return {**example, **counts, "margin": float(votes.margin), **systems}
