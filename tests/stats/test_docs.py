import re

from evalhub import stats
from tests.support.needs import ROOT


def test_the_example_runs():
    page = (ROOT / "docs" / "statistics.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, flags=re.DOTALL)
    names = {}
    exec(example, names)
    assert names["ranking"].systems[0].name == "new"


def test_every_public_name_loads_and_has_a_docstring():
    assert [name for name in dir(stats) if not getattr(stats, name).__doc__] == []
