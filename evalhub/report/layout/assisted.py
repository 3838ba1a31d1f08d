"""What the report says of a judge's help, and of systems that only the judge has seen."""

from collections.abc import Iterator

from evalhub.core.i18n import _
from evalhub.outbound.judge_settings import JUDGE
from evalhub.report.blocks import Block, Cell, Interval, IntervalChart, Paragraph, Section, Table
from evalhub.report.layout.words import comparatives, counted, isolated, series
from evalhub.report.numbers import MISSING, count, digits_for, interval, number, percent
from evalhub.report.phrases import prose, translated
from evalhub.report.schema.assisted import ControlVariate, Difference, Estimate, NewSystems
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.ranking import System


def assisted_blocks(result: CriterionResult) -> Iterator[Block]:
    variate = result.get("control_variate")
    if variate and "people_alone" in variate:
        blocks: list[Block] = [Paragraph(_gain(variate, result)), _three_ways(variate, result)]
        yield Section(_("People and %(metric)s together") % _named(variate), blocks)
    if new := result.get("new_systems"):
        yield Section(_("Systems that people have not judged"), list(_new_blocks(new, result)))


def _named(variate: ControlVariate) -> dict[str, str]:
    return {"metric": _("the judge") if _is_judge(variate) else variate["metric"]}


def _is_judge(variate: ControlVariate) -> bool:
    return variate["metric"].partition(":")[0] == JUDGE


def _gain(variate: ControlVariate, result: CriterionResult) -> str:
    if variate["variance_ratio"] is None:
        return _("People's judgments do not vary, so there is nothing to narrow.")
    share = _(
        "With %(metric)s as a control variate, the variance of the estimates is %(share)s of "
        "what the judgments alone give."
    ) % {**_named(variate), "share": percent(variate["variance_ratio"])}
    if not variate["worth"]:
        return prose([share, _("It saved no human judgments.")])
    worth = _("It was worth about %(worth)s by people, on top of their %(n)s.") % {
        "worth": counted(variate["worth"], result["unit"]),
        "n": count(result["n"]),
    }
    if not variate["correlation"]:
        return prose([share, worth])
    plan = _("Plan the next study with a judge's correlation of %(correlation)s.")
    return prose([share, worth, plan % {"correlation": number(variate["correlation"])}])


def _three_ways(variate: ControlVariate, result: CriterionResult) -> Table:
    alone = [variate["people_alone"]["systems"], variate["judge_alone"]["systems"]]
    digits = digits_for(system["score"] for system in result["systems"])
    own_digits = digits_for(system["score"] for system in alone[1])
    people, judge = ({system["name"]: system for system in systems} for systems in alone)
    rows: list[list[str | Cell]] = [
        [
            system["name"],
            Cell(with_interval(system, digits), strong=True),
            with_interval(people.get(system["name"]), digits),
            with_interval(judge.get(system["name"]), own_digits),
        ]
        for system in result["systems"]
    ]
    note = _(
        "The ranking above is the combined one: it estimates what people would say of every item, "
        "whatever %(metric)s favours. The last column is on its own scale, and those intervals "
        "leave out how far it strays from people."
    )
    last = _("Judge alone") if _is_judge(variate) else _("%(metric)s alone") % variate
    columns = [_("System"), _("Combined"), _("People alone"), last]
    return Table(_("Scores with 95% intervals"), columns, rows, note % _named(variate))


def with_interval(system: Estimate | System | None, digits: int) -> str:
    if system is None:
        return MISSING
    bounds = "" if system["low"] is None else interval(system["low"], system["high"], digits)
    return f"{number(system['score'], digits)} {bounds}".strip()


def new_systems_answer(result: CriterionResult) -> str:
    new = result.get("new_systems")
    if not new:
        return ""
    if not new["systems"]:
        message = _(
            "People have not judged %(names)s, and the judge alone cannot say how they would."
        )
        return message % {"names": series(new["names"])}
    best, digits = new["systems"][0], _digits(new, result)
    values = comparatives(result) | {
        "name": isolated(best["name"]),
        "score": number(best["score"], digits),
        "interval": interval(best["low"], best["high"], digits),
    }
    estimate = _(
        "People have not judged %(name)s. The calibrated judge puts it at %(score)s, 95%% interval "
        "%(interval)s."
    )
    rivals = [system["name"] for system in result["systems"] or new["systems"][1:]]
    if not rivals:
        return estimate % values
    pair = next(p for p in new["comparisons"] if {p["a"], p["b"]} == {best["name"], rivals[0]})
    if not pair["significant"]:
        verdict = _("Whether it is %(better_than)s %(rival)s is still open.")
    elif pair["a"] == best["name"]:
        verdict = _("That is significantly %(better_than)s %(rival)s.")
    else:
        verdict = _("That is significantly %(worse_than)s %(rival)s.")
    return prose([estimate % values, verdict % (values | {"rival": isolated(rivals[0])})])


def _digits(new: NewSystems, result: CriterionResult) -> int:
    scores = [one["score"] for one in new["systems"]] + [one["score"] for one in result["systems"]]
    return digits_for(scores)


def _new_blocks(new: NewSystems, result: CriterionResult) -> Iterator[Block]:
    if new["reason"]:
        yield Paragraph(translated(new["reason"]), "warning")
    if new["open"]:
        message = _("To settle it, have people judge about %(n)s items.")
        how = (
            _("“Ask people” on the campaign's Judge tab sends them.")
            if new["without_people"]
            else ""
        )
        yield Paragraph(prose([message % {"n": count(new["open"]["human_items"])}, how]))
    if not (new["systems"] and new["calibration"]):
        return
    digits = _digits(new, result)
    dots = [Interval(one["name"], one["score"], one["low"], one["high"]) for one in new["systems"]]
    yield IntervalChart(_("Estimate of people's score"), dots)
    yield Table(
        _("Estimates from the calibrated judge"),
        [_("System"), _("Estimate of people's score"), _("95% interval")],
        [[d.name, number(d.value, digits), interval(d.low, d.high, digits)] for d in dots],
        _calibration_note(new),
    )
    if new["comparisons"]:
        columns = [_("Pair"), _("Difference"), _("95% interval"), _("Significant")]
        rows = [_difference_row(pair, digits) for pair in new["comparisons"]]
        table = Table(_("Differences from the other systems"), columns, rows)
        yield Section(_("Every pair"), [table], folded=True) if len(rows) > 12 else table


def _calibration_note(new: NewSystems) -> str:
    assert new["calibration"]
    values = {"n": new["calibration"]["systems"], "day": new["calibration"]["earlier_campaign"]}
    if values["day"]:
        origin = _(
            "The judge was calibrated on %(n)s systems that people judged in a campaign of %(day)s."
        )
    else:
        origin = _("The judge was calibrated on the %(n)s systems that people judged here.")
    caveat = _(
        "The intervals include its error between systems. They do not hold for a system that was "
        "trained to please this judge, or for texts of another kind."
    )
    return prose([origin % values, caveat])


def _difference_row(pair: Difference, digits: int) -> list[str | Cell]:
    return [
        f"{isolated(pair['a'])} − {isolated(pair['b'])}",
        number(pair["difference"], digits),
        interval(pair["low"], pair["high"], digits),
        _("yes") if pair["significant"] else _("no"),
    ]
