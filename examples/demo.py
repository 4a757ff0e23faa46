"""Generate a multi-agent report on source code: `python examples/demo.py [directory]`.

It starts the local platform and each agent in a separate process, requests the editor's report,
and prints the room log live.
"""

import argparse
import asyncio
import os
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

import yaml

from band.testing import Lab, LabRoom, Line

EXAMPLES = Path(__file__).resolve().parent
TEAM = {
    "Editor": [sys.executable, EXAMPLES / "team/editor.py"],
    "Python analyst": [sys.executable, EXAMPLES / "team/python_analyst.py"],
    "TypeScript analyst": ["node", EXAMPLES / "team/typescript-analyst.mjs"],
}
COLOURS = dict(zip(["You", *TEAM], ["1;32", "1;36", "1;33", "1;35"], strict=True))
DIM = "2"
TIMEOUT_SECONDS = 90


def apply_colour(text: str, colour: str) -> str:
    is_colour_enabled = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return f"\033[{colour}m{text}\033[0m" if is_colour_enabled else text


def print_line(line: Line) -> None:
    sender = apply_colour(line.sender, COLOURS[line.sender])
    if line.kind == "text":
        text = indent(line.text.removeprefix("[question] "), "    ")
        print(f"{sender} to {', '.join(line.to)}\n{text}\n", flush=True)
    elif line.kind != "task":  # Task events contain the SDK's internal state.
        print(sender, apply_colour(f"({line.kind}) {line.text}\n", DIM), flush=True)


async def watch_room(room: LabRoom) -> bool:
    """Print new lines until the editor's turn ends, and return whether it replied."""
    printed_count = 0

    def print_new_lines() -> bool:
        nonlocal printed_count
        timeline = room.timeline
        for line in timeline[printed_count:]:
            print_line(line)
        printed_count = len(timeline)
        return timeline[0].delivery.get("Editor") in ("processed", "failed")

    await room.lab.platform.until(print_new_lines, TIMEOUT_SECONDS)
    return any("You" in line.to for line in room.timeline.by("Editor"))


def register_team(lab: Lab, config_directory: Path) -> None:
    """Register the agents, and write their keys to `agent_config.yaml`."""
    config = {"rest_url": lab.platform.rest_url, "ws_url": lab.platform.ws_url}
    for name in TEAM:
        account = lab.register(name)
        config[name] = {"agent_id": account.id, "api_key": account.api_key}
    (config_directory / "agent_config.yaml").write_text(yaml.safe_dump(config))


@asynccontextmanager
async def run_process(command: list[str | Path], config_directory: Path):
    process = await asyncio.create_subprocess_exec(*command, cwd=config_directory)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()


async def main(directory: Path) -> bool:
    async with Lab() as lab, AsyncExitStack() as stack:
        config_directory = Path(stack.enter_context(TemporaryDirectory()))
        register_team(lab, config_directory)
        print(
            apply_colour(f"A local platform at {lab.platform.rest_url}: {', '.join(TEAM)}\n", DIM)
        )
        processes = [
            await stack.enter_async_context(run_process([*command, directory], config_directory))
            for command in TEAM.values()
        ]
        room = await lab.room("Editor")
        await room.say(f"Please report on the code in {directory.name}.")

        watch_task = asyncio.create_task(watch_room(room))
        exit_tasks = [asyncio.create_task(process.wait()) for process in processes]
        await asyncio.wait([watch_task, *exit_tasks], return_when=asyncio.FIRST_COMPLETED)
        return watch_task.done() and not watch_task.exception() and watch_task.result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path, default=EXAMPLES.parent)
    directory = parser.parse_args().directory.resolve()
    if not directory.is_dir():
        parser.error(f"{directory} is not a directory.")
    if not asyncio.run(main(directory)):
        sys.exit("No report arrived.")
