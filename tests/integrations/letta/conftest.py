from contextlib import ExitStack

import pytest

from band.testing.model import ScriptedModel
from tests.integrations.frameworks.conftest import _loopback_only  # noqa: F401
from tests.integrations.letta.server import find_free_port, run_letta_server


@pytest.fixture(scope="session")
def letta():
    port = find_free_port()
    with ExitStack() as exit_stack:
        with ScriptedModel(port=port):
            server = exit_stack.enter_context(run_letta_server(port))
        yield server
