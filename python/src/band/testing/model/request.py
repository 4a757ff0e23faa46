"""A provider-independent representation of a model request."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]
Provider = Literal["anthropic", "openai", "gemini"]


@dataclass(frozen=True)
class Usage:
    """Token counts. `input_tokens` excludes cache reads and cache writes."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def prompt_tokens(self) -> int:
        """The total of cached and uncached input tokens, as OpenAI and Gemini report it."""
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens


@dataclass(frozen=True)
class Image:
    """An image: base64 in `data`, or a URL or file id in `url`."""

    media_type: str | None = None
    data: str | None = field(default=None, repr=False)
    url: str | None = None


@dataclass(frozen=True)
class Tool:
    """A tool definition in a request. A `freeform` tool takes text instead of JSON."""

    name: str
    description: str = ""
    schema: Json = field(default_factory=dict)
    strict: bool = False
    namespace: str | None = None
    freeform: bool = False


@dataclass(frozen=True)
class ToolCall:
    """A tool call by the model."""

    id: str
    name: str
    argument_text: str
    namespace: str | None = None
    freeform: bool = False

    @property
    def arguments(self) -> Json:
        """The decoded arguments; empty if their text is not a JSON object."""
        try:
            decoded_arguments = json.loads(self.argument_text)
        except ValueError:
            return {}
        return decoded_arguments if isinstance(decoded_arguments, dict) else {}


@dataclass
class ToolResult:
    """The result of a tool call. `is_error` is always False for OpenAI, which has no such flag."""

    call_id: str
    text: str
    is_error: bool = False
    images: list[Image] = field(default_factory=list)
    name: str = ""


@dataclass
class Message:
    """A conversation message. Tool results have the role `user` for every provider."""

    role: Literal["user", "assistant"]
    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    results: list[ToolResult] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)


@dataclass
class ModelRequest:
    """A valid model request. `usage` is set when the response is built."""

    provider: Provider
    model: str
    streamed: bool
    size: int
    body: Json = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    system: str = field(default="", repr=False)
    messages: list[Message] = field(default_factory=list)
    tools: list[Tool] = field(default_factory=list, repr=False)
    usage: Usage | None = None

    @property
    def last_user_text(self) -> str:
        """The text of the newest user message that has text, ignoring tool results."""
        user_texts = (message.text for message in reversed(self.messages) if message.role == "user")
        return next(filter(None, user_texts), "")

    @property
    def text(self) -> str:
        """The text of every message, without the system prompt, calls and results."""
        return "\n".join(message.text for message in self.messages if message.text)

    @property
    def tool_names(self) -> list[str]:
        """The names in `tools`, as the client sent them."""
        return [tool.name for tool in self.tools]

    @property
    def tool_calls(self) -> list[ToolCall]:
        """Every call in the conversation, oldest first."""
        return [call for message in self.messages for call in message.calls]

    @property
    def tool_results(self) -> list[ToolResult]:
        """Every result in the conversation, oldest first."""
        return [result for message in self.messages for result in message.results]

    @property
    def new_results(self) -> list[ToolResult]:
        """The tool results after the last assistant message. Empty at the start of a turn."""
        results: list[ToolResult] = []
        for message in self.messages:
            results = results + message.results if message.role == "user" else []
        return results

    @property
    def images(self) -> list[Image]:
        """Every image in the conversation, in messages and in results."""
        image_containers: list[Message | ToolResult] = []
        for message in self.messages:
            image_containers += [*message.results, message]
        return [image for container in image_containers for image in container.images]

    def find_tool(self, name: str) -> Tool | None:
        """Return the tool named `name`, or else the match with the shortest prefix, or None."""
        name_suffixes = tuple(separator + name for separator in "_-.:/")
        matching_tools = [
            tool for tool in self.tools if tool.name == name or tool.name.endswith(name_suffixes)
        ]
        return min(matching_tools, key=lambda tool: len(tool.name), default=None)


@dataclass(frozen=True)
class Refusal:
    """A request that was rejected with an error other than a scripted `Fail`."""

    provider: Provider
    reason: str
    body: bytes = field(repr=False)
