import shlex

from tests.report.studies import judgments
from tests.support.manual import blocks


def test_the_commands_and_code_of_the_analyze_page_run(evalhub, tmp_path, monkeypatch):
    rows = judgments(items=12).rename(columns={"value": "score"})
    rows["domain"] = ["news" if int(item) % 2 else "chat" for item in rows["item"]]
    monkeypatch.chdir(tmp_path)
    rows[["item", "system", "rater", "score", "domain"]].to_csv("ratings.csv", index=False)
    for command in blocks("analyze", "sh")[0].splitlines():
        finished = evalhub(*shlex.split(command)[1:])
        assert finished.code == 0, finished.err
    names = {}
    for code in blocks("analyze", "python") + blocks("reference/api", "python"):
        exec(code, names)
    assert (names["best"]["name"], len(names["gold"])) == ("A", 36)
    assert {"report.html", "table.tex", "figure.pdf", "gold.csv"} <= {
        p.name for p in tmp_path.iterdir()
    }
