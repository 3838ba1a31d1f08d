"""After any history, the judgments that count are a fair sample of each system's outputs."""

import math
import random
from itertools import combinations, count

import pytest

from evalhub.planning.fair_sample import StoredScreen, fair_sample

ITEMS = 150


class History:
    """Screens come and go as a campaign's do, and simulated raters take them in a random order."""

    def __init__(self, seed, compared):
        self.random, self.compared = random.Random(seed), compared
        self.raters = self.random.choice([1, 2])
        self.tasks, self.texts, self.last_task = count(1), count(1), 0
        self.age, self.steps = {}, 0
        self.items = {item: self.random.random() for item in range(ITEMS)}
        self.systems = {name: {item: self.text() for item in self.items} for name in "AB"}
        self.earlier = list(self.systems.values())
        self.answers, self.after, self.begun, self.live = {}, {}, {}, {}
        self.store()

    def text(self):
        self.age[text := next(self.texts)] = self.steps
        return text

    def store(self):
        live, known = {}, {item for item, _shown in self.answers}
        for item in sorted(self.items, key=self.items.get):
            makers = {}
            for name, own in self.systems.items():
                makers.setdefault(own[item], []).append(name)
            for shown in combinations(sorted(makers), 2 if self.compared else 1):
                live[key := (item, shown)] = {text: makers[text] for text in shown}
                if key not in self.live:
                    self.answers.setdefault(key, [])
                    self.after[key] = self.last_task if item in known else 0
        self.live = live

    def change(self):
        self.steps += 1
        act = self.random.choice(["system"] * 4 + ["drop system", "add items", "drop items"])
        if act == "system":
            # Added or replaced, with texts of its own and of any system, present or past.
            model, share = self.random.choice(self.earlier), self.random.choice([0.2, 0.5, 0.8])
            self.systems[self.random.choice("ABCD")] = own = {
                item: model[item] if item in model and self.random.random() > share else self.text()
                for item in self.items
            }
            self.earlier.append(own)
        elif act == "drop system" and len(self.systems) > 2:
            del self.systems[self.random.choice(sorted(self.systems))]
        elif act == "add items":
            for item in range(ITEMS * self.steps, ITEMS * self.steps + 30):
                self.items[item] = self.random.random()
                for own in self.systems.values():
                    own[item] = self.text()
        elif act == "drop items":
            for item in self.random.sample(sorted(self.items), 20):
                del self.items[item]
        self.store()

    def work(self, share):
        """One more rater on this share of the items."""
        chosen = {item for item in self.items if self.random.random() < share}
        for key in self.live:
            if key[0] in chosen and len(self.answers[key]) < self.raters:
                self.last_task = next(self.tasks)
                self.answers[key].append(self.last_task)
                self.begun.setdefault(key[0], self.last_task)

    def screens(self):
        return [
            StoredScreen(
                key[0], own, self.answers[key], self.after[key], self.begun.get(key[0], math.inf)
            )
            for key, own in self.live.items()
        ]

    def largest_bias(self, set_aside):
        """In standard errors: how far what counts of a system or pair leans to texts of one age."""
        cells = {}
        for screen in self.screens():
            shown = [(name, text) for text, names in screen.makers.items() for name in names]
            for side in combinations(sorted(shown), 2 if self.compared else 1):
                names, texts = zip(*side, strict=True)
                if len(set(texts)) == len(texts) and screen.item < ITEMS:
                    n = sum(all((t, one) not in set_aside for one in names) for t in screen.answers)
                    cells.setdefault(names, []).append((max(map(self.age.get, texts)), n))
        worst = 0
        for own in cells.values():
            total, squares = sum(n for _age, n in own), sum(n * n for _age, n in own)
            for age in {age for age, _n in own} if total else ():
                true = sum(one == age for one, _n in own) / len(own)
                seen = sum(n for one, n in own if one == age) / total
                worst = max(worst, abs(seen - true) / (0.5 * math.sqrt(squares) / total))
        return worst


@pytest.mark.parametrize("compared", [False, True])
def test_no_history_ranks_a_system_on_its_older_texts(compared):
    unmended = 0
    for seed in range(12):
        history = History(seed, compared)
        history.work(history.random.choice([0.5, 1]))
        for _step in range(4):
            history.change()
            history.work(history.random.choice([0, 0, 0.3, 1]))
            found = fair_sample(history.screens(), history.raters, compared=compared)
            assert history.largest_bias(found.set_aside) < 3.5, seed
            unmended += history.largest_bias(set()) > 3.5
        history.work(1), history.work(1)
        found = fair_sample(history.screens(), history.raters, compared=compared)
        assert (found.set_aside, found.overlooked) == (set(), {})
    assert unmended > 5


@pytest.mark.parametrize(
    ("changed", "judged", "kept", "overlooked"),
    [(20, 0, 0, 0), (20, 5, 20, 0), (20, 20, 80, 0), (1, 0, 99, 0.01), (2, 0, 0, 0)],
)
def test_unchanged_texts_count_in_step_with_the_changed_ones(changed, judged, kept, overlooked):
    screens = [
        StoredScreen(item, {item: ["A"]}, [item + 1], item_begun=item + 1)
        if item >= changed
        else StoredScreen(item, {item: ["A"]}, [200 + item] if item < judged else [], 100, item + 1)
        for item in range(100)
    ]
    found = fair_sample(screens, 1, compared=False)
    assert 100 - changed - len(found.set_aside) == kept
    assert found.overlooked.get("A", 0) == pytest.approx(overlooked)
