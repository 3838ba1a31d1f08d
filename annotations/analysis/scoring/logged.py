"""The scores that came with a log's outputs, as metrics."""

from collections import defaultdict

from django.db.models import TextField
from django.db.models.functions import Cast

from annotations.analysis.models import ScoreColumn
from annotations.analysis.score_store import save_column
from annotations.analysis.scoring.texts import ByOutput
from annotations.campaigns.models import Campaign, Output
from evalhub.formats.scores import metric_is_lower_better
from evalhub.outbound.judge_settings import judge_metrics

SIGNATURE = "from the log"


def store_logged_scores(campaign: Campaign) -> None:
    """Make the campaign's columns of such scores match its outputs."""
    own = campaign.score_columns.filter(kind=ScoreColumn.Kind.UPLOAD, signature=SIGNATURE)
    others = campaign.score_columns.exclude(pk__in=own).values_list("name", flat=True)
    taken, names = {*judge_metrics(campaign.spec), *campaign.spec.metrics, *others}, []
    for metric, values in _scores(campaign).items():
        names.append(f"{metric} (log)" if metric in taken else metric)
        column = ScoreColumn(
            campaign=campaign,
            name=names[-1],
            kind=ScoreColumn.Kind.UPLOAD,
            basis=campaign.texts_version,
            higher_is_better=not metric_is_lower_better(metric.partition(",")[0]),
            signature=SIGNATURE,
            count=sum(map(len, values.values())),
            data={"scores": values, "unmatched": []},
        )
        save_column(column)
    own.exclude(name__in=names).delete()


def _scores(campaign: Campaign) -> dict[str, ByOutput]:
    found: dict[str, ByOutput] = defaultdict(dict)
    outputs = Output.objects.filter(item__campaign=campaign, item__withdrawn=False).order_by("pk")
    scored = outputs.alias(stored=Cast("systems", TextField())).filter(stored__contains='"scores"')
    for output_id, systems in scored.values_list("pk", "systems"):
        for system, produced in systems.items():
            for metric, value in produced.get("scores", {}).items():
                found[metric].setdefault(system, {})[str(output_id)] = value
    return found
