"""The adapter contract, as a test suite that can run against any adapter."""

from band.errors import require_extra

with require_extra("testing"):
    import pytest

    pytest.register_assert_rewrite(f"{__name__}.cases", f"{__name__}.harness")

    from band.testing.suite.cases import AdapterSuite
    from band.testing.suite.harness import AdapterHarness, Exchange

__all__ = ["AdapterHarness", "AdapterSuite", "Exchange"]
