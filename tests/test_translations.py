"""The Chinese catalogue is complete and current. `make messages` updates it."""

import ast
import gettext
import io
import re

from evalhub.core.i18n import use_language
from evalhub.errors import InputError
from tests.support.catalogue import KEYWORDS, PO_FILE, compiled, messages_in_use, read_catalogue
from tests.support.needs import ROOT


def placeholders(text):
    return set(re.findall(r"%\(\w+\)[.\d]*[a-z]|\{\w+\}", text))


def last(forms):
    return forms if isinstance(forms, str) else forms[-1]


def test_every_message_is_translated_with_its_placeholders():
    catalogue = read_catalogue()
    wrong = []
    for message in messages_in_use():
        entry = catalogue.get(message.id, message.context)
        chinese = last(entry.string) if entry else ""
        if message.id and (not chinese or placeholders(chinese) != placeholders(last(message.id))):
            wrong.append(message.id)
    assert wrong == []


def test_no_message_hides_from_the_extractor():
    """Babel overlooks calls inside f-strings, and some nested ones."""
    known = {one.id if isinstance(one.id, str) else one.id[0] for one in read_catalogue()}
    written = {
        node.args[0].value
        for package in ("evalhub", "annotations")
        for path in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call)
        and KEYWORDS.get(getattr(node.func, "id", ""), "other") in (None, (1, 2))
        and isinstance(node.args[0], ast.Constant)
    }
    assert len(written) > 1000
    assert written - known == set()


def test_the_compiled_catalogue_is_current():
    def messages(data):
        return gettext.GNUTranslations(io.BytesIO(data))._catalog | {"": "header"}

    stored = PO_FILE.with_suffix(".mo").read_bytes()
    assert messages(stored) == messages(compiled(read_catalogue()))


def test_the_library_speaks_chinese_without_django():
    with use_language("zh-hans"):
        assert str(InputError("…", file="a.csv", line=3)) == "a.csv, 第 3 行: …"
