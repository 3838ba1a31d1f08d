"""Google's MQM tables: a row for each error, marked in its text by `<v>…</v>`."""

import re
from collections import defaultdict

from evalhub.formats.judgments.choices import Choices
from evalhub.formats.judgments.layouts.spans import Span, penalty, spans_json
from evalhub.formats.judgments.roles import Roles
from evalhub.formats.judgments.sheet import Found, Sheet, joined, per_value
from evalhub.formats.names import plain_name
from evalhub.formats.own_export import unguarded
from evalhub.i18n import _
from evalhub.phrases import phrase

_MARK = re.compile(r"</?v>")
_NO_ERROR = ("noerror", "hotwtest", "")
_SEVERITIES = ("major", "minor", "neutral", "critical", *_NO_ERROR)


def read(sheet: Sheet, choices: Choices) -> Found | None:
    severity, category = sheet.named("severity"), sheet.named("category")
    if not severity or not category or "value" in choices.columns:
        return None
    named = {
        "item": sheet.named("globalSegId", "seg_id", "docSegId"),
        "document": sheet.named("doc"),
        "text": sheet.named("target"),
    }
    roles = Roles(sheet, choices, {role: [name] for role, name in named.items() if name})
    if missing := [role for role in ("item", "system", "rater") if not roles[role]]:
        raise sheet.unclear(*missing)
    rows = roles.base().apply(lambda column: per_value(column, unguarded))
    scope = ["pair"] if "pair" in rows else []
    if "document" in rows and rows.groupby([*scope, "item"])["document"].nunique().max() > 1:
        rows["item"] = joined(rows, ["document", "item"], ":")
    ratings = rows.groupby([*scope, "item", "system", "rater"], sort=False).ngroup()
    texts = rows.reindex(columns=["source", "text"], fill_value="")
    errors: dict[int, list[Span]] = defaultdict(list)
    columns = (ratings, sheet[severity], sheet[category], texts["source"], texts["text"])
    for row, (rating, level, kind, source, text) in enumerate(zip(*columns, strict=True)):
        if plain_name(level) not in _SEVERITIES:
            message = _("“%(value)s” is no severity. Write Major, Minor, Neutral or No-error.")
            raise sheet.error(message % {"value": level[:40]}, row)
        if plain_name(level) not in _NO_ERROR:
            errors[rating].append(_place(source, text) | _weighed(level, kind))
    rows = rows[~ratings.duplicated()]
    spans = [errors[rating] for rating in ratings[rows.index]]
    rows = rows.assign(
        criterion="mqm",
        value=[penalty("mqm", own) for own in spans],
        spans=list(map(spans_json, spans)),
    )
    for name in {"source", "text"} & set(rows):
        rows[name] = per_value(rows[name], lambda text: _MARK.sub("", text))
    found = Found(sheet, rows, phrase("Google's MQM table"), "mqm")
    found.tags = ["domain"] if "domain" in rows else []
    if "critical" in set(map(plain_name, sheet.answers(severity).index)):
        found.warnings.append(phrase("Critical errors were weighed as major ones."))
    return found


def _weighed(severity: str, category: str) -> Span:
    return {"severity": plain_name(severity).replace("critical", "major"), "category": category}


def _place(source: str, text: str) -> Span:
    for side, marked in (("output", text), ("source", source)):
        before, mark, rest = marked.partition("<v>")
        if mark:
            return {"start": len(before), "end": len(before + rest.split("</v>")[0]), "side": side}
    return {"start": None, "end": None, "side": "missing"}
