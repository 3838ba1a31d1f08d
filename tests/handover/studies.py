"""Finished campaigns, whose raters are simulated."""

import random

from annotations.collection import answers, work
from annotations.collection.access import load_annotator
from annotations.collection.annotators import invite
from annotations.collection.models import Chat, Task


def judge(annotator, rng, changed=lambda given: given, said="Hello"):
    """Answer all that they are given. A text is as good as its first letter is early."""
    while shown := work.next_work(loaded := load_annotator(annotator.token))["task"]:
        protocol = loaded.campaign.protocol
        if protocol.chat:
            turns = [("user", said), ("assistant", "Hi")] * protocol.chat.min_turns
            turns = [{"role": role, "text": text, "source": ""} for role, text in turns]
            task = Task.objects.get(public_id=shown["id"])
            Chat.objects.update_or_create(task=task, defaults={"turns": turns})
        screen = answers.with_transcript(loaded, loaded.task(shown["id"])).screen
        quality = {one.key: 0.85 - ord(f"{one.text}A"[0]) % 65 % 4 / 4 for one in screen.outputs}
        given = changed(protocol.simulate(screen, quality, rng))
        answers.submit(loaded, shown["id"], answers.Submission(given, seconds=rng.uniform(10, 30)))


def finished(campaign, names=("Zoe Quist", "Yann Okoro", "Xu Mei"), seed=0, **how):
    rng, people = random.Random(seed), invite(campaign, list(names))
    # Twice, for work that opens only once others have done theirs.
    for annotator in people * 2:
        judge(annotator, rng, **how)
    campaign.refresh_from_db()
    return campaign


def figures(report):
    """Every number in a report, by its place, but for lists that are sorted by raters' names."""

    def walk(value, place):
        if isinstance(value, dict):
            for key, entry in value.items():
                if key not in ("raters", "rater_pairs", "phrases"):
                    yield from walk(entry, (*place, key))
        elif isinstance(value, list):
            for number, entry in enumerate(value):
                yield from walk(entry, (*place, number))
        elif isinstance(value, int | float):
            yield place, value

    return dict(walk(report, ()))
