from contextlib import closing

import pytest

from tests.typescript_adapters.bridge import Bridge


@pytest.fixture(scope="session")
def bridge():
    with closing(Bridge()) as bridge:
        yield bridge
