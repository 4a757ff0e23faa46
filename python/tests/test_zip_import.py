"""Test importing `band` from a zip archive, where its files have no filesystem path."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import band

PACKAGE_DIRECTORY = Path(band.__file__).parent

RUN_TURN = """
import asyncio, importlib, sys
import httpx
from band.testing import Lab

for facade in sys.argv[1:]:
    assert importlib.import_module(facade).__all__

async def greet(message, tools):
    return "Hello"

async def main():
    async with Lab() as lab, httpx.AsyncClient(trust_env=False) as http:
        room = await lab.room(bot=greet)
        print(await room.ask("Hi"))
        for path in ("/", "/lib/dom.js"):
            print((await http.get(lab.platform.rest_url + path)).status_code)

asyncio.run(main())
"""

END_PROCESS_TREE = """
import asyncio, sys
from band.engines.processes import build_child_environment, process_tree

async def main():
    async with process_tree(build_child_environment()) as environment:
        child = await asyncio.create_subprocess_exec(
            sys.executable, "-c", "input()", stdin=asyncio.subprocess.PIPE, env=environment
        )
    print(await asyncio.wait_for(child.wait(), 30) != 0)

asyncio.run(main())
"""


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    base_name = tmp_path_factory.mktemp("archive") / "band"
    return shutil.make_archive(base_name, "zip", PACKAGE_DIRECTORY.parent, "band")


@pytest.fixture
def run_from_zip(archive, tmp_path):
    def run_script(script, *arguments):
        import_assertion = f"import band\nassert band.__file__.startswith({archive!r})\n"
        return subprocess.check_output(
            [sys.executable, "-c", import_assertion + script, *arguments],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": archive},
            text=True,
        )

    return run_script


def test_every_facade_imports_and_a_turn_runs(run_from_zip):
    stub_paths = [
        stub_path.relative_to(PACKAGE_DIRECTORY.parent)
        for stub_path in PACKAGE_DIRECTORY.rglob("*.pyi")
    ]
    facade_modules = [
        ".".join(stub_path.with_suffix("").parts).removesuffix(".__init__")
        for stub_path in stub_paths
    ]
    assert "band.adapters" in facade_modules
    assert run_from_zip(RUN_TURN, *facade_modules).split() == ["Hello", "200", "200"]


def test_init_writes_the_templates(run_from_zip, tmp_path):
    run_from_zip(
        "import runpy; runpy.run_module('band.cli', run_name='__main__')", "init", "project"
    )
    assert {"team.yaml", ".gitignore"} <= set(os.listdir(tmp_path / "project"))


def test_the_watchdog_terminates_a_process_tree(run_from_zip):
    assert run_from_zip(END_PROCESS_TREE).split() == ["True"]
