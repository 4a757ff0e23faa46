from tests.integrations.frameworks.conftest import _loopback_only  # noqa: F401
