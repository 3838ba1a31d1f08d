"""The campaign files of the guides, as they stand there."""

import json
import random
import re
import statistics
from collections import Counter

import pytest

from annotations.analysis.reports import current_report
from annotations.campaigns.models import Campaign
from tests.support.campaigns import counted, rater_for, raters
from tests.support.manual import campaign_file, page
from tests.support.site import outputs, score

SYSTEMS = outputs("ABC", 12)


@pytest.fixture
def recipe(tmp_path):
    def write(guide, title, **files):
        lines = {
            "source.txt": [f"Source {n}" for n in range(1, 13)],
            **{f"{name.lower()}.txt": texts for name, texts in SYSTEMS.items()},
            **files,
        }
        for name, rows in lines.items():
            rows = [row if isinstance(row, str) else json.dumps(row) for row in rows]
            (tmp_path / name).write_text("\n".join(rows) + "\n")
        (tmp_path / "campaign.yaml").write_text(campaign_file(guide, title))
        return tmp_path / "campaign.yaml"

    return write


def test_models_files_in_any_order_become_pairs_of_answers_to_one_prompt(launch, recipe):
    files = {}
    for lacking, name in enumerate("abcd"):
        ids = random.Random(name).sample([n for n in range(6) if n != lacking], 5)
        files[f"{name}.jsonl"] = [
            {"id": n, "prompt": f"prompt {n}", "response": f"{name} answers prompt {n}"}
            for n in ids
        ]
    campaign = launch(recipe("llms", "chat-models", **files))

    def tie(task):
        return {one["key"]: {task["questions"][0]["name"]: 1} for one in task["outputs"]}

    tasks = raters(campaign, 1)[0].answer(tie)
    assert len(tasks) == 4 * 3 + 2 * 6
    for task in tasks:
        assert [one["text"][2:] for one in task["outputs"]] == [f"answers {task['source']}"] * 2


def test_mt_benchs_folder_becomes_pairs_of_conversations(launch, recipe, tmp_path):
    (tmp_path / "model_answer").mkdir()
    files = {"question.jsonl": [{"question_id": 1, "category": "x", "turns": ["One?", "Two?"]}]}
    for name in "abc":
        answer = {"question_id": 1, "model_id": name, "choices": [{"turns": [name, name]}]}
        files[f"model_answer/{name}.jsonl"] = [answer]
    campaign = launch(recipe("llms", "mt-bench", **files))
    tasks = raters(campaign, 1)[0].answer(lambda task: {key: {"preference": 2} for key in "ab"})
    assert [len(one["turns"]) for task in tasks for one in task["outputs"]] == [2] * 6
    assert {row["verdict"] for row in counted(campaign)} == {"both_bad"}


def test_agents_are_judged_with_their_rules_and_calls(launch, recipe):
    def run(tool):
        call = {"id": "1", "function": {"name": tool, "arguments": "{}"}}
        messages = [
            {"role": "system", "content": "Never cancel."},
            {"role": "user", "content": "Cancel it."},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": "Done"},
        ]
        return [[{"task_id": 0, "trial": 0, "reward": 0, "info": {}, "traj": messages}]]

    files = {"small-airline.json": run("cancel"), "large-airline.json": run("refund")}
    campaign = launch(recipe("llms", "airline-agents", **files))
    answer = {"a": {"done": False, "wrong_step": 1, "error_kind": "broke_rule"}}
    assert "Never cancel." in json.dumps(raters(campaign, 1)[0].answer(lambda task: answer))
    wrong = [row for row in counted(campaign) if row["criterion"] == "wrong_step"]
    assert {r["system"]: r["wrong_tool"] for r in wrong} == {"small": "cancel", "large": "refund"}


def test_logged_dialogues_give_the_ssa_of_their_majority_labels(launch, recipe):
    def dialogue(bot, number):
        messages = [{"role": "system", "content": "secret prompt"}]
        for turn in range(3):
            messages += [
                {"role": "user", "content": f"question {turn}"},
                {"role": "assistant", "content": f"{bot} {number} {turn}"},
            ]
        return {"id": number, "messages": messages}

    files = {f"{bot.lower()}.jsonl": [dialogue(bot, n) for n in range(4)] for bot in "ABC"}
    campaign = launch(recipe("llms", "support-bots", **files))
    rng, sensible, specific = random.Random(1), Counter(), Counter()

    def label(task):
        text = task["outputs"][0]["text"]
        assert len(task["context"]) == 2 * int(text[-1]) + 1
        is_sensible = rng.random() < 0.7
        is_specific = is_sensible and rng.random() < 0.6
        sensible[text] += is_sensible
        specific[text] += is_specific
        return {"a": {"sensible": is_sensible, "specific": is_specific}}

    for person in raters(campaign, 3):
        tasks = person.answer(label)
        assert "secret" not in json.dumps(tasks)
        assert [task["outputs"][0]["text"][-1] for task in tasks] == list("012") * 12
    majorities = [
        (text[0], votes >= 2) for one in (sensible, specific) for text, votes in one.items()
    ]
    expected = {
        bot: statistics.mean(won for name, won in majorities if name == bot) for bot in "ABC"
    }
    systems = current_report(campaign)["criteria"]["ssa"]["systems"]
    assert {one["name"]: one["raw"] for one in systems} == pytest.approx(expected)


