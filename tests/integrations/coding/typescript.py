"""Run the Python SDK's coding-agent tests against the TypeScript SDK."""

import asyncio
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.integrations.coding.harness import (
    BIN_DIRECTORY,
    CodingHarness,
    get_command_line,
    list_children,
)
from tests.typescript_adapters.bridge import Bridge, OnTypeScript

ROOT = Path(__file__).parents[3]
NODE_DIRECTORY = Path(shutil.which("node")).parent


class CodingOnTypeScript(OnTypeScript, CodingHarness):
    """Must be the first base class. Each test starts a Node process with the test's environment."""

    resume_key: str
    options = ()
    """The adapter's required options, as `(name, value)` pairs."""

    @pytest.fixture(autouse=True)
    async def _stop_agent_after_test(self, _empty_home):
        self.bridge = None
        self.monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{NODE_DIRECTORY}")
        yield
        if self.bridge:
            try:
                await self.lab.agents.pop("Bot").stop()
            finally:
                self.bridge.close()

    async def start(self, **options):
        if self.bridge is None:
            self.bridge = Bridge()
            self.lab.agents["Bot"] = SimpleNamespace(stop=lambda: self.bridge.send_command("stop"))
        typescript_options = dict(
            _to_typescript_option(*setting) for setting in self.settings.items()
        )
        await super().start(**{**dict(self.options), **typescript_options, **options})
        workspace_root = self.home / ".local/share/band/workspaces" / self.lab.account("Bot").id
        self.adapter.RESUME_KEY = self.resume_key
        self.adapter.get_workspace = workspace_root.joinpath

    def list_children(self, *, recursive=False):
        return list_children(self.bridge.pid, recursive=recursive)

    def list_agent_processes(self):
        return [
            process
            for process in self.list_children()
            if "reaper.js" not in get_command_line(process)
        ]

    async def wait_for_exit(self, processes):
        """Wait for `processes` to exit, excluding the Node process that hosts the agent."""
        host_pid = self.bridge and self.bridge.pid
        await super().wait_for_exit([process for process in processes if process.pid != host_pid])


class SuiteOnTypeScript(CodingOnTypeScript):
    """A mixin for `CodingAgentSuite` subclasses whose `example` is in `examples/typescript`."""

    async def launch_example(self):
        environment_variables = os.environ | self.lab.environment("Bot")
        return await asyncio.create_subprocess_exec(
            "node", self._copy_example(), env=environment_variables
        )

    def _copy_example(self):
        """Copy `self.example` to a temporary SDK package that can import the agents' packages."""
        package_directory = self.tmp_path / "package"
        shutil.copytree(ROOT / "typescript/dist", package_directory / "typescript/dist")
        shutil.copy(ROOT / "package.json", package_directory)
        (package_directory / "node_modules").symlink_to(ROOT / "node_modules")
        (self.tmp_path / "node_modules").symlink_to(BIN_DIRECTORY.parent)
        return shutil.copy(ROOT / "examples/typescript" / self.example, package_directory)


def _to_typescript_option(name, value):
    if name.endswith("_s"):
        return f"{name.removesuffix('_s')}_ms", value * 1000
    return name, list(value) if isinstance(value, set) else value
