import pytest

from tests.studio.world import World, signed_in


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "stored"


@pytest.fixture
def owner(db):
    """A browser that is signed in as the owner of what `launch` makes."""
    from annotations.accounts.services import first_owner

    return signed_in(first_owner())


@pytest.fixture
def world(launch, settings):
    settings.EMAIL_HOST, settings.EVALHUB_PUBLIC_URL = "localhost", "http://testserver"
    return World(launch)
