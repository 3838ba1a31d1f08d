"""Real parts for tests: databases, a broker, a running site and a browser."""

import shutil

import pytest
from django.conf import settings

from tests.support.needs import need
from tests.support.servers import PostgreSQL, Redis
from tests.support.site import Site

LOCAL_MODELS = {"EVALHUB_ALLOWED_ENDPOINTS": "127.0.0.1"}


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

    # The shell is the same engine without a window's own pages, and starts far sooner.
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    chromium = next(filter(None, map(shutil.which, names)), None)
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


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A site on SQLite that all tests share: each makes campaigns of its own."""
    running = Site(tmp_path_factory.mktemp("site"), **LOCAL_MODELS).migrated().start()
    yield running
    running.stop()
    assert "Traceback" not in running.log, running.log


@pytest.fixture(scope="session")
def postgresql_site(tmp_path_factory, postgresql):
    broker = Redis().start()
    services = {"DATABASE_URL": postgresql.new_database(), "CELERY_BROKER_URL": broker.url}
    running = Site(tmp_path_factory.mktemp("site"), **services, **LOCAL_MODELS).start()
    yield running
    running.stop()
    broker.remove()
    assert "Traceback" not in running.log, running.log


@pytest.fixture(params=["site", "postgresql_site"])
def either_site(request):
    """The test runs on SQLite with the embedded broker, and on PostgreSQL with Redis."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def launch(db, tmp_path):
    """Create a campaign in this process, from a file or from `write_campaign`'s arguments."""
    from tests.support.campaigns import Launcher

    return Launcher(tmp_path)
