"""Live chat against a local endpoint that misbehaves."""

import json
import threading

import pytest
import yaml

from tests.support.endpoint import completion, endpoint
from tests.support.servers import eventually


class Chatter:
    def __init__(self, rater):
        self.rater, self.task = rater, rater.work()["task"]
        self.path = f"/api/v1/work/{self.task['id']}"

    def say(self, text, turn=0):
        return self.rater.client.post(f"{self.path}/chat", json={"text": text, "turn": turn})

    def state(self):
        return self.rater.client.get(f"{self.path}/chat").json()

    def settled(self):
        return eventually(lambda: (state := self.state())["pending"] is False and state)


@pytest.fixture
def chatters(site, tmp_path):
    def start(bot, count=1):
        bots = {"secret-bot": {"url": bot.url, "model": "secret-model", "system": "secret prompt"}}
        settings = {"name": "chat", "protocol": "chat_quality", "bots": bots, "raters_per_item": 20}
        (tmp_path / "chat.yaml").write_text(yaml.safe_dump(settings))
        made = site.create(tmp_path / "chat.yaml", annotators=count)
        return [Chatter(site.rater(one)) for one in made["annotators"]]

    return start


def texts(state):
    return [turn["text"] for turn in state["turns"]]


def test_stalled_bots_hold_up_nobody_and_lose_no_turn(chatters):
    released = threading.Event()

    def answer(received):
        if received.json["messages"][-1]["content"] == "slow":
            released.wait(120)
        return completion("Hello")

    with endpoint(answer) as bot:
        quick, *stalled = chatters(bot, 11)
        for chatter in stalled:
            chatter.say("slow")
        quick.say("quick")
        assert texts(quick.settled()) == ["quick", "Hello"]
        assert stalled[0].state()["pending"]
        assert stalled[0].say("again", turn=1).status_code == 409
        released.set()
        assert [texts(chatter.settled()) for chatter in stalled] == [["slow", "Hello"]] * 10
    assert bot.requests[0].json["messages"][0] == {"role": "system", "content": "secret prompt"}
    assert "secret" not in json.dumps([quick.task, quick.state()])


def test_a_429_is_retried_and_a_resent_turn_is_stored_once(chatters):
    replies = iter([(429, {}, {"Retry-After": "0"}), completion("Hello")])
    with endpoint(lambda received: next(replies)) as bot:
        (chatter,) = chatters(bot)
        chatter.say("Hi")
        chatter.settled()
        assert texts(chatter.say("Hi").json()) == ["Hi", "Hello"]
    assert len(bot.requests) == 2


def test_null_content_keeps_the_turn_for_another_try_and_costs_the_rater_nothing(chatters):
    reply = [completion(None)]
    with endpoint(lambda received: reply[0]) as bot:
        patient, leaving = chatters(bot, 2)
        for chatter in (patient, leaving):
            chatter.say("Hi")
            assert (chatter.settled()["failed"], texts(chatter.state())) == (True, ["Hi"])
        reply[0] = completion("Hello")
        patient.say("Hi")
        assert texts(patient.settled()) == ["Hi", "Hello"]
    assert leaving.rater.client.post(f"{leaving.path}/flag", json={"comment": "Mute"}).is_success
