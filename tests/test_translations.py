"""The Chinese catalogue is complete and current. `make messages` updates it."""

import gettext
import io
import re

from evalhub.errors import InputError
from evalhub.i18n import use_language
from tests.support.catalogue import PO_FILE, compiled, messages_in_use, read_catalogue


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


def test_the_compiled_catalogue_is_current():
    def messages(data):
        return gettext.GNUTranslations(io.BytesIO(data))._catalog | {"": "header"}

    stored = PO_FILE.with_suffix(".mo").read_bytes()
    assert messages(stored) == messages(compiled(read_catalogue()))


def test_the_library_speaks_chinese_without_django():
    with use_language("zh-hans"):
        assert str(InputError("…", file="a.csv", line=3)) == "a.csv, 第 3 行: …"
