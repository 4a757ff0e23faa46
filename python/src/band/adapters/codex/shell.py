"""The SDK's shell tool, which runs commands in Codex's sandbox.

A command that matches one of Codex's `.rules` files runs without approval, and its app-server has
no option to ignore those files. If such files exist, this tool replaces `exec_command`.
"""

import asyncio
from contextlib import suppress
from secrets import token_hex

from band.adapters.codex.thread import CodexThread
from band.engines.backend.shell import MAX_OUTPUT_BYTES, ShellInput
from band.engines.jsonrpc import EXIT_GRACE_SECONDS, Json, RpcError
from band.errors import BandToolError
from band.generated import texts


async def run_in_sandbox(thread: CodexThread, arguments: ShellInput) -> str:
    """The command runs in the app-server's working directory, which is the workspace."""
    process: Json = {"processId": token_hex(8)}
    params = process | {
        "command": ["bash", "-c", arguments.command],
        "sandboxPolicy": thread.sandbox_policy,
        "timeoutMs": arguments.timeout_seconds * 1000,
        "outputBytesCap": MAX_OUTPUT_BYTES,
    }
    try:
        result = await thread.child.request("command/exec", params)
    except RpcError as error:
        raise BandToolError(str(error)) from error
    except asyncio.CancelledError:
        with suppress(RpcError, ConnectionError, TimeoutError):
            async with asyncio.timeout(EXIT_GRACE_SECONDS):
                await thread.child.request("command/exec/terminate", process)
        raise
    return texts.shell_exited(output=result["stdout"] + result["stderr"], code=result["exitCode"])
