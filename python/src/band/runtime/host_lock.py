"""One process per agent on a host."""

import hashlib
import sqlite3
import tempfile
from pathlib import Path

from band.config import PlatformConnection
from band.errors import AgentAlreadyRunningError


class HostLock:
    """SQLite's file lock: it works on every system, and dies with the process that holds it."""

    def __init__(self, connection: PlatformConnection) -> None:
        # With the key in the name, another user of this host cannot take the lock first.
        name = hashlib.sha256(f"{connection.agent_id} {connection.api_key}".encode()).hexdigest()
        path = Path(tempfile.gettempdir(), f"band-{name[:32]}.lock")
        self._database = sqlite3.connect(path, timeout=0)
        try:
            self._database.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            self._database.close()
            raise AgentAlreadyRunningError(
                f"Agent {connection.agent_id} is already running on this host. Stop it, or set "
                "AgentConfig(single_instance=False) to replace it. For an editor, use one agent "
                "id per window."
            ) from None

    async def release(self) -> None:
        self._database.close()
