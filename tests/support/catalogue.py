"""Finds every translatable message. `make messages` runs this to update the Chinese catalogue."""

import io

import django
from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.conf import settings
from django.utils.translation import templatize

from evalhub.core.i18n import LOCALE_DIR
from evalhub.protocols.wording import preset_wording
from tests.support.needs import ROOT

PO_FILE = LOCALE_DIR / "zh_Hans" / "LC_MESSAGES" / "django.po"
KEYWORDS = DEFAULT_KEYWORDS | {
    **dict.fromkeys(["phrase", "gettext_noop", "gettext_lazy"]),
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
}


def _python_sources():
    for package in ("evalhub", "annotations"):
        for path in sorted((ROOT / package).rglob("*.py")):
            yield path, path.read_text("utf-8")
    for path in sorted([*ROOT.glob("templates/**/*.*"), *ROOT.glob("annotations/**/*.html")]):
        lines = templatize(path.read_text("utf-8")).splitlines()
        yield path, "\n".join(map(str.strip, lines))


def messages_in_use():
    found = Catalog()
    for path, source in _python_sources():
        place = [(path.relative_to(ROOT).as_posix(), 0)]
        for _line, message, _notes, context in extract(
            "python", io.BytesIO(source.encode()), KEYWORDS
        ):
            found.add(message, locations=place, context=context)
    for message in preset_wording():
        found.add(message)
    return found


def read_catalogue():
    with PO_FILE.open("rb") as file:
        return read_po(file)


def compiled(catalogue):
    file = io.BytesIO()
    write_mo(file, catalogue)
    return file.getvalue()


if __name__ == "__main__":
    settings.configure()
    django.setup()
    catalogue = read_catalogue()
    catalogue.update(messages_in_use(), no_fuzzy_matching=True, update_creation_date=False)
    with PO_FILE.open("wb") as po_file:
        write_po(po_file, catalogue, width=0, no_location=True, ignore_obsolete=True)
    PO_FILE.with_suffix(".mo").write_bytes(compiled(read_catalogue()))
