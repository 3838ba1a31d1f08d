from evalhub import stats
from tests.support.manual import blocks


def test_the_example_runs():
    (example,) = blocks("reference/statistics", "python")
    names = {}
    exec(example, names)
    assert names["ranking"].systems[0].name == "new"


def test_every_public_name_loads_and_has_a_docstring():
    assert [name for name in dir(stats) if not getattr(stats, name).__doc__] == []
