import pytest

from lab.aws import Mock, Moto


@pytest.fixture
def mock():
    with Mock() as mock:
        yield mock


@pytest.fixture(scope="session")
def moto(tmp_path_factory):
    """Shared, so each test has tags of its own."""
    with Moto(tmp_path_factory.mktemp("moto")) as moto:
        yield moto


@pytest.fixture
def admit(server, mock):
    """Lists roles and users, such as "role/dev", in the first group."""
    server.use_sts(mock.url)
    return server.admit
