"""The Shannon game's table."""

from typing import cast

from evalhub.core.i18n import _
from evalhub.report.blocks import Block, Table
from evalhub.report.layout.words import ranked_names
from evalhub.report.numbers import count, interval, number
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.retention import Retention


def retention_blocks(result: CriterionResult) -> list[Block]:
    systems = cast(Retention, result["figures"])["systems"]
    rows = [
        [name, number(one["value"], 2), interval(one["low"], one["high"], 2), count(one["n"])]
        for name in ranked_names(result)
        if (one := systems.get(name))
    ]
    note = _(
        "0 is no better than having no summary, and 1 is every word right, as with the source at"
        " hand. The intervals allow for the choice of items, but not of raters."
    )
    columns = [_("System"), _("Retention"), _("95% interval"), _("Items")]
    return [Table(_("Information retained"), columns, rows, note)]
