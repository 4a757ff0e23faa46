"""Runs an adapter on the local platform, with scripted model responses for each message."""

import inspect
import json
from collections.abc import AsyncIterator, Awaitable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from typing import Any, ClassVar

import pytest
import pytest_asyncio

from band.core.simple_adapter import SimpleAdapter
from band.testing.lab import Lab
from band.testing.model import Call, Fail, ModelRequest, Say, ScriptedModel, Step, Usage
from band.testing.model.steps import Part
from band.testing.room import LabRoom

ScriptedResponse = Part | Sequence[Part]


@dataclass
class Exchange:
    """One message to the agent, and the scripted model responses. The last response repeats."""

    answers: list[ScriptedResponse]
    cue: str = field(default_factory=lambda: f"cue{token_hex(4)}")
    """A unique token in the message, which identifies the model requests that belong to it."""
    requests: list[ModelRequest] = field(default_factory=list)
    response_index: int = 0
    message_id: str = ""


class AdapterHarness:
    """The fixtures and hooks of `AdapterSuite`, without its tests. The agent is named Bot."""

    pytestmark: ClassVar[list[pytest.MarkDecorator]] = [pytest.mark.asyncio]

    exceptions: ClassVar[Mapping[str, str]] = {}
    """Expected failures: maps a test name to the reason. These tests run as strict xfail."""
    timeout: ClassVar[float] = 60.0
    """The timeout of each wait, in seconds."""
    outage: ClassVar[Fail] = Fail("overloaded", retry_after=0.01)
    """The `Fail` step that simulates a provider outage, regardless of message content."""
    model_port = 0
    """The model's port, for a server that is configured only once. 0 selects a free port."""

    lab: Lab
    model: ScriptedModel
    tmp_path: Path
    adapter: SimpleAdapter[Any]

    def make_adapter(
        self, model: ScriptedModel, **options: Any
    ) -> SimpleAdapter[Any] | Awaitable[SimpleAdapter[Any]]:
        """Return a new adapter that uses `model`, whose `env` is already set. It may be async.

        `options` are the feature keywords and `additional_tools`.
        """
        raise NotImplementedError(f"{type(self).__name__} must define make_adapter.")

    # Hooks to override if an adapter does not use native tool calls and plain text responses.

    def is_turn(self, request: ModelRequest) -> bool:
        """Return False for an auxiliary request of the framework, such as title generation."""
        return bool(request.tools)

    def answer_aside(self, request: ModelRequest) -> Step:
        """Return the response to an auxiliary request."""
        return ["OK", Usage()]

    def say(self, request: ModelRequest, text: str) -> ScriptedResponse:
        """Return the model response that has `text` as its final text."""
        return text

    def call(self, request: ModelRequest, name: str, arguments: dict[str, Any]) -> ScriptedResponse:
        """Return the model response that calls the tool `name` with `arguments`."""
        return Call(name, **arguments)

    def offers(self, request: ModelRequest, name: str) -> bool:
        """Return whether `request` offers the tool `name` to the model."""
        return request.find_tool(name) is not None

    def results(self, request: ModelRequest) -> list[str]:
        """Return the latest tool results. The script advances only if there are any."""
        return [result.text for result in request.new_results]

    def seen(self, request: ModelRequest) -> str:
        """Return the system prompt, messages, tool arguments and tool results of `request`."""
        argument_texts = [call.argument_text for call in request.tool_calls]
        result_texts = [result.text for result in request.tool_results]
        return "\n".join([request.system, request.text, *argument_texts, *result_texts])

    # Helpers for tests.

    async def start(self, **options: Any) -> None:
        """Start the agent with a new adapter. If the agent is running, stop it first."""
        adapter = self.make_adapter(self.model, **options)
        self.adapter = await adapter if inspect.isawaitable(adapter) else adapter
        await self.lab.start("Bot", self.adapter)

    async def open_room(self, **options: Any) -> LabRoom:
        """Start the agent and create a room that contains it."""
        room = await self.lab.room("Bot")
        await self.start(**options)
        return room

    async def send(
        self, room: LabRoom, *answers: ScriptedResponse, text: str = "Hello"
    ) -> Exchange:
        """Send `text`, and script one of `answers` for each model request of its turn."""
        exchange = Exchange(list(answers))
        self._exchanges.append(exchange)
        exchange.message_id = await room.say(f"{text} {exchange.cue}")
        return exchange

    async def exchange(
        self, room: LabRoom, *answers: ScriptedResponse, text: str = "Hello"
    ) -> Exchange:
        """Call `send`, and wait for the turn to end."""
        exchange = await self.send(room, *answers, text=text)
        await self.settle(room)
        assert exchange.requests, "The model received no request for the sent message."
        return exchange

    async def settle(self, room: LabRoom) -> None:
        """Wait until `room` is idle, and assert that the model rejected no request."""
        await room.quiet(self.timeout)
        assert [refusal.reason for refusal in self.model.refusals] == []

    def delivery(self, room: LabRoom, exchange: Exchange) -> str:
        """Return the delivery status of the message: processing, processed or failed."""
        message = next(line for line in room.timeline if line.id == exchange.message_id)
        return message.delivery["Bot"]

    def __init_subclass__(cls) -> None:
        for name, reason in cls.exceptions.items():
            if not hasattr(cls, name.partition("[")[0]) or not reason.strip():
                raise ValueError(f"`exceptions` key {name!r} must name a test and have a reason.")

    @pytest_asyncio.fixture
    async def scripted_model(self, monkeypatch: pytest.MonkeyPatch) -> AsyncIterator[ScriptedModel]:
        self._exchanges: list[Exchange] = []
        async with ScriptedModel(respond=self._respond, port=self.model_port) as model:
            for name, value in model.env.items():
                monkeypatch.setenv(name, value)
            yield model

    # `scripted_model` is set up before `lab`, so that it is torn down after the agents stop.
    @pytest.fixture(autouse=True)
    def _set_up(
        self,
        scripted_model: ScriptedModel,
        tmp_path: Path,
        lab: Lab,
        request: pytest.FixtureRequest,
    ) -> None:
        self.model, self.tmp_path, self.lab = scripted_model, tmp_path, lab
        name = request.node.name
        if reason := self.exceptions.get(name) or self.exceptions.get(name.partition("[")[0]):
            request.applymarker(pytest.mark.xfail(reason=reason, strict=True))

    def _respond(self, request: ModelRequest) -> Step:
        """Select the response by `cue`, so that retries and unrelated requests consume no step."""
        prompt_text = self.seen(request)
        exchange = next(
            (
                registered_exchange
                for registered_exchange in reversed(self._exchanges)
                if registered_exchange.cue in prompt_text
            ),
            None,
        )
        if exchange is None or not self.is_turn(request):
            return self.answer_aside(request)
        is_new = exchange.requests and prompt_text != self.seen(exchange.requests[-1])
        if is_new and self.results(request):
            exchange.response_index += 1
        exchange.requests.append(request)
        response = exchange.answers[min(exchange.response_index, len(exchange.answers) - 1)]
        return [
            formatted_part
            for part in _to_parts(response)
            for formatted_part in _to_parts(self._format_part(request, part))
        ]

    def _format_part(self, request: ModelRequest, part: Part) -> ScriptedResponse:
        match part:
            case str(text) | Say(text=text):
                return self.say(request, text)
            case Call():
                # `Call.raw` may hold text that is not a JSON object, which is sent unchanged.
                if isinstance(arguments := _parse_json(part.argument_text), dict):
                    return self.call(request, part.name, arguments)
        return part


def _parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return None


def _to_parts(response: ScriptedResponse) -> Sequence[Part]:
    return [response] if isinstance(response, Part) else response
