import shlex

import yaml

from evalhub.metrics import metric_names
from tests.support.manual import blocks, page


def test_the_commands_and_the_code_run(evalhub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.txt", "b.txt", "ref.txt"):
        (tmp_path / name).write_text("今天天气很好\n", encoding="utf-8")
    (tmp_path / "outputs.csv").write_text("item,system,output,reference,knowledge\n1,A,a b,a b,b\n")
    for line in blocks("scoring", "sh")[0].splitlines():
        run = evalhub(*shlex.split(line)[1:])
        assert (run.code, "warning" in run.err) == (0, False)
    for code in blocks("reference/metrics", "python"):
        exec(code, {"__name__": "example"})


def test_the_campaign_settings_are_accepted(launch):
    settings = yaml.safe_load(blocks("scoring", "yaml")[0])
    path = launch.file(**settings)
    (path.parent / "comet.csv").write_text("item,system,comet\n1,A,0.5\n")
    (path.parent / "qe.csv").write_text("item,system,errors\n1,A,2\n")
    columns = launch(path).score_columns.values_list("name", "higher_is_better")
    assert dict(columns) == {"comet": True, "errors": False}


def test_every_metric_is_described():
    described = page("reference/metrics")
    assert [name for name in metric_names() if f"`{name}`" not in described] == []
