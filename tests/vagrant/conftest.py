import pytest

from lab.salt import Master
from lab.vagrant import HOST_ADDRESS, Project


@pytest.fixture(scope="session")
def shared_master():
    with Master(address=HOST_ADDRESS) as master:
        yield master


@pytest.fixture
def project(host, server):
    with Project(host, server) as project:
        yield project
