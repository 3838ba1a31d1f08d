"""Which columns hold the answers, and what their headers stand for."""

import re

import pandas as pd

from evalhub.core.i18n import _
from evalhub.formats.directions import stated_direction, words_of
from evalhub.formats.judgments import vocabulary
from evalhub.formats.judgments.parsed import no_judgments
from evalhub.formats.judgments.patterns import PLACEHOLDER, matches
from evalhub.formats.judgments.proposal import contents
from evalhub.formats.judgments.proposal.draft import Draft
from evalhub.formats.judgments.proposal.grids import read_grid, rows_are_people, sharing_answers
from evalhub.formats.judgments.proposal.headers import pattern_for
from evalhub.formats.judgments.proposal.item_fit import ENOUGH_ROWS
from evalhub.formats.judgments.proposal.shapes import families
from evalhub.formats.judgments.sheet import listed
from evalhub.formats.judgments.vocabulary import holds_numbers
from evalhub.formats.names import plain_name


def find_answers(draft: Draft) -> None:
    if draft.answers_are_fixed:
        return
    if len(draft.stated["item"]) > 1 and not possible_answers(draft):
        # Several columns of items and no answers can only mean a column for each item.
        draft.assign("value", *draft.mapping["item"])
        draft.assign("item")
        draft.change(each="item")
        return
    candidates = possible_answers(draft)
    if read_raters_in_headers(draft, "value", candidates):
        return
    plain = [name for name in candidates if is_plain(draft, name)]
    # A criterion is rated on a scale, whatever else bears its name.
    plain = [
        n for n in plain if draft.named("value", [n]) or contents.holds_a_scale(draft.sheet, n)
    ]
    others = [name for name in candidates if name not in plain]
    if plain and not rows_are_people(draft, candidates):
        _from_plain_names(draft, plain, others)
    elif candidates:
        _from_unknown_names(draft, candidates)
    elif any(name not in draft.free for name in draft.named("value", draft.sheet.columns)):
        raise no_judgments(draft.sheet.error("").file)
    else:
        draft.doubt(_("No column seems to hold answers."))


def is_plain(draft: Draft, name: str) -> bool:
    label = draft.label(name)
    is_named = vocabulary.is_criterion_name(label) or vocabulary.is_criterion_name(name)
    is_named |= stated_direction(name) is not None
    return is_named or bool(draft.named("value", [name])) or vocabulary.is_rank_name(label)


def possible_answers(draft: Draft) -> list[str]:
    """The free columns that a rater could have filled in."""
    sheet = draft.sheet
    pool = [name for name in draft.free if not draft.pool or name in draft.pool]

    def could_be(name: str, summaries: bool) -> bool:
        label = draft.label(name)
        if is_plain(draft, name):
            # `Note` is a mark in German, and a remark in English. `answer` may be the output.
            is_label = contents.holds_labels(sheet, name) and not contents.holds_texts(sheet, name)
            has_many = len(sheet.answers(name)) * 5 <= len(sheet) and not contents.holds_texts(
                sheet, name
            )
            is_label |= has_many and not any(map(vocabulary.is_criterion_name, pool))
            is_list = contents.holds_records(sheet, name) and sheet.answers(name).index[0][0] == "["
            return (
                holds_numbers(sheet, name) or is_list or (is_label and plain_name(label) != "note")
            )
        is_clerical = contents.hints(label, "clerical") or (
            contents.hints(label, "summary") and not summaries
        )
        is_id = contents.hints(label, "id") and not draft.pool
        is_constant = len(sheet) >= ENOUGH_ROWS and sheet.distinct(name) == 1 and not draft.pool
        is_answer = contents.holds_a_scale(sheet, name) or contents.holds_options(sheet, name)
        is_answer |= draft.is_tools_pool and contents.holds_label_sets(sheet, name)
        return is_answer and not (is_clerical or is_id or is_constant or _describes(draft, name))

    found = [name for name in pool if could_be(name, summaries=False)]
    if not any(contents.holds_a_scale(sheet, name) or is_plain(draft, name) for name in found):
        found = [name for name in pool if could_be(name, summaries=True)]
    return found


