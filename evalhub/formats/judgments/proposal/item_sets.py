"""Systems that were judged on different sets of items cannot be ranked as one."""

import numpy as np
import pandas as pd

from evalhub.core.i18n import _
from evalhub.errors import Setting
from evalhub.formats.judgments.proposal import contents
from evalhub.formats.judgments.proposal.draft import Draft
from evalhub.formats.judgments.proposal.item_fit import is_shared
from evalhub.formats.judgments.vocabulary import holds_numbers


def check_item_sets(draft: Draft) -> None:
    sheet = draft.sheet
    # Whoever named the items or the answers has looked, and the report allows for items.
    is_stated = draft.stated["item"] or draft.stated.answer_columns
    if is_stated or draft.mapping.by or not (draft["item"] and draft["system"]):
        return
    names = (name for name in (*draft.free, *draft["domain"]) if _sorts_items(draft, name))
    missed = {name: _missed_outputs(draft, name) for name in names}
    if missed and max(missed.values()) >= max(2, len(sheet) / 500):
        name = max(missed, key=missed.__getitem__)
        message = _(
            "Systems were judged on different items, by %(column)s. One ranking would mix how "
            "good they are with how hard their items were."
        )
        draft.doubt(message % {"column": name}, None, Setting("by", value=name))


def _sorts_items(draft: Draft, name: str) -> bool:
    sheet, item = draft.sheet, draft["item"]
    is_label = contents.holds_labels(sheet, name, 20) and not holds_numbers(sheet, name)
    if not is_label or contents.is_clerical(name):
        return False
    is_family = contents.determines(sheet, draft["system"], name) and not is_shared(draft, item)
    is_apart = bool(draft["pair"]) and contents.determines(sheet, draft["pair"], name)
    return sheet.distinct(*item, name) <= 1.05 * sheet.distinct(*item) and not (
        is_family or is_apart
    )


def _missed_outputs(draft: Draft, name: str) -> float:
    """The most outputs that a system would be expected to have in a set where it has none."""
    sheet = draft.sheet
    firsts = ~pd.Series(sheet.codes(*draft["item"], *draft["system"])).duplicated().to_numpy()
    pairs, systems, sets = (
        sheet.codes(*columns)[firsts] for columns in (draft["pair"], draft["system"], [name])
    )
    most = 0.0
    for pair in np.unique(pairs):
        counts = pd.crosstab(systems[pairs == pair], sets[pairs == pair]).to_numpy()
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        most = max(most, expected[counts == 0].max(initial=0))
    return most
