"""The ACP server's platform adapter: maps each session to a room and sends prompts to peers."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import PurePath
from typing import Unpack
from uuid import uuid4

from band.concurrency import Tasks
from band.core.adapter_config import AdapterConfig
from band.core.features import FeatureKwargs
from band.core.types import PlatformMessage
from band.errors import AuthenticationError, BandError, ConfigValueError
from band.generated import texts
from band.integrations.acp.addressing import resolve_recipients
from band.integrations.acp.events import EventConverter, Update, create_user_chunk
from band.integrations.acp.prompts import McpServers, add_context, summarize_servers
from band.integrations.acp.push_handler import ACPPushHandler
from band.integrations.acp.router import AgentRouter
from band.integrations.acp.session import ANCESTORS_KEY, Session
from band.integrations.binding import Binding
from band.integrations.conversation import BusyError
from band.integrations.relay import RelayAdapter
from band.platform.rest import AsyncRestClient, Json
from band.protocol.truncation import is_visible
from band.tools.chat import ASK_TIMEOUT_SECONDS

MAX_OPEN_SESSIONS = 1000


class BandACPServerAdapterConfig(AdapterConfig):
    """The empty config model of `BandACPServerAdapter`."""


class UnknownSessionError(BandError, LookupError):
    def __init__(self, session_id: str) -> None:
        super().__init__("`sessionId` does not identify an open session.")
        self.session_id = session_id


class EmptyPromptError(BandError, ValueError):
    """Raised when a prompt contains no text."""


class BandACPServerAdapter(RelayAdapter):
    """The adapter to pass to both `Agent` and `ACPServer`."""

    PROVIDER = "acp"
    KEY_FIELDS = ("acp_session_id",)
    ROOM_FIELD = "acp_room_id"

    def __init__(
        self,
        config: BandACPServerAdapterConfig | None = None,
        *,
        rest_client: AsyncRestClient | None = None,
        **features: Unpack[FeatureKwargs],
    ) -> None:
        super().__init__(rest_client, **features)
        self.config = config or BandACPServerAdapterConfig()
        self.router = AgentRouter()
        self.send_update: Callable[[str, Update], Awaitable[None]] | None = None
        """Sends a session update to the editor. Set by `ACPServer.on_connect`."""
        self.background_tasks = Tasks()
        self._push_handler: ACPPushHandler | None = None
        self._sessions_by_id: dict[str, Session] = {}
        self._session_ids: dict[str, str] = {}
        self.set_timeouts()

    def set_router(self, router: AgentRouter) -> None:
        self.router = router

    def set_push_handler(self, push_handler: ACPPushHandler) -> None:
        self._push_handler = push_handler

    def set_timeouts(
        self, response_timeout_s: float | None = ASK_TIMEOUT_SECONDS, quiet_period_s: float = 0
    ) -> None:
        """Set the response timeout and the time to wait for further messages after a response."""
        if not (response_timeout_s is None or response_timeout_s > 0) or not quiet_period_s >= 0:
            raise ConfigValueError(
                "response_timeout_s must be greater than 0, and quiet_period_s must be at least 0; "
                f"got {response_timeout_s!r} and {quiet_period_s!r}."
            )
        self._timeout, self._idle_seconds = response_timeout_s, quiet_period_s

    def has_session(self, session_id: str) -> bool:
        return session_id in self._sessions_by_id

    def get_session_ids(self) -> list[str]:
        return list(self._sessions_by_id)

    def get_room_for_session(self, session_id: str) -> str | None:
        return (
            self._sessions_by_id[session_id].room.id if session_id in self._sessions_by_id else None
        )

    def get_session_for_room(self, room_id: str) -> str | None:
        return self._session_ids.get(room_id)

    def get_session(self, session_id: str) -> Session:
        if session_id not in self._sessions_by_id:
            raise UnknownSessionError(session_id)
        return self._sessions_by_id[session_id]

    async def verify_credentials(self) -> bool:
        try:
            await self.rest.get("/agent/me")
        except AuthenticationError:
            return False
        return True

    async def create_session(self, cwd: str = ".", mcp_servers: McpServers = None) -> str:
        return (await self._create_session(cwd, mcp_servers, [])).id

    async def open_session(self, session_id: str, cwd: str, mcp_servers: McpServers) -> Session:
        """Open a session of this or a previous process, and update `cwd` and `mcp_servers`."""
        session = await self._find_session(session_id)
        session.cwd, session.mcp_servers = cwd, summarize_servers(mcp_servers)
        return self._register_session(session)

    async def fork_session(self, session_id: str, cwd: str, mcp_servers: McpServers) -> Session:
        """Create a session with the same peers and mode. Each peer receives the transcript."""
        parent_session = await self._find_session(session_id)
        ancestors, members = await asyncio.gather(
            parent_session.get_fork_ancestors(), parent_session.room.roster.refresh()
        )
        forked_session = await self._create_session(cwd, mcp_servers, ancestors)
        forked_session.mode = parent_session.mode
        peer_agents = [
            member
            for member in members
            if member.type == "Agent" and member.id != forked_session.room.agent_id
        ]
        await asyncio.gather(*map(forked_session.room.roster.add_peer, peer_agents))
        return forked_session

    async def replay_history(self, session: Session) -> None:
        sender_ids: set[str] = set()
        async for message in session.iterate_history():
            if message.sender_id == session.room.agent_id:
                await self._emit_update(session.id, create_user_chunk(message.text, message.id))
                session.has_output = False
            else:
                sender_ids.add(message.sender_id)
                await self._forward_message(session, message, include_sender=len(sender_ids) > 1)

    async def handle_prompt(self, session_id: str, text: str) -> bool:
        """Send a prompt and stream the peers' responses. Return False if it was cancelled."""
        session = self.get_session(session_id)
        if session.prompt:
            raise BusyError(f"Session {session_id!r} has a pending prompt. Await or cancel it.")
        prompt = session.prompt = asyncio.create_task(self._run_prompt(session, text))
        try:
            await asyncio.wait([prompt])
        finally:
            prompt.cancel()
            session.prompt = None
        if not prompt.cancelled():
            prompt.result()
        return not prompt.cancelled()

    async def cancel_prompt(self, session_id: str) -> None:
        """Cancel the pending prompt. The platform cannot interrupt the peers."""
        if (session := self._sessions_by_id.get(session_id)) and session.prompt:
            session.recipient_ids = []
            session.prompt.cancel()

    async def close_session(self, session_id: str) -> None:
        """Close the session without deleting its room, so that the session can be reloaded."""
        await self.cancel_prompt(session_id)
        self._unregister_session(self.get_session(session_id))

    async def close(self) -> None:
        for session_id in self.get_session_ids():
            await self.close_session(session_id)
        await self.background_tasks.cancel()

    async def cleanup_all(self) -> None:
        await self.close()

    async def forward_message(self, session_id: str, message: PlatformMessage) -> None:
        """Send `message` to the editor as a session update."""
        if session := self._sessions_by_id.get(session_id):
            await self._forward_message(
                session, message, include_sender=session.recipient_ids != [message.sender_id]
            )

    def on_unsolicited(self, message: PlatformMessage) -> None:
        session = self._sessions_by_id.get(self._session_ids.get(message.room_id, ""))
        if session and message.sender_id in session.recipient_ids:
            self.background_tasks.spawn(self.forward_message(session.id, message))
        elif session and self._push_handler:
            self.background_tasks.spawn(
                self._push_handler.handle_push_event(message, message.room_id)
            )

    def on_room_left(self, room_id: str) -> None:
        super().on_room_left(room_id)
        if session_id := self.get_session_for_room(room_id):
            self._unregister_session(self._sessions_by_id[session_id])

    async def _run_prompt(self, session: Session, text: str) -> None:
        text, peers = await resolve_recipients(self, self.router, session, text)
        if not is_visible(text):
            raise EmptyPromptError("`prompt` must contain non-blank text.")
        session.recipient_ids, session.has_output = [peer.id for peer in peers], False
        needs_transcript = session.ancestors and not session.transcript_recipient_ids.issuperset(
            session.recipient_ids
        )
        transcript = await session.build_transcript() if needs_transcript else ""
        await session.conversation.ask_peers(
            peers,
            add_context(text, session.cwd, session.mcp_servers, transcript),
            partial(self._on_peer_message, session),
            timeout=self._timeout,
            idle_seconds=self._idle_seconds,
        )
        session.transcript_recipient_ids.update(session.recipient_ids)

    async def _on_peer_message(
        self, session: Session, message: PlatformMessage, is_relevant: bool
    ) -> None:
        await self._forward_message(
            session, message, include_sender=len(session.recipient_ids) > 1 or not is_relevant
        )

    async def _forward_message(
        self, session: Session, message: PlatformMessage, *, include_sender: bool
    ) -> None:
        # Editors concatenate chunks without a separator.
        text_prefix = "\n\n" if session.has_output else ""
        if include_sender:
            text_prefix += f"{message.sender_name}: "
        if update := EventConverter.convert(message, text_prefix):
            session.has_output |= update.session_update == "agent_message_chunk"
            await self._emit_update(session.id, update)

    async def _emit_update(self, session_id: str, update: Update) -> None:
        if self.send_update:
            await self.send_update(session_id, update)

    async def _create_session(
        self, cwd: str, mcp_servers: McpServers, ancestors: list[Json]
    ) -> Session:
        self._check_session_limit()
        binding_state: Json = {"acp_cwd": cwd, "acp_mcp_servers": summarize_servers(mcp_servers)}
        if ancestors:
            binding_state[ANCESTORS_KEY] = ancestors
        room_title = texts.editor_title(folder=PurePath(cwd).name or cwd)
        binding, _ = await self.bindings.bind_room([uuid4().hex], room_title, binding_state)
        return self._register_session(self._restore_session(binding))

    async def _find_session(self, session_id: str) -> Session:
        if session_id in self._sessions_by_id:
            return self._sessions_by_id[session_id]
        self._check_session_limit()
        if binding := await self.bindings.find([session_id]):
            return self._sessions_by_id.get(session_id) or self._restore_session(binding)
        raise UnknownSessionError(session_id)

    def _restore_session(self, binding: Binding) -> Session:
        binding_state = binding.state
        return Session(
            id=binding_state["acp_session_id"],
            conversation=self.get_conversation(binding.room_id),
            cwd=binding_state["acp_cwd"],
            mcp_servers=binding_state["acp_mcp_servers"],
            ancestors=binding_state.get(ANCESTORS_KEY, []),
        )

    def _check_session_limit(self) -> None:
        if len(self._sessions_by_id) >= MAX_OPEN_SESSIONS:
            raise BandError(
                f"Open session limit ({MAX_OPEN_SESSIONS}) reached. Call `session/close` first."
            )

    def _register_session(self, session: Session) -> Session:
        self._sessions_by_id[session.id], self._session_ids[session.room.id] = session, session.id
        return session

    def _unregister_session(self, session: Session) -> None:
        del self._sessions_by_id[session.id], self._session_ids[session.room.id]
