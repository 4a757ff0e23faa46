import shutil
from pathlib import Path
from shlex import quote

import httpx
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(("executable", "file"), [("python", "echo.py"), ("node", "echo.mjs")])
async def test_echo_agent_replies_and_exits_with_zero(lab, terminal, executable, file):
    room = await lab.room("echo")
    terminal.save_agent(lab, "echo")

    agent = await terminal.start(f"{executable} {quote(str(EXAMPLES / file))}")

    assert await room.ask("hello", timeout=90) == "You said: hello"
    assert await terminal.stop(agent) == 0


async def test_health_check_reports_connection_state(lab, terminal):
    room = await lab.room("echo")
    terminal.save_agent(lab, "echo")
    shutil.copy(EXAMPLES / "health.py", terminal.directory)
    server = await terminal.start("uvicorn health:app --port 0 --no-access-log")
    url = await terminal.read_token_after(server, "Uvicorn running on ")

    async with httpx.AsyncClient(base_url=url, trust_env=False, timeout=60) as client:
        assert await room.ask("hello") == "You said: hello"
        healthy_response = await client.get("/health")
        assert (healthy_response.status_code, healthy_response.json()["rooms"]) == (200, 1)

        await lab.platform.faults.down()
        while (health_response := await client.get("/health")).status_code == 200:
            pass  # Poll until the agent detects the disconnect.
        assert (health_response.status_code, health_response.json()["connection"]) == (
            503,
            "reconnecting",
        )
        await lab.platform.faults.up()
