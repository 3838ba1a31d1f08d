import ast
from graphlib import TopologicalSorter

from tests.support.needs import ROOT


def test_the_report_imports_none_of_ours_late_and_has_no_circle():
    graph = {}
    for path in (ROOT / "evalhub" / "report").rglob("*.py"):
        tree = ast.parse(path.read_text("utf-8"))
        imports = [n for n in ast.walk(tree) if isinstance(n, ast.Import | ast.ImportFrom)]
        # A library that is slow to import may wait until it is used.
        late = [ast.unparse(node) for node in imports if node not in tree.body]
        assert [line for line in late if "evalhub" in line or "from ." in line] == [], path
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        graph[module] = {
            name
            for node in imports
            if isinstance(node, ast.ImportFrom)
            for name in (node.module, *(f"{node.module}.{each.name}" for each in node.names))
        }
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("evalhub.report.results") < order.index("evalhub.report.model")
