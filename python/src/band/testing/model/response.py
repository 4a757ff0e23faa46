"""A provider-independent representation of a model response."""

import math
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field

from band.testing.model.request import ModelRequest, Tool, ToolCall, Usage
from band.testing.model.steps import Call, Fail, Part, Say, Stop, Think

BYTES_PER_TOKEN = 4

Content = Say | Think | ToolCall


@dataclass
class ModelResponse:
    """The ordered content of a response, with its stop reason or failure."""

    content: list[Content] = field(default_factory=list)
    stop: str | None = None
    failure: Fail | None = None
    usage: Usage = field(default_factory=Usage)

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.content if isinstance(part, ToolCall)]

    def get_text(self, part_type: type[Say | Think]) -> str:
        return "".join(part.text for part in self.content if isinstance(part, part_type))

    @property
    def output_tokens(self) -> int:
        call_text = "".join(call.name + call.argument_text for call in self.calls)
        return estimate_tokens(
            len((self.get_text(Say) + self.get_text(Think) + call_text).encode())
        )


def build_response(parts: Iterable[Part], request: ModelRequest) -> ModelResponse:
    """Build the response to `request` from the `parts` of a step."""
    response = ModelResponse()
    for part in parts:
        match Say(part) if isinstance(part, str) else part:
            case Say(text="") | Think(text=""):
                pass
            case (Say() | Think()) as text:
                response.content.append(text)
            case Call() as call:
                response.content.append(_resolve_tool_call(call, request))
            case Stop(kind=kind):
                response.stop = None if kind == "empty" else kind
            case Fail() as failure:
                response.failure = failure
    return response


def estimate_tokens(byte_count: int) -> int:
    """Return the estimated token count of `byte_count` bytes, rounded up."""
    return math.ceil(byte_count / BYTES_PER_TOKEN)


def generate_id(prefix: str) -> str:
    """Return a random id, which cannot collide with the ids in a previous run's history."""
    return f"{prefix}_{secrets.token_hex(8)}"


def _resolve_tool_call(call: Call, request: ModelRequest) -> ToolCall:
    tool = request.find_tool(call.name) or Tool(call.name)
    call_id = generate_id("toolu" if request.provider == "anthropic" else "call")
    return ToolCall(call_id, tool.name, call.argument_text, tool.namespace, tool.freeform)
