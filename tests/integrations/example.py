"""Runs a script from examples/adapters as the agent named Bot."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

EXAMPLES_DIRECTORY = Path(__file__).parents[2] / "examples" / "adapters"
# Importing a framework is slow under high CPU load.
START_TIMEOUT_SECONDS = 240


@asynccontextmanager
async def run_example(script_name, lab, directory, **extra_environment):
    account = lab.account("Bot")
    (directory / "agent_config.yaml").write_text(
        f"my_agent:\n  agent_id: {account.id}\n  api_key: {account.api_key}\n"
    )
    environment = os.environ | lab.environment("Bot") | extra_environment
    process = await asyncio.create_subprocess_exec(
        sys.executable, EXAMPLES_DIRECTORY / script_name, cwd=directory, env=environment
    )
    try:
        yield
    finally:
        process.terminate()
        await process.wait()
