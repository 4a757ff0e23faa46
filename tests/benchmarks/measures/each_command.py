"""Measure each command and the code generator, from process start to completion."""

import asyncio
import json
import os
import shutil
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from band.local.store import rooms
from band.testing import Lab
from tests.benchmarks.environment import TIMEOUT_SECONDS
from tests.benchmarks.growth import (
    create_growth_measure,
    measure_duration,
    measure_durations,
    scale_count,
)
from tests.benchmarks.measure import ROOT
from tests.bridges.editor import Editor

RUN_COUNT = 3
BIN_DIRECTORY = Path(sys.executable).parent


class Shell:
    """Runs commands in an empty directory, which is also their `HOME`."""

    def __init__(self, directory):
        self.directory = Path(directory)
        self.variables = {"PATH": os.environ["PATH"], "HOME": directory, "TMPDIR": directory}

    def write_yaml(self, name, document):
        (self.directory / name).write_text(yaml.safe_dump(document))

    @asynccontextmanager
    async def start_process(self, executable, *arguments, stderr=PIPE, **variables):
        process = await asyncio.create_subprocess_exec(
            BIN_DIRECTORY / executable,
            *arguments,
            cwd=self.directory,
            env=self.variables | variables,
            stdin=PIPE,
            stdout=PIPE,
            stderr=stderr,
        )
        try:
            yield process
        finally:
            if process.returncode is None:
                process.terminate()
                await process.wait()

    async def run_command(self, *arguments, **variables):
        async with self.start_process(*arguments, **variables) as process:
            output_streams = await process.communicate()
            assert process.returncode == 0, output_streams

    async def measure_startup(self, wait_until_ready, *arguments, **variables):
        """Time a long-running command until `wait_until_ready(process)` returns."""
        async with self.start_process(*arguments, stderr=DEVNULL, **variables) as process:
            return await asyncio.wait_for(
                measure_duration(wait_until_ready, process), TIMEOUT_SECONDS
            )


@asynccontextmanager
async def open_authenticated_shell():
    with TemporaryDirectory() as directory:
        async with Lab(max_requests=0) as lab:
            shell, platform = Shell(directory), lab.platform
            shell.variables |= {
                "BAND_USER_API_KEY": platform.user_api_key,
                "BAND_REST_URL": platform.rest_url,
                "BAND_WS_URL": platform.ws_url,
            }
            yield shell, lab


async def echo_message(message, tools):
    return message.text


async def measure_teams(scale):
    agent_names = [f"agent{index}" for index in range(scale_count(2, scale))]

    async def wait_for_replies(process):
        await process.stdout.readline()
        participant_flags = [f"--with={name}" for name in agent_names]
        async with shell.start_process(
            "band", "chat", agent_names[0], *participant_flags
        ) as chat_process:
            stdout, _ = await chat_process.communicate(
                " ".join(f"@{name}" for name in agent_names).encode()
            )
        assert stdout.count(b" to @you: ") == len(agent_names), stdout

    async def wait_for_connections(process):
        agent_ids = [agent.id for agent in await lab.client().list_agents()]
        await lab.platform.until(lambda: all(map(lab.platform.is_connected, agent_ids)), None)

    async def write_project():
        await shell.run_command("band", "init", f"--sdk={ROOT}")
        shell.write_yaml(
            "team.yaml", {"agents": {name: {"adapter": "team:Reviewer"} for name in agent_names}}
        )

    with TemporaryDirectory() as directory:
        shell = Shell(directory)
        await write_project()
        startup_ms = await shell.measure_startup(
            wait_for_replies, "band", "dev", "team.yaml", "--port=0", "--json"
        )
        yield "band dev, until a team of 2 has answered band chat", [startup_ms]
    async with open_authenticated_shell() as (shell, lab):
        await write_project()
        await shell.run_command("band", "agents", "register", *agent_names)
        startup_samples = [await shell.measure_startup(wait_for_connections, "band", "run")]
        yield "band run, until a team of 2 is connected", startup_samples


async def measure_many_agents(scale):
    agent_names = [f"Agent {index}" for index in range(scale_count(100, scale))]
    async with open_authenticated_shell() as (shell, lab):
        register_ms = await measure_duration(
            shell.run_command, "band", "agents", "register", *agent_names
        )
        yield "band agents register, 100 agents", [register_ms]
        await lab.start("Echo", echo_message)
        command_by_title = {
            "band agents list, 100 agents": ("band", "agents", "list"),
            "band doctor, 100 agents": ("band", "doctor"),
            "band chat, 100 agents and a question of 10 KB": (
                *("band", "chat", "echo"),
                "What now? " * scale_count(1000, scale),
            ),
            "band-trigger, 100 agents": ("band-trigger", "--target-handle=echo", "--message=Hi"),
        }
        for job_title, arguments in command_by_title.items():
            yield (
                job_title,
                await measure_durations(
                    1 if "doctor" in arguments else RUN_COUNT, shell.run_command, *arguments
                ),
            )


async def measure_acp_startup(scale):
    async def open_session(process):
        client = Editor(process.stdout, process.stdin)
        await client.call_method("initialize", protocolVersion=1)
        await client.open_session()

    async with open_authenticated_shell() as (shell, lab):
        store = lab.platform._store
        agent = store.accounts.get(lab.register("Editor").id)
        with store.transaction():
            for _ in range(scale_count(500, scale)):
                rooms.create_room(store, agent, "Room", None)
        startup_ms = await shell.measure_startup(
            open_session, "band-acp", **lab.environment("Editor")
        )
        yield "band-acp, until a session is open, 500 rooms", [startup_ms]


async def measure_codegen(scale):
    with TemporaryDirectory() as directory:
        shutil.copytree(ROOT / "schema", Path(directory, "schema"))
        shutil.copy(ROOT / "package.json", directory)
        path = Path(directory, "schema/tools.schema.json")
        schema = json.loads(path.read_bytes())
        tools = {
            name: tool_schema
            for name, tool_schema in schema["$defs"].items()
            if name.startswith("band_")
        }
        for letter in "abcdefghi"[: scale_count(1, scale) - 1]:
            schema["$defs"] |= {f"{name}_{letter}": tool for name, tool in tools.items()}
        path.write_text(json.dumps(schema))

        async def run_codegen():
            await Shell(directory).run_command(
                "python", "-m", "codegen", "--root=.", PYTHONPATH=str(ROOT)
            )

        yield f"make codegen, {len(tools)} tools", [await measure_duration(run_codegen)]


MEASURE = create_growth_measure(
    measure_teams, measure_many_agents, measure_acp_startup, measure_codegen
)