def _describes(draft: Draft, name: str) -> bool:
    """Whether the column goes with the item, the system or the rater, and so is no answer."""
    sheet, label = draft.sheet, draft.label(name)
    if vocabulary.rater_and_criterion(name):
        return False
    is_tag = not draft.pool and contents.hints(label, "tag") and not holds_numbers(sheet, name)
    if is_tag or any(words_of(name)[:-1] == words_of(source) for source in draft["source"]):
        return True
    owners = [draft["rater"]]
    if not contents.holds_a_scale(sheet, name):
        owners.append(draft["system"])
    if draft["system"] and not contents.determines(sheet, draft["item"], draft["system"][0]):
        owners.append(draft["item"])
    return len(sheet) >= ENOUGH_ROWS and any(
        2 < sheet.distinct(*own) * 2 <= len(sheet) and contents.determines(sheet, own, name)
        for own in owners
    )


def read_raters_in_headers(draft: Draft, role: str, candidates: list[str]) -> bool:
    """`rater1, rater2`, or `fluency_r1, fluency_r2` for each criterion."""
    parts = {name: own for name in candidates if (own := vocabulary.rater_and_criterion(name))}
    if draft.has("rater") or len({rater for rater, _criterion in parts.values()}) < 2:
        return False
    by_criterion: dict[str, list[str]] = {}
    for name, (rater, criterion) in parts.items():
        by_criterion.setdefault(criterion and name.replace(rater, "{rater}", 1), []).append(name)
    if list(by_criterion) == [""]:
        draft.assign(role, *parts)
        draft.change(each="rater")
        return True
    by_criterion.pop("", None)
    criteria = [PLACEHOLDER.sub("", pattern).strip("_-. ") for pattern in by_criterion]
    if (
        draft.lacks("system")
        and criteria[1:]
        and not any(map(contents.mentions_a_criterion, criteria))
    ):
        return False
    patterns = []
    for pattern, names in by_criterion.items():
        # Beside `fluency_mean`, the pattern must keep the `r` of `fluency_r1`.
        numbered = (one.replace("{n}", "{rater}") for one in families(names))
        fitting = (one for one in (pattern, *numbered) if list(matches(one, draft.free)) == names)
        patterns.append(next(fitting, ""))
    if not all(patterns):
        return False
    draft.assign(role, *patterns)
    draft.reshape(patterns)
    return True


def _from_plain_names(draft: Draft, plain: list[str], others: list[str]) -> None:
    sheet = draft.sheet
    generic = draft.named("value", plain)
    copies = [
        name
        for name in (*generic[1:], *others)
        if any(
            sheet[name].equals(sheet[o])
            for o in plain
            if o != name and (o not in generic or o == generic[0])
        )
    ]
    rivals = [name for name in generic[1:] if name not in copies]
    criteria = [name for name in plain if name not in generic]
    if generic and draft.has("criterion"):
        criteria = []
    elif generic and criteria and not contents.holds_a_scale(sheet, generic[0]):
        rivals, generic = generic, []
    chosen = [name for name in plain if name in (*generic[:1], *criteria)]
    alike = [
        name for name in others if name not in copies and _is_on_the_scale(draft, name, chosen)
    ]
    if draft.pool:
        chosen, alike, rivals = [name for name in (*plain, *others) if name not in copies], [], []
    draft.assign("value", *(name for name in draft.free if name in (*chosen, *alike)))
    # One unknown name in a battery of known criteria is a criterion too.
    is_battery = len(criteria) > 2 * len(alike) + 1 and draft.has("rater")
    if rivals:
        message = _("The answers could be in %(first)s or in %(others)s.")
        draft.doubt(message % {"first": listed(chosen), "others": listed(rivals)})
    if alike and not is_battery:
        message = _("%(others)s may hold answers too, as %(first)s does.")
        draft.doubt(message % {"first": listed(chosen), "others": listed(alike)})
    if any(vocabulary.is_rank_name(draft.label(n)) for n in chosen) and generic and criteria:
        message = _("%(columns)s may be criteria of their own, or ranks made from the scores.")
        draft.doubt(message % {"columns": listed(chosen)})


