"""A shell tool that always requests approval, for agents whose built-in shell does not."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from band.engines.approvals.requests import ApprovalRequest, Decision
from band.engines.jsonrpc import DRAIN_SECONDS
from band.engines.processes import Environment, process_tree
from band.errors import BandToolError
from band.generated import texts
from band.tools.arguments import parse_custom_arguments
from band.tools.group import RoomToolGroup
from band.tools.tool import Tool

if TYPE_CHECKING:
    from band.engines.backend.session import Session

SHELL_TOOL_NAME = "bash"
DEFAULT_TIMEOUT_SECONDS = 120
MAX_TIMEOUT_SECONDS = 3600
MAX_OUTPUT_BYTES = 30_000


class ShellInput(BaseModel):
    command: str = Field(min_length=1)
    timeout_seconds: int = Field(
        default=DEFAULT_TIMEOUT_SECONDS,
        ge=1,
        le=MAX_TIMEOUT_SECONDS,
        description=texts.SHELL_TIMEOUT_ARGUMENT,
    )


def create_shell_tool(session: "Session", environment: Environment) -> Tool:
    run_command = partial(_run_command, cwd=session.workspace, environment=environment)
    return create_delegating_shell_tool(session.approve, run_command)


def create_delegating_shell_tool(
    approve: Callable[[ApprovalRequest], Awaitable[Decision]],
    run_command: Callable[[ShellInput], Awaitable[str]],
) -> Tool:
    async def run_tool(tools: RoomToolGroup, raw_arguments: object) -> str:
        arguments = parse_custom_arguments(SHELL_TOOL_NAME, ShellInput, raw_arguments)
        request = ApprovalRequest(SHELL_TOOL_NAME, {"command": arguments.command})
        decision = await approve(request)
        if not decision.is_approved:
            raise BandToolError(decision.reason)
        return await run_command(arguments)

    schema = ShellInput.model_json_schema()
    del schema["title"]
    return Tool(SHELL_TOOL_NAME, texts.SHELL_DESCRIPTION, schema, run_tool, is_custom=False)


class _OutputCollector(asyncio.SubprocessProtocol):
    """Collects up to `MAX_OUTPUT_BYTES` of output, dropping bytes from the middle."""

    def __init__(self) -> None:
        loop = asyncio.get_running_loop()
        self.exit_future: asyncio.Future[None] = loop.create_future()
        self.close_future: asyncio.Future[None] = loop.create_future()
        self._output = bytearray()
        self._omitted_count = 0

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._output += data
        if (excess_bytes := len(self._output) - MAX_OUTPUT_BYTES) > 0:
            del self._output[MAX_OUTPUT_BYTES // 2 : MAX_OUTPUT_BYTES // 2 + excess_bytes]
            self._omitted_count += excess_bytes

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.close_future.set_result(None)

    def process_exited(self) -> None:
        self.exit_future.set_result(None)

    def get_text(self) -> str:
        if not self._omitted_count:
            return self._output.decode(errors="replace")
        return texts.shell_truncated(
            head=self._output[: MAX_OUTPUT_BYTES // 2].decode(errors="replace"),
            count=self._omitted_count,
            tail=self._output[MAX_OUTPUT_BYTES // 2 :].decode(errors="replace"),
        )


async def _run_command(arguments: ShellInput, cwd: Path, environment: Environment) -> str:
    transport = None
    try:
        async with process_tree(environment) as marked_environment:
            transport, output_collector = await asyncio.get_running_loop().subprocess_exec(
                _OutputCollector,
                *("bash", "-c", arguments.command),
                cwd=cwd,
                env={**marked_environment, "PWD": str(cwd)},
                stdin=asyncio.subprocess.DEVNULL,
                stderr=asyncio.subprocess.STDOUT,
                start_new_session=True,
            )
            await asyncio.wait([output_collector.exit_future], timeout=arguments.timeout_seconds)
            exit_code = transport.get_returncode()
        await asyncio.wait([output_collector.close_future], timeout=DRAIN_SECONDS)
    finally:
        if transport:
            transport.close()
    if exit_code is None:
        return texts.shell_timed_out(
            output=output_collector.get_text(), seconds=arguments.timeout_seconds
        )
    return texts.shell_exited(output=output_collector.get_text(), code=exit_code)
