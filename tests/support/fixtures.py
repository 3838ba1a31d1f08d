"""Real parts for tests: databases, a broker, a running site and a browser."""

import shutil

import pytest
from django.conf import settings

from tests.support.needs import need
from tests.support.servers import PostgreSQL


@pytest.fixture(scope="session")
def postgresql():
    server = PostgreSQL().start()
    yield server
    server.remove()


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    database = settings.DATABASES["default"]
    if "postgresql" in database["ENGINE"]:
        database["PORT"] = request.getfixturevalue("postgresql").port
    else:
        # A file, as in production: threads cannot share a database in memory.
        database["TEST"]["NAME"] = settings.EVALHUB_HOME / "evalhub.sqlite3"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    need(chromium, "Chromium is not installed")
    # For a module only: while Playwright's event loop runs, Django refuses database queries.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_page(browser):
    """Open a page in a fresh browser profile. A script error or CSP violation fails the test."""
    contexts, problems = [], []

    def note_violation(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    def open_page(width=1280, height=900, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", note_violation)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
