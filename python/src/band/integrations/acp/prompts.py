"""Convert between editor prompts and room messages."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from band.errors import require_extra
from band.generated import texts
from band.platform.rest import Json

with require_extra("acp"):
    from acp import schema

McpServers = Iterable[BaseModel | Mapping[str, Any]] | None


def format_prompt(blocks: Sequence[object]) -> str:
    """Join `blocks`, with typed text before attachments so that a command or @name stays first."""
    lines, attachments = list[str](), list[str]()
    for block in blocks:
        match block:
            case schema.TextContentBlock():
                lines.append(block.text)
            case schema.ResourceContentBlock():
                (lines if lines else attachments).append(
                    texts.editor_link(name=block.name, uri=block.uri)
                )
            case schema.EmbeddedResourceContentBlock(
                resource=schema.TextResourceContents() as file
            ):
                attachments.append(texts.editor_resource(uri=file.uri, text=file.text))
            case schema.EmbeddedResourceContentBlock():
                uri = block.resource.uri
                attachments.append(texts.editor_resource(uri=uri, text=texts.FILE_PLACEHOLDER))
            case schema.ImageContentBlock():
                attachments.append(texts.IMAGE_PLACEHOLDER)
            case _:
                attachments.append(texts.FILE_PLACEHOLDER)
    return "\n".join(lines + attachments)


def summarize_servers(servers: McpServers) -> list[Json]:
    """Return the names and types of `servers`. A command, URL or header may contain a secret."""
    server_configs = [dict(server) for server in servers or ()]
    return [
        {"name": server.get("name"), "type": server.get("type") or "stdio"}
        for server in server_configs
    ]


def add_context(text: str, cwd: str, servers: Sequence[Json], transcript: str) -> str:
    lines = [texts.editor_directory(cwd=cwd)]
    if servers:
        server_list = ", ".join(f"{server['name']} ({server['type']})" for server in servers)
        lines.append(texts.editor_servers(servers=server_list))
    if transcript:
        lines.append(texts.editor_previous_conversation(transcript=transcript))
    # Replace embedded end markers so that the content cannot close the block.
    context = "\n".join(lines).replace(texts.EDITOR_CONTEXT_END, texts.EDITOR_CONTEXT_START)
    return "\n".join([texts.EDITOR_CONTEXT_START, context, texts.EDITOR_CONTEXT_END, text])


def strip_context(content: str) -> str | None:
    """Return the prompt from a message built by `add_context`, or None if it has no context."""
    _, end_marker, text = content.partition(f"\n{texts.EDITOR_CONTEXT_END}\n")
    return text if end_marker else None