def _is_on_the_scale(draft: Draft, name: str, answers: list[str]) -> bool:
    """Whether a column of unknown name could be one more question like these."""
    sheet = draft.sheet
    if any(contents.is_summary_of(sheet, name, one) for one in answers):
        return False
    label = draft.label(name)
    if is_plain(draft, name) or (
        contents.mentions_a_criterion(label) and contents.holds_a_scale(sheet, name)
    ):
        return True
    scales = [contents.numbers_in(sheet, one) for one in answers if holds_numbers(sheet, one)]
    if not holds_numbers(sheet, name) or not scales:
        own = set(sheet.answers(name).index)
        return any(len(own & set(sheet.answers(one).index)) * 2 > len(own) for one in answers)
    numbers, known = contents.numbers_in(sheet, name), pd.concat(scales).drop_duplicates()
    if numbers.isin([0, 1]).all() and draft.has("rater"):
        return not contents.determines(sheet, [*draft["item"], *draft.judged], name)
    low, high = known.min(), known.max()
    has_steps = [bool((one * 2 % 1 == 0).all()) for one in (known, numbers)]
    # Few answers may well leave out the end of a scale.
    margin = 0.1 * (high - low) if has_steps[0] else 0.5 * (high - low)
    margin = max(margin, has_steps[0] and len(sheet) < 200)
    is_inside = low - margin <= numbers.min() and high / 2 < numbers.max() <= high + margin
    return bool(is_inside and has_steps[0] == has_steps[1])


def _from_unknown_names(draft: Draft, candidates: list[str]) -> None:
    sheet = draft.sheet
    scales = [name for name in candidates if contents.holds_a_scale(sheet, name)]
    if rows_are_people(draft, candidates):
        read_grid(draft, candidates)
        return
    if not draft["item"]:
        scales = _without_numbering(draft, scales)
    chosen = candidates if draft.is_tools_pool else scales or _varying(draft, candidates)
    draft.assign("value", *chosen)
    is_placed = bool(draft["item"]) and draft.has("rater")
    if len(chosen) == 1:
        is_whole = (
            not holds_numbers(sheet, chosen[0])
            or (contents.numbers_in(sheet, chosen[0]) % 1 == 0).all()
        )
        is_coded = any(
            holds_numbers(sheet, name) for name in draft["system"] if "system" not in draft.fixed
        )
        if not (draft.pool or (is_placed and chosen == candidates and is_whole and not is_coded)):
            message = _("No column is named as the answers. They may be in %(column)s.")
            draft.doubt(message % {"column": chosen[0]})
        return
    lacking = [role for role in ("system", "rater") if draft.lacks(role)]
    labels = [draft.label(name) for name in chosen]
    role = contents.role_of(labels, lacking)
    if draft.is_tools_pool and not families(chosen):
        if "system" not in lacking or role == "criterion":
            return
        role = role if all(contents.hints(label, "system") for label in labels) else "criterion"
    pattern = (
        pattern_for(chosen, [*chosen, *draft.free], lacking)
        if all(n in draft.original for n in chosen)
        else None
    )
    # A tool's numbered questions are criteria, unless their headers cross two things.
    if (
        draft.is_tools_pool
        and pattern
        and len(PLACEHOLDER.findall(pattern)) == 1
        and not families(chosen)
    ):
        pattern = None
    if pattern and not PLACEHOLDER.fullmatch(pattern) and re.search("{(system|rater)}", pattern):
        draft.assign("value", pattern)
        draft.reshape([pattern])
    elif role != "criterion":
        draft.change(each=role)
    message = _("The columns %(columns)s could each be a criterion, a rater or a system.")
    draft.doubt(message % {"columns": listed(chosen)})


def _without_numbering(draft: Draft, scales: list[str]) -> list[str]:
    """Where no column names the items, numbers that all stand equally often may do so."""
    sheet = draft.sheet
    uneven = [
        name for name in scales if sheet.answers(name).nunique() > 1 or len(sheet) < ENOUGH_ROWS
    ]
    return uneven or scales


def _varying(draft: Draft, labels: list[str]) -> list[str]:
    """Of columns of words, those on which people differ, or else the last."""
    keys = [*draft["item"], *draft.judged]
    names = [
        name
        for name in labels
        if not any(contents.hints(name, hint) for hint in ("system", "rater"))
    ] or labels
    if not draft.has("rater"):
        return sharing_answers(draft, names)
    return [
        name for name in names if keys and not contents.determines(draft.sheet, keys, name)
    ] or names[-1:]
