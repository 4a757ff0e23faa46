"""The process of one Python member: `python -m band.cli.team.member TEAM_FILE NAME`."""

import asyncio
import os
import signal
import sys
import threading
from pathlib import Path

from band.cli.process import run_with_error_handling
from band.cli.team.builder import build_adapter
from band.cli.team.file import load_team
from band.logging_config import configure_logging
from band.runtime.agent import Agent


def run_member(path: Path, name: str) -> int:
    # Remove the keys from the environment, so that tools' subprocesses do not inherit them.
    agent_id, api_key = os.environ["BAND_AGENT_ID"], os.environ.pop("BAND_API_KEY")
    os.environ.pop("BAND_USER_API_KEY", None)
    log_level = os.environ.get("BAND_LOG_LEVEL") or "INFO"
    configure_logging(log_level, fmt=f"{name.replace('%', '%%')} | %(message)s")
    team = load_team(path)
    os.chdir(team.directory)
    agent = Agent.create(build_adapter(team, team.members[name]), agent_id, api_key)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    asyncio.run(agent.run())
    return 0


def _stop_with_parent() -> None:
    """Raise SIGTERM at EOF on stdin, a pipe that closes when the parent exits or is killed."""
    os.read(0, 1)
    signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    sys.exit(
        run_with_error_handling(
            lambda: run_member(Path(sys.argv[1]).absolute(), sys.argv[2]), sys.argv[2]
        )
    )