def test_documents_are_shown_whole_and_recorded_as_clusters(launch, recipe):
    campaign = launch(recipe("translations", "news-documents", **{"documents.txt": "xxxxxxyyyyyy"}))
    tasks = raters(campaign, 1)[0].answer(score(50))
    assert {len(task["context"]) for task in tasks} == {5}
    assert Counter(row["document"] for row in counted(campaign)) == {"x": 12, "y": 12}


def test_a_sample_keeps_each_domains_share(db, evalhub, recipe):
    file = recipe("planning", "news-sample", **{"domain.txt": ["news"] * 8 + ["talk"] * 4})
    assert "36 tasks" in evalhub("create", file, "--dry-run").out
    assert not Campaign.objects.exists()
    items = Campaign.objects.get(slug=evalhub("create", file, "--json").json["campaign"]).items
    assert Counter(item.tags["domain"] for item in items.all()) == {"news": 4, "talk": 2}


def test_annotators_get_only_their_language_pair(db, evalhub, recipe):
    files = {
        f"{name}.{pair}.txt": [f"{pair} {name} {n}" for n in range(12)]
        for name in "ab"
        for pair in ("en-de", "en-zh")
    }
    made = evalhub("create", recipe("reference/campaign-file", "news", **files), "--json").json
    names = {one["campaign"]: [a["name"] for a in one["annotators"]] for one in made["campaigns"]}
    assert names == {"news-en-de": ["german-1"], "news-en-zh": ["chinese-1"]}
    tasks = rater_for(Campaign.objects.get(slug="news-en-zh").annotators.get()).answer(score(1))
    assert {task["outputs"][0]["text"][:5] for task in tasks} == {"en-zh"}


def test_a_wmt_style_task_has_ten_systems_and_two_pairs(db, evalhub, recipe, tmp_path):
    names = [f"{pair}_#_news_#_{n}" for pair in ("en-cs_CZ", "en-ru_RU") for n in range(3)]
    files = {"wmt25-genmt.jsonl": [{"doc_id": n, "src_text": f"{n}\n\nMore"} for n in names]}
    for system in range(10):
        rows = [{"doc_id": n, "hypothesis": f"{system} {n}\n\n{system} more"} for n in names]
        files[f"submissions/system{system}.jsonl"] = rows
    (tmp_path / "submissions").mkdir()
    made = evalhub("create", recipe("translations", "general-mt", **files), "--json").json
    assert sorted(made["series_links"]) == ["both-1", "both-2"]
    czech = Campaign.objects.get(slug="general-mt-en-cs_cz")
    for annotator in czech.annotators.all():
        rater_for(annotator).answer(
            lambda task: {one["key"]: {"errors": [], "score": 50} for one in task["outputs"]}
        )
    scores = Counter(row["system"] for row in counted(czech) if row["criterion"] == "score")
    assert scores == {f"system{n}": 3 * 2 * 2 for n in range(10)}
    out = tmp_path / "scores"
    assert evalhub("export", "general-mt", "--format", "appraise", "--out", out).code == 0
    assert len(list(out.iterdir())) == 2


def test_a_new_system_joins_last_months_judgments(launch, evalhub, recipe):
    january = launch(outputs("AB", 12), name="news-january")
    for person in raters(january, 3):
        person.answer(score(70))
    file = recipe("changes", "news-february")
    assert len(counted(launch(file))) == 12 * 2 * 3
    file.write_text(file.read_text() + "raters_per_item: 4\n")
    for flags in (["--dry-run"], []):
        assert "raters_per_item" in evalhub("update", "news-february", file, *flags).out
    assert evalhub("update", "news-february", file).out == "Nothing changes.\n"


def test_logged_outcomes_give_rates_and_a_users_conversations_count_together(
    evalhub, tmp_path, monkeypatch
):
    command = re.search(r"evalhub (analyze chats.csv .*)", page("analyze"))[1].split()
    rows = [
        f"c{bot}{n},{bot},{'yes' if n // 5 < handed else 'no'},{bot}{n // 5}"
        for bot, handed in (("old", 12), ("new", 6))
        for n in range(200)
    ]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "chats.csv").write_text("\n".join(["conversation,bot,handed_over,account", *rows]))
    for flags, is_clear in (((), True), (("--column", "document=account"), False)):
        result = evalhub(*command, *flags, "--json").json["criteria"]["handed_over"]
        rates = [(one["name"], one["raw"]) for one in result["systems"]]
        assert rates == [("new", pytest.approx(0.15)), ("old", pytest.approx(0.3))]
        assert result["comparisons"][0]["significant"] == is_clear
