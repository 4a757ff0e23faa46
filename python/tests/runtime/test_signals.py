import asyncio
import signal
import sys
from asyncio.subprocess import PIPE

import pytest

SCRIPT_TEMPLATE = """
import asyncio, os, signal, sys
from band import Agent, GracefulShutdown, SimpleAdapter, run_with_graceful_shutdown

class WaitForStopAdapter(SimpleAdapter):
    async def on_message(self, msg, tools, *context, **room):
        await tools.send_message("working", [msg.sender_id])
        while agent.is_running:
            await asyncio.sleep(0.01)
        await tools.send_message("finished", [msg.sender_id])

agent = Agent.create(WaitForStopAdapter(), os.environ["BAND_AGENT_ID"], os.environ["BAND_API_KEY"])

async def run_in_shutdown_context():
    async with GracefulShutdown(agent, on_signal=print), agent:
        await agent.run_forever(install_signal_handlers=False)

signal.signal(signal.SIGTERM, previous_handler := lambda *_: None)
asyncio.run({entry})
print("restored" if signal.getsignal(signal.SIGTERM) is previous_handler else "lost")
"""


@pytest.fixture
async def launch_agent(lab, tmp_path):
    processes = []

    async def launch_agent(entry, **extra_environment):
        environment = {**lab.environment("bot"), "TMPDIR": str(tmp_path), **extra_environment}
        command = [sys.executable, "-c", SCRIPT_TEMPLATE.format(entry=entry)]
        process = await asyncio.create_subprocess_exec(
            *command, env=environment, stdout=PIPE, stderr=PIPE
        )
        processes.append(process)
        return process

    yield launch_agent
    for process in processes:
        if process.returncode is None:
            process.kill()
        await process.wait()


@pytest.mark.parametrize(
    ("entry", "signal_number", "expected_output"),
    [
        ("agent.run()", signal.SIGINT, ["restored"]),
        ("agent.run()", signal.SIGTERM, ["restored"]),
        ("run_in_shutdown_context()", signal.SIGHUP, ["1", "restored"]),
        ("run_with_graceful_shutdown(agent, on_signal=print)", signal.SIGTERM, ["15", "restored"]),
    ],
)
async def test_signal_waits_for_turn_and_exits_cleanly(
    lab, launch_agent, entry, signal_number, expected_output
):
    room = await lab.room("bot")
    process = await launch_agent(entry)
    await room.say("go")
    await room.reply()

    process.send_signal(signal_number)
    stdout, stderr = await process.communicate()

    assert (process.returncode, stdout.decode().split(), stderr) == (0, expected_output, b"")
    assert room.replies == ["working", "finished"]
    assert room.timeline[0].delivery == {"bot": "processed"}


async def test_host_lock_excludes_other_processes_and_is_released_on_kill(lab, launch_agent):
    room = await lab.room("bot")
    first_process = await launch_agent("agent.run()")
    await lab.platform.until(lambda: lab.platform.is_connected(lab.account("bot").id))

    second_process = await launch_agent("agent.run()")
    [line] = (await second_process.communicate())[1].decode().splitlines()
    assert (second_process.returncode, line.partition(":")[0]) == (1, "AgentAlreadyRunningError")

    first_process.kill()
    await first_process.wait()
    await launch_agent("agent.run()")
    await room.say("go")
    assert await room.reply() == "working"


async def test_rejected_api_key_exits_with_one_line_error(lab, launch_agent):
    lab.register("bot")
    process = await launch_agent("agent.run()", BAND_API_KEY="band_local_a_never_issued")
    [line] = (await process.communicate())[1].decode().splitlines()
    assert process.returncode == 1
    assert line.startswith("AuthenticationError: The platform rejected the API key.")
