"""Detect changes to the source files in a team's directory."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from band.config.agent_file import DEFAULT_PATH

POLL_SECONDS = 0.3
MAX_FILES = 5000

_WATCHED_SUFFIXES = (".py", ".yaml", ".yml", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_NOT_SOURCE = {"node_modules", "__pycache__", "dist", "build", DEFAULT_PATH}

Snapshot = dict[str, tuple[int, int]]


def create_snapshot(team_file: Path) -> Snapshot:
    stats_by_path = {}
    for path in [
        str(team_file),
        *islice(_iterate_source_files(team_file.resolve().parent), MAX_FILES),
    ]:
        with suppress(OSError):  # An editor may replace the file concurrently.
            status = os.stat(path)
            stats_by_path[path] = (status.st_mtime_ns, status.st_size)
    return stats_by_path


async def wait_until_changed(team_file: Path, initial_snapshot: Snapshot) -> None:
    """Return once the files differ from `initial_snapshot` and have stopped changing."""
    latest_snapshot = initial_snapshot
    while True:
        await asyncio.sleep(POLL_SECONDS)
        previous_snapshot, latest_snapshot = (
            latest_snapshot,
            await asyncio.to_thread(create_snapshot, team_file),
        )
        if latest_snapshot == previous_snapshot != initial_snapshot:
            return


def _iterate_source_files(directory: Path) -> Iterator[str]:
    for parent_directory, subdirectories, file_names in os.walk(directory):
        is_environment = "pyvenv.cfg" in file_names and parent_directory != str(directory)
        subdirectories[:] = [] if is_environment else sorted(filter(_is_source, subdirectories))
        for name in filter(_is_source, file_names):
            if name.endswith(_WATCHED_SUFFIXES):
                yield os.path.join(parent_directory, name)


def _is_source(name: str) -> bool:
    return not name.startswith(".") and name not in _NOT_SOURCE
