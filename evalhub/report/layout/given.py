"""The answers as they were given: who was asked, how they are spread, and the comments."""

from collections.abc import Iterator

from evalhub.core.i18n import _
from evalhub.report.blocks import Block, Cell, Links, Paragraph, Quote, Quotes, Section, Table
from evalhub.report.layout.links import exact, link
from evalhub.report.layout.words import isolated, label_of, ranked_names
from evalhub.report.numbers import count, percent
from evalhub.report.phrases import prose
from evalhub.report.results import Results
from evalhub.report.schema.answers import Band, Comments
from evalhub.report.schema.criterion import CriterionResult

OPEN_COMMENTS = 10


def _condition(question: str, answers: list[str]) -> str:
    whole = {
        "answered": _("Asked only where “%(question)s” was answered."),
        "any": _("Asked only where something was marked under “%(question)s”."),
    }
    if len(answers) == 1 and answers[0] in whole:
        return whole[answers[0]] % {"question": question}
    words = {"yes": _("yes"), "no": _("no"), "no_tie": _("no tie"), "both_bad": _("Both are bad")}
    return _("Asked only where “%(question)s” was answered: %(answers)s.") % {
        "question": question,
        "answers": _(", ").join(words.get(one, one.replace("..", "–")) for one in answers),
    }


def asked_note(result: CriterionResult) -> Iterator[Block]:
    if not (asked := result.get("asked")):
        return
    sentences = [_condition(question, answers) for question, answers in asked["show_if"].items()]
    if asked["optional"]:
        sentences.append(_("Raters could leave this question out."))
    if result["level"] != "text":
        sentences.append(
            _(
                "The figures count only those who answered it, so they describe those outputs "
                "and not all of a system's."
            )
        )
    yield Paragraph(prose(sentences), "note")


def distribution_section(result: CriterionResult) -> Iterator[Block]:
    if not (found := result.get("distribution")):
        return
    counts = {one["system"]: one["counts"] for one in found["systems"]}
    systems = [name for name in dict.fromkeys([*ranked_names(result), *counts]) if name in counts]
    bands = found["bands"]
    titles = [_band_title(band, result) for band in bands]
    highest = max(max(own) / sum(own) for own in counts.values())

    def cells(system: str) -> Iterator[Cell]:
        total = sum(counts[system])
        for band, title, n in zip(bands, titles, counts[system], strict=True):
            label = f"{isolated(system)}: {title}" if system else title
            behind = link(label, system=system, answer=_band_filter(band, result["name"]))
            # Where others have names, no filter selects the answers without a system.
            is_linked = n and (system or len(systems) == 1)
            yield Cell(_share(n, total), n / total / highest, link=behind if is_linked else None)
        yield Cell(count(total))

    rows: list[list[str | Cell]] = [[name or _("All judgments"), *cells(name)] for name in systems]
    caption = _("%(criterion)s: the share of each answer") % {"criterion": label_of(result)}
    notes = [_("Tied outputs share a rank.")] if result["level"] == "rank" else []
    if not bands[0]["is_single"]:
        notes.append(_("An answer on the border of two columns counts in the higher one."))
    table = Table(caption, [_("System"), *titles, "n"], rows, prose(notes))
    yield Section(_("Distribution of answers"), [table], is_detail=True)


def _share(n: int, total: int) -> str:
    return "<1%" if 0 < n / total < 0.005 else percent(n / total)


def _band_title(band: Band, result: CriterionResult) -> str:
    low = f"{band['low']:z.4g}" if abs(band["low"]) < 1000 else f"{band['low']:.10g}"
    if result["level"] == "binary" and band["low"] in (0, 1):
        return _("yes") if band["low"] else _("no")
    if band["is_single"]:
        return _("Rank %(rank)s") % {"rank": low} if result["level"] == "rank" else low
    if band["below"] is None:
        return f"≥ {low}"
    return f"{low}{' – ' if band['low'] < 0 else '–'}{band['below']:z.10g}"


def _band_filter(band: Band, criterion: str) -> list[str]:
    if band["is_single"]:
        return [f"{criterion}={exact(band['low'])}"]
    upper = [] if band["below"] is None else [f"{criterion}<{exact(band['below'])}"]
    return [f"{criterion}>={exact(band['low'])}", *upper]


def written(report: Results, criterion: str = "") -> list[Block]:
    """The answers to a question that asks for a text, or else a file's `comment` column."""
    lists = [one for one in report.sections.get("comments", []) if one["criterion"] == criterion]
    return [block for one in lists for block in _comments(one)]


def _comments(found: Comments) -> Iterator[Block]:
    quotes = [
        Quote(
            one["text"],
            " · ".join(map(isolated, [_("Item %(item)s") % one, *one["systems"], one["rater"]])),
            link(item=one["item"], system=one["systems"], rater=one["rater"]),
        )
        for one in found["shown"]
    ]
    counts = {"shown": count(len(quotes)), "all": count(found["n"])}
    if found["n"] > len(quotes):
        yield Paragraph(_("These are %(shown)s of %(all)s, the latest first.") % counts, "note")
    yield Quotes(quotes[:OPEN_COMMENTS])
    if rest := quotes[OPEN_COMMENTS:]:
        title = _("%(count)s more") % {"count": count(len(rest))}
        yield Section(title, [Quotes(rest)], folded=True)
    yield Links([link(_("Read them all beside their outputs"), has="comment")])
