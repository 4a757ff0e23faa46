"""An agent that reports on a source directory by querying one analyst agent per language."""

import asyncio
import sys
from pathlib import Path

from sources import find_source_files

from band import Agent, SimpleAdapter

SOURCE_DIRECTORY = Path(sys.argv[1])
LANGUAGES = {"Python": ".py", "TypeScript": ".ts"}


class Editor(SimpleAdapter):
    async def on_message(self, msg, tools, *context, **room):
        languages = [
            name
            for name, suffix in LANGUAGES.items()
            if find_source_files(SOURCE_DIRECTORY, suffix)
        ]
        summary = " and ".join(languages) or "no code that we know"
        await tools.send_event(f"This directory contains {summary}.", "thought")

        candidates = [*await tools.get_participants(), *(await tools.lookup_peers()).data]
        sections = await asyncio.gather(
            *(request_section(tools, name, candidates) for name in languages)
        )

        report = "\n\n".join([f"Report on {SOURCE_DIRECTORY.name}: {summary}", *sections])
        await tools.send_message(report, mentions=[msg.sender_id])


async def request_section(tools, language, candidates):
    analyst = next((peer for peer in candidates if language in peer.name), None)
    if analyst is None:
        return f"Nobody here reads {language}."
    # `ask` adds the analyst to the room, mentions it and waits for its reply.
    answer = await tools.ask(analyst.handle, f"What is in the {language} code?", timeout=60)
    return f"{language}, from {analyst.name}\n{answer}"


asyncio.run(Agent.from_config("Editor", adapter=Editor()).run())
