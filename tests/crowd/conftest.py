import pytest

from tests.support.prolific import fake_prolific


@pytest.fixture
def prolific_api(settings):
    """The site's calls to Prolific go to this server on loopback."""
    with fake_prolific() as fake:
        settings.EVALHUB_PROLIFIC_API = fake.url
        yield fake
