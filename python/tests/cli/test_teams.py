"""Test the `band run`, `band dev team.yaml` and `band doctor` commands."""

import json
import re
import sys

import pytest

from band.testing.model import Call, ScriptedModel

TEAM_YAML = "agents:\n  echo:\n    adapter: echoing:Echo\n"
STANDALONE_AGENT = """
import asyncio, os
from band import Agent, SimpleAdapter

class Teller(SimpleAdapter):
    async def on_message(self, msg, tools, *context, **room):
        await tools.send_message(os.environ.get(msg.text, "unset"), [msg.sender_id])

asyncio.run(Agent.create(Teller(), os.environ["BAND_AGENT_ID"], os.environ["BAND_API_KEY"]).run())
"""
TOOLS_SOURCE = '''
import os

def find_key() -> str:
    """Look for the key."""
    return os.environ.get("BAND_API_KEY", "no key here")
'''


async def test_run_serves_adapters_and_commands_until_it_is_stopped(shell, lab):
    room = await lab.room("writer", "teller")
    shell.sign_in(lab)
    shell.save_agents(lab, "writer", "teller")
    shell.write_file("teller.py", STANDALONE_AGENT)
    shell.write_file("my_tools.py", TOOLS_SOURCE)
    shell.write_file(".env", "MODEL_KEY=sk-test\n")

    async with ScriptedModel(Call("find_key"), "Done") as model:
        shell.write_file(
            "team.yaml",
            f"""
            agents:
              writer:
                adapter: anthropic
                config:
                  base_url: {model.url}
                  provider_key: ${{MODEL_KEY}}
                tools: [my_tools:find_key]
                emit: tool_calls
              teller:
                command: [{sys.executable}, teller.py]
                env: {{COLOUR: red}}
            """,
        )
        run_process = await shell.spawn_band("run")

        assert await room.ask("Go", timeout=90) == "Done"
    assert room.timeline.kinds == ["text", "tool_call", "tool_result", "text"]
    assert "no key here" in room.timeline[2].text
    assert await room.ask("COLOUR", "teller") == "red"
    assert await room.ask("BAND_USER_API_KEY", "teller") == "unset"

    run_process.terminate()
    assert (await shell.wait_for_exit(run_process)).code == 0
    await room.until(lambda: not lab.platform.is_connected(lab.account("teller").id))


async def test_failing_agent_exits_run_and_reports_its_line(shell, lab):
    await lab.room("echo", "bad")
    shell.save_agents(lab, "echo", "bad")
    shell.write_file("team.yaml", f"{TEAM_YAML}  bad:\n    adapter: echoing:Missing\n")

    assert "team.yaml, line 5: agents.bad.adapter:" in (await shell.run_band("run")).get_error()


async def test_agents_exit_when_run_is_killed(shell, lab):
    room = await lab.room("echo")
    shell.save_agents(lab, "echo")
    shell.write_file("team.yaml", TEAM_YAML)
    run_process = await shell.spawn_band("run")
    await room.ask("hi", timeout=90)

    run_process.kill()

    await room.until(lambda: not lab.platform.is_connected(lab.account("echo").id))


async def test_dev_runs_a_team_reloads_it_and_keeps_its_room(shell):
    shell.write_file("team.yaml", TEAM_YAML)
    dev_process = await shell.spawn_band("dev", "team.yaml", "--port=0")
    room_id = re.search(
        r"&room=(\S+)", await shell.read_until(dev_process.stdout, "Your user key")
    )[1]
    assert (
        await shell.run_band("chat", "echo", "hi", "--room", room_id)
    ).stdout == "You said: hi\n"

    shell.write_file("team.yaml", f"{TEAM_YAML}    tols: []\n")
    await shell.read_until(dev_process.stderr, "line 4: agents.echo: 'tols' is unknown")
    adapter_source = (shell.directory / "echoing.py").read_text()
    shell.write_file("echoing.py", adapter_source.replace("You said", "Heard"))
    shell.write_file("team.yaml", f"{TEAM_YAML}  second:\n    adapter: echoing:Echo\n")
    await shell.read_until(dev_process.stderr, "Restarting")
    result = await shell.run_band("chat", "echo", "--room", room_id, stdin_text="a\n@second b\n")
    assert "echo to @you: Heard: a" in result.stdout
    assert "second to @you: Heard:" in result.stdout

    dev_process.terminate()
    assert (await shell.wait_for_exit(dev_process)).code == 0
    restarted_process = await shell.spawn_band("dev", "team.yaml", "--port=0", "--json")
    assert json.loads(await shell.read_until(restarted_process.stdout, "\n"))["room_id"] == room_id
    assert len((await shell.run_band("agents", "list", "--json")).parse_json()) == 2


async def test_doctor_succeeds_without_disconnecting_a_running_agent(shell, lab):
    async def echo_message(message, tools):
        return "Still here"

    room = await lab.room(echo=echo_message)
    shell.save_agents(lab, "echo")
    shell.write_file("team.yaml", TEAM_YAML)

    findings = (await shell.run_band("doctor", "--json")).parse_json()

    check_names = ["adapter", "config", "key", "socket", "flags"]
    assert [finding["subject"] for finding in findings] == [
        "extras",
        *(f"echo {check_name}" for check_name in check_names),
    ]
    assert {finding["status"] for finding in findings} == {"ok"}
    assert "local" in findings[0]["detail"]
    assert not lab.agents["echo"].link.was_superseded
    assert await room.ask("hi") == "Still here"


@pytest.mark.parametrize("lab", [{"features": {"ff_room_tasks": False}}], indirect=True)
async def test_doctor_reports_a_fix_for_each_failure(shell, lab):
    await lab.room("coder", "stale")
    shell.save_agents(lab, "coder", "stale", ws_url=f"ws://127.0.0.1:{lab.platform.port}/wrong")
    path = shell.directory / "agent_config.yaml"
    path.write_text(path.read_text().replace(lab.account("stale").api_key, "band_local_a_old"))
    coder_config = {
        "adapter": "acp-client",
        "config": {"command": ["nocoder"]},
        "capabilities": "tasks",
    }
    shell.write_file(
        "team.yaml", json.dumps({"agents": {"coder": coder_config, "js": {"command": "nojs"}}})
    )

    result = await shell.run_band("doctor")

    assert result.code == 1
    for expected_text in [
        "failed  coder program: Cannot find nocoder",
        "failed  coder socket: .*Check ws_url",
        "warning coder flags: tasks is disabled",
        "failed  stale key: The platform rejected",
        "failed  js program: .*cannot find executable nojs",
        "failed  js config: .*no agent named 'js'",
    ]:
        assert re.search(expected_text, result.stdout), result.stdout
    assert "band_local_" not in result.stdout
