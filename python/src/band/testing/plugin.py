"""The pytest plugin. SDK imports are lazy, because every pytest run loads this module."""

from collections.abc import AsyncIterator, Generator
from importlib.util import find_spec
from typing import TYPE_CHECKING

import pytest

from band.errors import require_extra

if TYPE_CHECKING:
    from band.testing.lab import Lab

_LAB_KEY = pytest.StashKey["Lab"]()

if find_spec("pytest_asyncio"):
    from pytest_asyncio import fixture
else:  # The plugin must load without pytest-asyncio, or it would break users' test runs.
    from pytest import fixture  # type: ignore[no-redef]


@fixture
async def lab(request: pytest.FixtureRequest) -> AsyncIterator["Lab"]:
    """Yield a `Lab` with a separate local platform for each test."""
    with require_extra("testing"):
        from band.testing.lab import Lab

    async with Lab(**getattr(request, "param", {})) as active_lab:
        request.node.stash[_LAB_KEY] = active_lab
        yield active_lab


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Add each room's timeline to the report of a failed test."""
    report = yield
    if report.failed and report.when == "call" and (active_lab := item.stash.get(_LAB_KEY, None)):
        for room_number, room in enumerate(active_lab.rooms, 1):
            report.sections.append((f"Room {room_number}", str(room.timeline)))
    return report
