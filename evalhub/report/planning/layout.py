"""Plans and replays as blocks, for the terminal and the page alike."""

from typing import Any

from evalhub.core.criteria import JudgmentUnit, judgment_unit
from evalhub.core.i18n import _
from evalhub.planning.allocation import Goal
from evalhub.planning.replay import Ratio, Replay
from evalhub.planning.sizing import Plan
from evalhub.protocols.wording import criterion_label
from evalhub.report.blocks import ACCENT, CONTRAST, MUTED, Block, Cell, Paragraph, Plot, Table
from evalhub.report.layout.words import counted, unit_title
from evalhub.report.numbers import count, digits_for, interval, number, percent
from evalhub.report.phrases import prose


def plan_sentence(plan: Plan) -> str:
    size, wishes, assumptions = plan.size, plan.wishes, plan.assumptions
    values = {
        "items": count(size.items),
        "raters": count(size.raters),
        "each": size.raters_per_item,
        "judgments": counted(size.judgments, _unit(plan)),
        "hours": number(size.hours, 1),
        "cost": count(size.cost),
        "rate": f"{wishes.hourly_rate:g}",
        "difference": f"{plan.difference:.3g}",
        "criterion": criterion_label(assumptions.criterion),
        "rate_of_wins": percent(0.5 + plan.difference, 1),
        "power": percent(plan.power),
    }
    study = _(
        "Use %(items)s items and %(raters)s raters, %(each)s for each item: %(judgments)s, "
        "about %(hours)s hours of work, and a cost of %(cost)s at %(rate)s an hour."
    )
    if assumptions.criterion.level == "rank":
        shows = _("That shows a win rate of %(rate_of_wins)s with %(power)s power.")
    else:
        shows = _(
            "That shows a difference of %(difference)s in %(criterion)s with %(power)s power."
        )
    return prose([study % values, shows % values, _beside_a_judge(plan), _scope(plan)])


def _beside_a_judge(plan: Plan) -> str:
    if not plan.wishes.judge_correlation:
        return ""
    message = _("That is people's part (human_items: %(items)s). The judge gets every item.")
    return message % {"items": plan.size.items}


def _unit(plan: Plan) -> JudgmentUnit:
    shown = min(plan.assumptions.outputs_per_screen, plan.wishes.systems)
    return judgment_unit(plan.assumptions.criterion, shown)


def _scope(plan: Plan) -> str:
    if plan.these_raters is None:
        return ""
    values = {
        "raters": plan.size.raters,
        "items": count(plan.these_raters.items),
        "difference": f"{plan.these_raters.difference:.3g}",
    }
    if plan.scope == "these_raters":
        message = _(
            "The result will hold for these %(raters)s raters on other items. To show it for other "
            "raters too, add raters."
        )
    elif plan.wishes.difference:
        message = _("To show it only for these %(raters)s raters, %(items)s items would do.")
    else:
        message = _("For these %(raters)s raters alone, it shows a difference of %(difference)s.")
    return message % values


def plan_blocks(plan: Plan) -> list[Block]:
    size, wishes, assumptions = plan.size, plan.wishes, plan.assumptions
    digits = digits_for([plan.difference])
    basis = _(
        "The plan is for an even design with %(systems)s systems, at %(seconds)s seconds for "
        "%(one)s, and allows for testing every pair."
    ) % {
        "one": counted(1, _unit(plan)),
        "systems": wishes.systems,
        "seconds": count(assumptions.seconds),
    }
    rows: list[list[str | Cell]] = [
        [
            Cell(text, strong=step == size)
            for text in (
                number(step.difference, digits),
                *map(count, (step.items, step.raters, step.judgments)),
                *(number(step.hours, 1), count(step.cost)),
            )
        ]
        for step in plan.curve
    ]
    columns = [
        _difference(plan),
        _("Items"),
        _("Raters"),
        unit_title(_unit(plan)),
        _("Hours"),
        _("Cost"),
    ]
    caption = _("What other sizes show, with %(power)s power") % {"power": percent(wishes.power)}
    return [
        Paragraph(plan_sentence(plan), "answer"),
        *(Paragraph(warning, "warning") for warning in assumptions.warnings),
        Plot(caption, lambda axes: _draw_plan(axes, plan)),
        Table(caption, columns, rows),
        Paragraph(prose([basis, assumptions.source]), "note"),
    ]


def _difference(plan: Plan) -> str:
    if plan.assumptions.criterion.level == "rank":
        return _("Win rate above a half")
    return _("Smallest difference")


def _draw_plan(axes: Any, plan: Plan) -> None:
    axes.plot([s.judgments for s in plan.curve], [s.difference for s in plan.curve], color=ACCENT)
    point = (plan.size.judgments, plan.size.difference)
    axes.plot(*point, "o", color=CONTRAST)
    # A legend's dot would look like a second plan.
    axes.annotate(_("This plan"), point, xytext=(6, 6), textcoords="offset points")
    axes.set(
        xlabel=unit_title(_unit(plan)), ylabel=_difference(plan), xlim=(0, None), ylim=(0, None)
    )
    axes.locator_params(axis="x", nbins=5)
    axes.grid()


def _design_names() -> dict[str, str]:
    return {
        "baseline": _("Baseline"),
        "modelled": _("With the model"),
        "paired": _("And shared items"),
        "adaptive": _("Adaptive"),
    }


def replay_blocks(replay: Replay, goal: Goal, unit: JudgmentUnit) -> list[Block]:
    names, ratio = _design_names(), replay.ratios["adaptive"]
    if ratio.value is None:
        answer = _("The adaptive design did not reach the baseline's accuracy on this file.")
    elif goal == "best":
        answer = _("To find the best system, the adaptive design's budget_ratio is %(ratio)s.")
    else:
        answer = _("To order the systems, the adaptive design's budget_ratio is %(ratio)s.")
    note = _(
        "The ratio is our judgments over those that the baseline, an even and unpaired design, "
        "needs for the same accuracy, with its 95% interval over replays. Accuracy is 1 for the "
        "whole file's answer and 0 for a guess; a mistake counts by the gap that it gets wrong."
    )
    rows = [
        [count(budget), *(number(curve[step], 3) for curve in replay.accuracy.values())]
        for step, budget in enumerate(replay.budgets)
    ]
    caption = _("Accuracy by budget")
    blocks: list[Block] = [
        Paragraph(answer % {"ratio": _ratio(ratio)}, "answer"),
        Plot(caption, lambda axes: _draw_replay(axes, replay, unit)),
        Table(caption, [unit_title(unit), *(names[name] for name in replay.accuracy)], rows, note),
    ]
    if len(replay.ratios) > 1:
        steps = [[names[name], _ratio(each)] for name, each in replay.ratios.items()]
        blocks.append(Table(_("What each ingredient adds"), [_("Design"), "budget_ratio"], steps))
    return blocks


def _ratio(ratio: Ratio) -> str:
    return f"{number(ratio.value)} {interval(ratio.low, ratio.high)}"


def _draw_replay(axes: Any, replay: Replay, unit: JudgmentUnit) -> None:
    styles = {"baseline": (CONTRAST, "--"), "modelled": (MUTED, ":"), "paired": (MUTED, "-.")}
    for name, curve in replay.accuracy.items():
        color, line = styles.get(name, (ACCENT, "-"))
        axes.plot(replay.budgets, curve, line, color=color, label=_design_names()[name])
    axes.set(xlabel=unit_title(unit), ylabel=_("Accuracy"), xlim=(0, None), ylim=(None, 1.005))
    axes.locator_params(axis="x", nbins=5)
    axes.grid()
    axes.legend(loc="lower right")
