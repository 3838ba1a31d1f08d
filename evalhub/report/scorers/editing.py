"""The effort of post-editing: edits and time over all texts."""

from evalhub.criteria import Criterion
from evalhub.i18n import _, gettext_noop
from evalhub.report.blocks import Block, Table
from evalhub.report.evidence import Evidence
from evalhub.report.model import Json
from evalhub.report.numbers import count, number, percent
from evalhub.report.scorers.scorer import Scorer, numbers_in, ranked_names


def _effort(evidence: Evidence, criterion: Criterion) -> Json | None:
    rows = numbers_in(evidence.counted(criterion), "edits", "edit_length")
    systems = {}
    for name, own in rows.groupby("system"):
        length, timed = own["edit_length"].sum(), own.dropna(subset="seconds")
        timed_length = timed["edit_length"].sum()
        systems[name] = {
            "edits": own["edits"].sum(),
            "length": length,
            "corpus_hter": own["edits"].sum() / length if length else None,
            "untouched": (own["edits"] == 0).mean(),
            "median_seconds": timed["seconds"].median(),
            "seconds_per_token": timed["seconds"].sum() / timed_length if timed_length else None,
            "n": len(own),
        }
    return {"systems": systems} if systems else None


def _table(result: Json) -> list[Block]:
    systems = result["figures"]["systems"]
    rows = [
        [
            name,
            number(one["corpus_hter"], 3),
            percent(one["untouched"]),
            number(one["median_seconds"], 1),
            number(one["seconds_per_token"], 2),
            count(one["n"]),
        ]
        for name in ranked_names(result)
        if (one := systems.get(name))
    ]
    columns = [
        _("System"),
        _("All edits over all tokens"),
        _("Needed no edit"),
        _("Median seconds"),
        _("Seconds a token"),
        "n",
    ]
    note = _("Tokens are those of the edited text: words, or characters in Chinese and Japanese.")
    return [Table(_("Editing effort"), columns, rows, note)]


HTER = Scorer(
    raw_label=gettext_noop("Mean HTER"),
    figures=_effort,
    blocks=_table,
    method=gettext_noop(
        "HTER is the translation edit rate between an output and its post-edit, with shifts,"
        " ignoring case and capped at 1."
    ),
)
