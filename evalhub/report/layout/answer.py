"""The answer in a sentence. It claims only what a test supports."""

from evalhub.core.i18n import _, ngettext
from evalhub.report.layout.assisted import new_systems_answer
from evalhub.report.layout.standings import without_people
from evalhub.report.layout.style import style_answer
from evalhub.report.layout.words import (
    amounts,
    comparatives,
    gold_method_name,
    isolated,
    label_of,
    main_agreement,
    ranked_names,
    score_digits,
    series,
)
from evalhub.report.numbers import count, interval, number
from evalhub.report.phrases import prose, translated
from evalhub.report.results import Results
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.ranking import Pair, Test


def answers(report: Results) -> list[str]:
    """What people found, then what the judge says of any system that they have not seen."""
    estimates = {label_of(one): new_systems_answer(one) for one in report.criteria.values()}
    more = [
        _("%(criteria)s: %(answer)s") % {"criteria": label, "answer": text}
        if len(estimates) > 1
        else text
        for label, text in estimates.items()
        if text
    ]
    return more if more and not report.design["n"] else _answers_of_people(report) + more


def _answers_of_people(report: Results) -> list[str]:
    """One sentence or two for each criterion; criteria with the same answer share them."""
    judged = [result for result in report.criteria.values() if result["n"]]
    if not judged:
        nothing = _("There are no counted judgments yet, so there is nothing to report.")
        return without_people(report) or [nothing]
    judged = [result for result in judged if result["systems"]] or judged
    if len(report.criteria) == 1:
        return [answer(judged[0], in_full=True)]
    labels: dict[str, list[str]] = {}
    for result in judged:
        labels.setdefault(answer(result, in_full=False), []).append(label_of(result))
    return [
        _("%(criteria)s: %(answer)s") % {"criteria": series(names, most=12), "answer": text}
        for text, names in labels.items()
    ]


def answer(result: CriterionResult, *, in_full: bool) -> str:
    """`in_full` adds the size of the lead, which differs from one criterion to the next."""
    if result["level"] == "text":
        return _("%(raters)s wrote texts for %(items)s. They are in the gold file.") % amounts(
            result
        )
    if not result["systems"]:
        return _about_agreement(result)
    if len(result["systems"]) == 1:
        return _about_one_system(result)
    tested = [pair for pair in result["comparisons"] if _is_tested(pair)]
    if not tested:
        reason = next(filter(None, (pair.get("reason") for pair in result["comparisons"])), "")
        return prose([_("The systems cannot be compared."), translated(reason)])
    return prose([_strongest_claim(result, tested, in_full), style_answer(result)])


def _is_tested(pair: Pair) -> bool:
    return pair["p"] is not None or pair["low"] is not None


def _about_agreement(result: CriterionResult) -> str:
    name, figure = main_agreement(result)
    if figure["value"] is None:
        reason = translated(figure["reason"] or "")
        return _("Agreement cannot be computed. %(reason)s") % {"reason": reason}
    return _(
        "Agreement is %(band)s: %(statistic)s is %(value)s over %(items)s. The gold comes from"
        " %(method)s."
    ) % {
        **amounts(result),
        "band": translated(figure["band"] or ""),
        "statistic": name,
        "value": number(figure["value"]),
        "method": gold_method_name(result["gold"]),
    }


def _about_one_system(result: CriterionResult) -> str:
    system, digits = result["systems"][0], score_digits(result["systems"])
    values = {
        "name": isolated(system["name"]),
        "score": number(system["raw"] if system["score"] is None else system["score"], digits),
        "interval": interval(system["low"], system["high"], digits),
    }
    if system["low"] is None:
        return _("%(name)s scores %(score)s. It is the only system that is ranked.") % values
    return (
        _(
            "%(name)s scores %(score)s, 95%% interval %(interval)s. It is the only system"
            " that is ranked."
        )
        % values
    )


def _strongest_claim(result: CriterionResult, tested: list[Pair], in_full: bool) -> str:
    """What holds for other raters, unless more can be said of these."""
    others = {(pair["a"], pair["b"]) for pair in tested if pair["significant"]}
    these = {(pair["a"], pair["b"]) for pair in tested if pair["these_raters"]["significant"]}
    untested = len(tested) < len(result["comparisons"])
    if _has_winner(result, others):
        lead = _lead(result, result["comparisons"][0]) if in_full else ""
        claim = prose([_about_a_winner(result), lead])
    elif _has_winner(result, these):
        return prose([_these_raters_winner(result, in_full), _limit(result)])
    elif {loser for _winner, loser in these} > {loser for _winner, loser in others}:
        narrower = _("For these raters: %(claim)s") % {
            "claim": _contenders(result, these, untested)
        }
        return prose([narrower, _limit_of_a_verdict(result)])
    else:
        claim = _contenders(result, others, untested)
    if others and result["n_raters"] == 1 and result["raters_named"]:
        return prose([claim, _("One rater is too few to say that others would agree.")])
    return claim


def _has_winner(result: CriterionResult, wins: set[tuple[str, str]]) -> bool:
    first, *rivals = ranked_names(result)
    return all((first, rival) in wins for rival in rivals)


