"""Test `band` in a subprocess with Python's Unix-only modules and functions removed."""

import asyncio
import json
import signal
import subprocess
import sys
from asyncio.subprocess import PIPE
from contextlib import asynccontextmanager
from pathlib import Path

import httpx

import band

WITHOUT_UNIX = """
# These modules branch on `sys.platform`, so import them before the Unix APIs are removed.
import asyncio, os, signal, socket, subprocess, sys

for name in "fcntl grp pty pwd readline resource syslog termios tty uvloop".split():
    sys.modules[name] = None

MISSING = {
    os: '''O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_NONBLOCK WNOHANG chown fchmod fchown fork getegid
        geteuid getgid getpgid getuid killpg mkfifo pread pwrite register_at_fork setsid uname''',
    signal: "SIGALRM SIGCHLD SIGHUP SIGKILL SIGPIPE SIGQUIT SIGUSR1 SIGUSR2 SIGWINCH alarm",
    socket: "SO_REUSEPORT",
    asyncio: "open_unix_connection start_unix_server",
    asyncio.SelectorEventLoop: "add_signal_handler remove_signal_handler",
}
for owner, names in MISSING.items():
    for name in names.split():
        delattr(owner, name)
"""
AGENT_SCRIPT = """
import asyncio, os
from band import Agent, SimpleAdapter

class Probe(SimpleAdapter):
    async def on_message(self, msg, tools, *context, **room):
        await tools.send_message(f"killpg: {hasattr(os, 'killpg')}", [msg.sender_id])

asyncio.run(Agent.create(Probe(), os.environ["BAND_AGENT_ID"], os.environ["BAND_API_KEY"]).run())
"""
PACKAGES_REQUIRING_EXTRAS = {"adapters", "converters", "engines", "integrations"}
WAIT_SECONDS = 90


@asynccontextmanager
async def run_until_sigint(script, *arguments, **options):
    command = [sys.executable, "-c", WITHOUT_UNIX + script, *arguments]
    process = await asyncio.create_subprocess_exec(*command, stdout=PIPE, **options)
    try:
        yield process
        process.send_signal(signal.SIGINT)
        assert await asyncio.wait_for(process.wait(), WAIT_SECONDS) == 0
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


def test_every_core_module_can_be_imported():
    package_directory = Path(band.__file__).parent
    module_paths = [
        path.relative_to(package_directory).with_suffix("")
        for path in package_directory.rglob("*.py")
    ]
    module_names = [
        ".".join(["band", *path.parts]).removesuffix(".__init__")
        for path in module_paths
        if path.parts[0] not in PACKAGES_REQUIRING_EXTRAS and path.name != "__main__"
    ]
    assert {"band.runtime.agent", "band.cli.run", "band.local.platform"} <= set(module_names)

    subprocess.run(
        [sys.executable, "-c", f"{WITHOUT_UNIX}import {','.join(module_names)}"], check=True
    )


async def test_agent_replies_and_exits_on_sigint(lab):
    room = await lab.room("bot")
    async with run_until_sigint(AGENT_SCRIPT, env=lab.environment("bot")):
        assert await room.ask("hello", timeout=WAIT_SECONDS) == "killpg: False"


async def test_band_dev_serves_and_stops(tmp_path):
    command = ["import band.cli; sys.exit(band.cli.main())", "dev", "--port=0", "--json"]
    async with run_until_sigint(*command, cwd=tmp_path) as dev_process:
        startup_output = json.loads(
            await asyncio.wait_for(dev_process.stdout.readline(), WAIT_SECONDS)
        )
        async with httpx.AsyncClient(timeout=WAIT_SECONDS) as client:
            assert (await client.get(startup_output["rest_url"])).status_code == 200
