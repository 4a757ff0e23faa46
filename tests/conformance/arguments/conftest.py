import pytest

from tests.conformance.arguments.drivers import CHECKOUT, start_drivers


@pytest.fixture(scope="session")
def argument_drivers(tmp_path_factory):
    with start_drivers(CHECKOUT, tmp_path_factory.mktemp("package")) as drivers:
        yield drivers
