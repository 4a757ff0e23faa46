"""`FakeAgentTools`: a subclass of `AgentTools` that records its calls."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from band.core.protocols import FrameworkAdapter
from band.core.types import AgentInput, HistoryProvider, PlatformMessage
from band.errors import AskError
from band.generated.platform import AgentProfile, MessageReceipt, Participant
from band.generated.tools import CAPABILITY_FLAGS
from band.platform.rest import Json
from band.platform.room import RoomClient
from band.platform.roster import Mention, Roster
from band.protocol.mentions import find_participant, get_mention_label
from band.testing.fake_tools.account import FakeAccount
from band.testing.fake_tools.board import FakeBoard
from band.testing.fake_tools.rest import FakeRest
from band.testing.fake_tools.rows import Rows, Seed
from band.tools.agent_tools import AgentTools
from band.tools.calls import ToolCall, ToolResult
from band.tools.chat import Mentions, to_mention_list
from band.tools.effects import TurnRecord
from band.tools.group import RoomToolGroup
from band.tools.scope import ToolScope
from band.tools.tool import Tool
from band.tools.toolset import Toolset

Answers = Mapping[str, str | Callable[[str], str]]


def _create_participant(name: str) -> Participant:
    handle = name.lstrip("@")
    return Participant(id=handle, handle=handle, name=handle)


class _PermissiveRoster(Roster):
    """A roster in which any name resolves to a participant. Used if `participants` is None."""

    async def find_participant(self, name: str) -> Participant | None:
        return await super().find_participant(name) or (
            _create_participant(name) if name.strip("@ ") else None
        )


class _FakeScope(ToolScope):
    def __init__(self, room: RoomClient, rest_client: FakeRest, answers: Answers) -> None:
        super().__init__(room)
        self._rest_client = rest_client
        self._answer_by_peer = answers

    def post_event(self, kind: str, content: str, metadata: Json | None = None) -> None:
        self._rest_client.add_event(
            content, kind, metadata
        )  # Record synchronously; tests need not wait.

    async def ask(self, peer: Participant, question: str, timeout: float | None) -> str:
        await self.send(question, [peer])
        for name, answer in self._answer_by_peer.items():
            if find_participant(name, [peer]):
                return answer if isinstance(answer, str) else answer(question)
        raise AskError(
            "No answer is configured. "
            f'Pass FakeAgentTools(answers={{"{get_mention_label(peer)}": ...}}).'
        )


class FakeAgentTools(AgentTools):
    """Every platform tool, with the usual validation, executed in memory.

    Each list seeds a table, and missing row ids are generated. If `participants` is None, any name
    can be mentioned; if `peers` is None, any name can be added. A file's bytes are its `content`.
    `answers` maps a peer to the return value of `ask`, or to a function of the question.
    """

    def __init__(
        self,
        *,
        participants: Seed = None,
        peers: Seed = None,
        contacts: Seed = None,
        memories: Seed = None,
        files: Seed = None,
        tasks: Seed = None,
        board: Mapping[str, Any] | None = None,
        room_context: Seed = None,
        received_contact_requests: Seed = None,
        sent_contact_requests: Seed = None,
        answers: Answers | None = None,
        agent_id: str | None = None,
        hub_room_id: str | None = None,
        room_id: str = "room-fake",
    ) -> None:
        feature_flags = dict.fromkeys(CAPABILITY_FLAGS.values(), True)
        profile = AgentProfile(
            id=agent_id or "agent-fake", name="Fake", feature_flags=feature_flags
        )
        account = FakeAccount(
            peers=Rows("peer", peers, type="Agent"),
            contacts=Rows("contact", contacts),
            received_requests=Rows("request", received_contact_requests, status="pending"),
            sent_requests=Rows("sent", sent_contact_requests, status="pending"),
            memories=Rows("memory", memories, status="active"),
        )
        fake_board = FakeBoard({"id": profile.id, "type": "Agent"}, tasks, board)
        rest_client = FakeRest(profile.id, account, fake_board, participants, room_context, files)
        room = RoomClient(rest_client, profile, room_id)
        if participants is None:
            room.roster = _PermissiveRoster(rest_client, room.path, profile.id)
        for row in rest_client.participants:
            room.roster.add(Participant.model_validate(row))
        super().__init__(
            _FakeScope(room, rest_client, answers or {}), is_hub_room=hub_room_id == room_id
        )

        self.messages_sent: list[Json] = rest_client.messages
        """The sent messages: `id`, `content`, and `mentions` as the caller passed them."""
        self.events_sent: list[Json] = rest_client.events
        """The sent events: `id`, `content`, `message_type` and `metadata`."""
        self.tool_calls: list[Json] = []
        """The calls dispatched by tool name, like a model's: `tool_name` and `arguments`."""
        self._fake_rest = rest_client
        self._accepts_any_peer = peers is None
        self._turn_count = 0

    async def deliver(
        self,
        adapter: FrameworkAdapter,
        content: str,
        *,
        sender: str = "user",
        history: Iterable[Json] = (),
    ) -> None:
        """Run one turn of `adapter` on `content`. Raise any error that would fail the turn."""
        [participant] = await self.room.roster.resolve_mentions([sender])
        message = PlatformMessage(
            id=f"incoming-{self._turn_count}",
            room_id=self.room_id,
            content=content,
            sender_id=participant.id,
            sender_type=participant.type or "User",
            sender_name=participant.name,
            message_type="text",
            metadata={},
            created_at=datetime.now(UTC),
        )
        is_first, self._turn_count, self.turn = (
            not self._turn_count,
            self._turn_count + 1,
            TurnRecord(),
        )
        history_provider = HistoryProvider(list(history))
        await adapter.on_event(
            AgentInput(message, self, history_provider, None, None, is_first, self.room_id)
        )

    def assert_message_sent(
        self,
        *,
        content: str | None = None,
        mentions: Sequence[Mention] | None = None,
        count: int | None = None,
    ) -> None:
        """Assert that a message has `content` and `mentions`, and that the total is `count`."""
        expected_mentions = None if mentions is None else to_mention_list(mentions)
        _assert_sent(
            "message", self._fake_rest.messages, count, content=content, mentions=expected_mentions
        )

    def assert_event_sent(
        self, *, message_type: str | None = None, count: int | None = None
    ) -> None:
        """Assert that an event has `message_type`, or that exactly `count` events have it."""
        row_type = f"{message_type} event" if message_type else "event"
        _assert_sent(row_type, self._fake_rest.events.filter_rows(message_type=message_type), count)

    def assert_no_messages_sent(self) -> None:
        self.assert_message_sent(count=0)

    def build_toolset(
        self, capabilities: Iterable[str], custom_tools: Iterable[Tool] = ()
    ) -> Toolset:
        return Toolset(map(_wrap_with_recording, super().build_toolset(capabilities, custom_tools)))

    async def _execute_call(self, name: str, arguments: object) -> ToolResult:
        if name.startswith("band_") or any(tool.name == name for tool in self.extra_tools):
            return await super()._execute_call(name, arguments)
        self.tool_calls.append({"tool_name": name, "arguments": arguments})
        return ToolResult.from_value(ToolCall(name, arguments), {"status": "ok"})

    async def _send_message(self, content: str, mentions: Mentions) -> MessageReceipt:
        receipt = await super()._send_message(content, mentions)
        self._fake_rest.messages.get_row(id=receipt.id)["mentions"] = to_mention_list(mentions)
        return receipt

    async def _add_participant(self, name: str, role: str) -> Json:
        peers, participant = self._fake_rest.account.peers, _create_participant(name)
        if self._accepts_any_peer and not peers.find(id=participant.id):
            peers.add(participant.model_dump(exclude_none=True))
        return await super()._add_participant(name, role)


def _wrap_with_recording(tool: Tool) -> Tool:
    async def run_tool(tools: RoomToolGroup, arguments: object) -> object:
        if isinstance(tools, FakeAgentTools):
            tools.tool_calls.append({"tool_name": tool.name, "arguments": arguments})
        return await tool.run(tools, arguments)

    return replace(tool, run=run_tool)


def _assert_sent(
    row_type: str, sent_rows: list[Json], expected_count: int | None, **field_filters: object
) -> None:
    expected_fields = {name: value for name, value in field_filters.items() if value is not None}
    if expected_count is not None and len(sent_rows) != expected_count:
        raise AssertionError(
            f"Expected {expected_count} {row_type}(s), but {len(sent_rows)} were sent: {sent_rows}"
        )
    if expected_count != 0 and not any(expected_fields.items() <= row.items() for row in sent_rows):
        raise AssertionError(f"No {row_type} matches {expected_fields}. Sent: {sent_rows}")
