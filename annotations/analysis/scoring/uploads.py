"""Scores that were computed elsewhere, matched to outputs by item and system."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from django.utils.translation import gettext as _
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from annotations.analysis.models import ScoreColumn
from annotations.analysis.score_store import save_column
from annotations.analysis.scoring.texts import ByOutput, Texts
from annotations.campaigns.models import Campaign
from annotations.database import writing
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile
from evalhub.formats.scores import Score, metric_is_lower_better, read_scores, with_our_ids
from evalhub.outbound.judge_settings import judge_metrics
from evalhub.protocols.problems import explain

_EXAMPLES = 5


class ScoresFile(BaseModel):
    """An entry under `scores` in a campaign file. A bare name stands for `{file: NAME}`."""

    model_config = ConfigDict(extra="forbid")

    file: str
    lower_is_better: list[str] | None = None
    """None goes by the metrics' names."""
    id_offset: int | None = None
    """What to add to the file's ids, where it counts from 0 and the campaign from 1."""


def scores_files(spec: CampaignFile) -> list[ScoresFile]:
    entries = spec.scores if isinstance(spec.scores, list) else filter(None, [spec.scores])
    try:
        return TypeAdapter(list[ScoresFile]).validate_python(
            [{"file": entry} if isinstance(entry, str) else entry for entry in entries]
        )
    except ValidationError as error:
        raise InputError(f"scores: {explain(error)}") from None


def upload_scores(
    campaign: Campaign,
    path: Path,
    lower_is_better: Sequence[str] | None = None,
    id_offset: int | None = None,
) -> list[ScoreColumn]:
    """Store every metric of a file, or none. Each replaces an earlier upload of its name."""
    by_metric = defaultdict(list)
    pair = campaign.spec.pair
    own = [score for score in read_scores(path) if not (score.pair and pair) or score.pair == pair]
    items = campaign.items.filter(withdrawn=False).values_list("key", flat=True)
    for score in with_our_ids(own, set(items), path.name, id_offset):
        by_metric[score.metric].append(score)
    for name in set(by_metric) & {*campaign.spec.metrics, *judge_metrics(campaign.spec)}:
        message = _("The campaign computes “%(name)s” itself. Give the column another name.")
        raise InputError(message % {"name": name}, file=path.name)
    for name in set(lower_is_better or ()) - set(by_metric):
        message = _("There is no metric “%(name)s” in this file. It has: %(known)s.")
        raise InputError(message % {"name": name, "known": ", ".join(by_metric)}, file=path.name)
    texts = Texts(campaign)
    ids = {(row.item, row.system): id_ for id_, row in zip(texts.ids, texts.segments, strict=True)}
    columns = [_matched(campaign, name, scores, ids) for name, scores in by_metric.items()]
    if not any(column.count or column.systems for column in columns):
        item, system = next(iter(ids))
        message = _(
            "No row matches an output. Use the campaign's own names, such as item %(item)s and "
            "system %(system)s."
        )
        raise InputError(message % {"item": item, "system": system}, file=path.name)
    with writing():
        for column in columns:
            column.signature = f"uploaded:{path.name}"
            column.higher_is_better = not (
                metric_is_lower_better(column.name)
                if lower_is_better is None
                else column.name in lower_is_better
            )
            save_column(column)
    return columns


def _matched(
    campaign: Campaign, name: str, scores: Sequence[Score], ids: dict[tuple[str, str], int]
) -> ScoreColumn:
    values: ByOutput = defaultdict(dict)
    systems, unmatched, seen = {}, [], set()
    for score in scores:
        place = (score.item, score.system)
        if place in seen:
            message = _("“%(name)s” scores one output twice. Keep one language pair's rows.")
            raise InputError(message % {"name": name})
        seen.add(place)
        if place in ids:
            values[score.system][str(ids[place])] = score.value
        elif not score.item and score.system in campaign.systems:
            systems[score.system] = score.value
        else:
            unmatched.append({"item": score.item, "system": score.system})
    count = sum(map(len, values.values()))
    return ScoreColumn(
        campaign=campaign,
        name=name,
        kind=ScoreColumn.Kind.UPLOAD,
        basis=campaign.texts_version,
        warnings=list(_gaps(unmatched, count, len(ids))),
        count=count,
        systems=systems,
        data={"scores": dict(values), "unmatched": unmatched},
    )


def _gaps(unmatched: Sequence[dict[str, str]], scored: int, outputs: int) -> Iterator[str]:
    if unmatched:
        examples = "; ".join(", ".join(filter(None, row.values())) for row in unmatched[:_EXAMPLES])
        message = _("Rows that match no item and system: %(count)s, such as %(examples)s.")
        yield message % {"count": len(unmatched), "examples": examples}
    if 0 < scored < outputs:
        message = _("Outputs without a score: %(count)s of %(total)s.")
        yield message % {"count": outputs - scored, "total": outputs}
