"""An agent that computes metrics for the Python source files in a directory."""

import ast
import asyncio
import sys
from contextlib import suppress
from pathlib import Path

from sources import find_source_files

from band import Agent, SimpleAdapter

SOURCE_DIRECTORY = Path(sys.argv[1])


def measure_code() -> str:
    files = find_source_files(SOURCE_DIRECTORY, ".py")
    lines, functions = 0, []
    for file in files:
        source = file.read_bytes()
        lines += source.count(b"\n")
        with suppress(SyntaxError):
            functions += [
                (node.end_lineno - node.lineno + 1, node.name, file.relative_to(SOURCE_DIRECTORY))
                for node in ast.walk(ast.parse(source))
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            ]
    summary = f"{len(files):,} files, {lines:,} lines, {len(functions):,} functions."
    if functions:
        length, name, file = max(functions)
        summary += f"\nThe longest function is {name} in {file}, with {length} lines."
    return summary


class Analyst(SimpleAdapter):
    async def on_message(self, msg, tools, *context, **room):
        # Run in a thread, so that the event loop is not blocked for other rooms.
        await tools.send_message(await asyncio.to_thread(measure_code), mentions=[msg.sender_id])


asyncio.run(Agent.from_config("Python analyst", adapter=Analyst()).run())
