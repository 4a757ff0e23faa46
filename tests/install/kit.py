"""Run commands outside the checkout, with only the installed packages."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import tomllib
from asyncio.subprocess import PIPE
from contextlib import asynccontextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]
HATCH = ROOT / ".tools/bin/hatch"
UV = ROOT / ".tools/bin/uv"
PROJECT = tomllib.loads((ROOT / "python/pyproject.toml").read_text())["project"]
PACKAGE = json.loads((ROOT / "package.json").read_text())
WAIT_SECONDS = 90


def build_environment(*path_prefixes, **variables):
    """Return `os.environ` without the variables that refer to the checkout or a platform."""
    path_directories = [
        path_entry for path_entry in os.get_exec_path() if not Path(path_entry).is_relative_to(ROOT)
    ]
    excluded_prefixes = (
        "BAND_",
        "PYTHONPATH",
        "VIRTUAL_ENV",
        "NODE_PATH",
        "PYTEST_",
        "MAKE",
        "GIT_",
    )
    inherited_env = {
        name: variable_value
        for name, variable_value in os.environ.items()
        if not name.startswith(excluded_prefixes)
    }
    path = os.pathsep.join([*map(str, path_prefixes), *path_directories])
    npm_variables = {"npm_config_audit": "false", "npm_config_prefer_offline": "true"}
    return {**inherited_env, **npm_variables, "PATH": path, **variables}


def run(*command, cwd, env=None):
    completed_process = subprocess.run(
        command, cwd=cwd, env=env or build_environment(), capture_output=True, text=True
    )
    assert completed_process.returncode == 0, (
        f"{command}\n{completed_process.stdout}\n{completed_process.stderr}"
    )
    return completed_process.stdout


def install_python(directory, *arguments, python=sys.executable):
    """Install into a new virtual environment in `directory`, and return its `bin` directory."""
    run(UV, "venv", "--quiet", "--python", python, "venv", cwd=directory)
    run(UV, "pip", "install", "--quiet", "--python", "venv", *arguments, cwd=directory)
    return directory / "venv/bin"


@asynccontextmanager
async def start_process(*command, cwd, env):
    process = await asyncio.create_subprocess_exec(
        *command, cwd=cwd, env=env, stdin=PIPE, stdout=PIPE, limit=2**20, start_new_session=True
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        await asyncio.wait_for(process.communicate(), WAIT_SECONDS)


async def read_until(process, text):
    return (await asyncio.wait_for(process.stdout.readuntil(text.encode()), WAIT_SECONDS)).decode()
