"""The state of an ACP tool call, built from a `tool_call` and its later updates."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from band.adapters.acp_client.changes import describe_change, hide_existing_content
from band.engines.backend.outside_content import is_in_workspace, list_path_arguments
from band.engines.jsonrpc import Json
from band.generated.tools import MCP_SERVER_NAME
from band.protocol.truncation import to_json
from band.tools.calls import ToolCall, ToolResult
from band.tools.tool import Tool

# Each agent uses a different separator between the MCP server name and the tool name.
_SERVER_PREFIX = re.compile(rf"(?:mcp__)?{MCP_SERVER_NAME}(?:__|[-_/.]|: ?)")


def find_band_tool(name: str, tools: Iterable[Tool]) -> Tool | None:
    """Return the tool that `name` (`mcp__band__x`, `band-x`, `band_x`...) refers to, or None."""
    prefix_match = _SERVER_PREFIX.match(name)
    # Some agents omit the server prefix if the tool name already starts with it.
    candidate_names = (
        (name[prefix_match.end() :], name.removeprefix("mcp__")) if prefix_match else ()
    )
    return next((tool for tool in tools if tool.name in candidate_names), None)


@dataclass
class AgentCall:
    id: str
    workspace: Path
    name: str
    """The name or title in the first update. Later titles are often model-generated text."""
    fields: Json = field(default_factory=dict)
    is_reported: bool = False
    is_approved: bool = False

    @classmethod
    def from_update(cls, update: Json, workspace: Path) -> "AgentCall":
        name = update.get("name") or update.get("title") or update.get("kind") or "tool"
        call = cls(str(update["toolCallId"]), workspace, str(name))
        call.apply_update(update)
        return call

    def apply_update(self, update: Json) -> None:
        self.fields |= {
            field_name: value for field_name, value in update.items() if value is not None
        }

    @property
    def arguments(self) -> Json:
        raw_input = self.fields.get("rawInput") or {}
        return raw_input if isinstance(raw_input, dict) else {"input": raw_input}

    @property
    def has_started(self) -> bool:
        """False while the call is pending with no arguments: some agents announce calls early."""
        return bool(self.arguments) or self.fields.get("status", "pending") != "pending"

    @property
    def has_ended(self) -> bool:
        return self.fields.get("status") in ("completed", "failed")

    @property
    def paths(self) -> list[str]:
        content_items = [*self.fields.get("locations", ()), *self._get_content("diff")]
        return list(
            dict.fromkeys(
                str(content_item["path"])
                for content_item in content_items
                if content_item.get("path")
            )
        )

    @property
    def detail(self) -> Json:
        """The arguments, paths, text and changes of the call to display to an approver."""
        approval_details = self._hide_existing_content(self.arguments)
        path_arguments = list_path_arguments(self.arguments)
        extra_fields = {
            "title": None if approval_details else self.fields.get("title"),
            "paths": [path for path in self.paths if path not in path_arguments],
            **self._hide_existing_content({"text": self._text}),
            "changes": [
                describe_change(self.workspace, diff) for diff in self._get_content("diff")
            ],
        }
        if self._text == f"$ {approval_details.get('command')}":
            del extra_fields["text"]
        for field_name, value in extra_fields.items():
            while (
                field_name in approval_details
            ):  # Avoid a collision with an argument of the same name.
                field_name = f"_{field_name}"
            if value:
                approval_details[field_name] = value
        return approval_details

    def is_call_to(self, tool: Tool | None) -> bool:
        """Return whether the call's arguments match the schema of `tool`.

        The title is not sufficient: a model can give a shell call the title of a Band tool.
        """
        is_local_action = self.fields.get("kind") == "execute" or self.fields.get("locations")
        if tool is None or is_local_action or self._get_content("diff"):
            return False
        return all(name in tool.parameters.get("properties", {}) for name in self.arguments)

    def to_call(self) -> ToolCall:
        return ToolCall(self.name, self._hide_existing_content(self.arguments), self.id)

    def to_result(self) -> ToolResult:
        output = self._text or to_json(self.fields.get("rawOutput", ""))
        return ToolResult.from_value(
            self.to_call(), output, is_error=self.fields["status"] == "failed"
        )

    @property
    def _text(self) -> str:
        return "\n".join(
            content_item["content"].get("text", "") for content_item in self._get_content("content")
        )

    def _hide_existing_content(self, call_fields: Json) -> Json:
        paths = [*self.paths, *list_path_arguments(self.arguments)]
        outside_paths = [path for path in paths if not is_in_workspace(self.workspace, path)]
        if not outside_paths:
            return dict(call_fields)
        diffs = [diff for diff in self._get_content("diff") if diff.get("path") in outside_paths]
        return cast(
            Json, hide_existing_content(self.workspace, call_fields, outside_paths[0], diffs)
        )

    def _get_content(self, content_type: str) -> list[Json]:
        return [
            content_item
            for content_item in self.fields.get("content", ())
            if content_item.get("type") == content_type
        ]
