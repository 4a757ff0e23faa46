"""Starting an adapter, and the cleanups that stopping it takes."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial

from band.config import PlatformConnection
from band.core.protocols import FrameworkAdapter, Host
from band.core.simple_adapter import SimpleAdapter

Cleanup = Callable[[], Awaitable[object]]


async def start_adapter(
    adapter: FrameworkAdapter, host: Host, platform: PlatformConnection
) -> None:
    if isinstance(adapter, SimpleAdapter):
        adapter.attach(host, platform)
    await adapter.on_started(host.profile.name or "", host.profile.description or "")


def adapter_cleanups(adapter: FrameworkAdapter, room_ids: Iterable[str]) -> list[Cleanup]:
    """To be run last first: each room, then `cleanup_all`, then what the adapter added."""
    rooms: list[Cleanup] = [partial(adapter.on_cleanup, room_id) for room_id in room_ids]
    if isinstance(adapter, SimpleAdapter):
        return [*adapter.pop_cleanups(), adapter.cleanup_all, *rooms]
    return rooms


async def clean_up(cleanups: list[Cleanup]) -> None:
    """Run every cleanup, last first. Those that fail stay in the list, to be tried again."""
    failed: list[tuple[Cleanup, Exception]] = []
    while cleanups:
        cleanup = cleanups.pop()
        try:
            await cleanup()
        except Exception as error:
            failed.insert(0, (cleanup, error))
    cleanups += [cleanup for cleanup, _ in failed]
    if failed:
        raise ExceptionGroup("Stopping the agent failed", [error for _, error in failed])
