"""Python locks a module before it imports the module's package. So if one thread asks for the
module while another asks for a package that imports it, one of them fails with a deadlock."""

import re

import pytest

from tests.support.needs import ROOT

# Each imports its own modules, and is first loaded by some request's or job's thread.
LOADED_LATE = ["evalhub.formats.judgments", "evalhub.protocols.markup", "nltk", "sacrebleu"]


@pytest.mark.parametrize("package", LOADED_LATE)
def test_a_package_that_loads_late_is_entered_from_its_top(package):
    exempt = [ROOT / package.replace(".", "/"), ROOT / "evalhub" / "commands"]
    name = re.escape(package)
    first_import = re.compile(rf"^ *(?:from|import) {name}\b(\.?)", re.MULTILINE)
    from_within = [
        path.relative_to(ROOT)
        for folder in ("evalhub", "annotations")
        for path in (ROOT / folder).rglob("*.py")
        if not any(map(path.is_relative_to, exempt))
        and (found := first_import.search(path.read_text("utf-8")))
        and found[1]
    ]
    assert from_within == []