def _contenders(result: CriterionResult, wins: set[tuple[str, str]], untested: bool) -> str:
    names, beaten = ranked_names(result), {loser for _winner, loser in wins}
    unbeaten = [name for name in names if name not in beaten]
    values = comparatives(result) | {
        "unbeaten": series(unbeaten),
        "beaten": series([name for name in names if name in beaten], 4),
        "close": series([n for n in names if n != unbeaten[0] and (unbeaten[0], n) not in wins]),
    }
    if untested and not wins:
        message = _(
            "No %(best)s system can be named: some systems cannot be compared, and those that can"
            " do not differ significantly."
        )
    elif not wins:
        message = _(
            "No system is significantly %(better_than)s another. That does not show that they are"
            " equal: more judgments may tell them apart."
        )
    elif len(unbeaten) == 1:
        message = _("%(unbeaten)s leads, but is not significantly %(better_than)s %(close)s.")
    elif untested:
        message = _(
            "No %(best)s system can be named, as some systems cannot be compared."
            " Still in contention: %(unbeaten)s."
        )
    elif all((top, other) in wins for top in unbeaten for other in beaten):
        message = _(
            "%(unbeaten)s share the lead: no test tells them apart, and each is significantly"
            " %(better_than)s %(beaten)s."
        )
    else:
        message = ngettext(
            "No single system is %(best)s: %(unbeaten)s are in contention. Only %(beaten)s is"
            " significantly %(worse_than)s another system.",
            "No single system is %(best)s: %(unbeaten)s are in contention. Each of %(beaten)s"
            " is significantly %(worse_than)s at least one system.",
            len(beaten),
        )
    return message % values


def _about_a_winner(result: CriterionResult) -> str:
    first, second = map(isolated, ranked_names(result)[:2])
    values = comparatives(result) | {"first": first, "second": second}
    if len(result["systems"]) == 2:
        return _("%(first)s is significantly %(better_than)s %(second)s.") % values
    return (
        _("%(first)s is %(best)s: it is significantly %(better_than)s every other system.") % values
    )


def _these_raters_winner(result: CriterionResult, in_full: bool) -> str:
    """The test is of the raters' mean, so "both" and "all" take each one's own word for it."""
    first, second = map(isolated, ranked_names(result)[:2])
    pair, raters, alone = result["comparisons"][0], result["n_raters"], len(result["systems"]) > 2
    values = comparatives(result) | {
        "first": first,
        "rivals": _("every other system") if alone else second,
        "n": count(raters),
        "wins": count(pair["wins"]),
        "losses": count(pair["losses"]),
    }
    if not (result["raters_named"] and result.get("each_rater_agrees")):
        values["who"] = _("Taken together, these raters")
    else:
        values["who"] = _("Both raters") if raters == 2 else _("All %(n)s raters") % values
    if result["level"] != "rank" or not result["direction_known"]:
        claim = _("%(who)s clearly find %(first)s %(better_than)s %(rivals)s.")
    elif in_full and not alone and not pair["ties"]:
        return _("%(who)s clearly prefer %(first)s, %(wins)s to %(losses)s.") % values
    else:
        claim = _("%(who)s clearly prefer %(first)s to %(rivals)s.")
    return prose([claim % values, _lead(result, pair["these_raters"]) if in_full else ""])


def _limit(result: CriterionResult) -> str:
    if result["n_raters"] == 2 and result["raters_named"]:
        return _("Two raters are too few to say that others would.")
    return _("These raters are too few, or differ too much, to say that others would.")


def _limit_of_a_verdict(result: CriterionResult) -> str:
    """Follows a sentence about the systems, where a bare "would" has no verb to point to."""
    if result["n_raters"] == 2 and result["raters_named"]:
        return _("Two raters are too few to say that others would agree.")
    return _("These raters are too few, or differ too much, to say that others would agree.")


def _lead(result: CriterionResult, test: Test) -> str:
    """How far the first system is ahead of the second."""
    pair = result["comparisons"][0]
    if pair["difference"] is None or test["low"] is None or test["high"] is None:
        return ""
    if result["level"] == "rank":
        if not pair["wins"] + pair["ties"] + pair["losses"]:
            return _("It never met %(second)s, so its lead rests on their other opponents.") % {
                "second": isolated(pair["b"])
            }
        # A gap in log-odds would mean little in the opening sentence.
        return _("Against %(second)s it wins %(wins)s, ties %(ties)s and loses %(losses)s.") % {
            "second": isolated(pair["b"]),
            "wins": count(pair["wins"]),
            "ties": count(pair["ties"]),
            "losses": count(pair["losses"]),
        }
    digits, sign = score_digits(result["systems"]), 1 if pair["difference"] >= 0 else -1
    low, high = sorted([sign * test["low"], sign * test["high"]])
    return _("Its lead over %(second)s is %(lead)s, 95%% interval %(interval)s.") % {
        "second": isolated(pair["b"]),
        "lead": number(abs(pair["difference"]), digits),
        "interval": interval(low, high, digits),
    }
