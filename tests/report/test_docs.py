import re
import shlex

from tests.report.studies import judgments
from tests.support.needs import ROOT


def test_the_commands_and_code_of_the_analyze_page_run(evalhub, tmp_path, monkeypatch):
    rows = judgments(items=12).rename(columns={"value": "score"})
    rows["domain"] = ["news" if int(item) % 2 else "chat" for item in rows["item"]]
    monkeypatch.chdir(tmp_path)
    rows[["item", "system", "rater", "score", "domain"]].to_csv("ratings.csv", index=False)
    page = (ROOT / "docs" / "analyze.md").read_text("utf-8")
    for command in re.findall(r"^evalhub (.+)", page, re.MULTILINE):
        finished = evalhub(*shlex.split(command))
        assert finished.code == 0, finished.err
    names = {}
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, names)
    assert (names["best"]["name"], len(names["gold"])) == ("A", 36)
    assert {"report.html", "table.tex", "figure.pdf", "gold.csv"} <= {
        p.name for p in tmp_path.iterdir()
    }
