"""Maps each room to a Letta agent and conversation."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from typing import Unpack

from band.adapters.letta.account import Account, create_scoped_client
from band.adapters.letta.config import LettaAdapterConfig
from band.adapters.letta.thread import DEFAULT_CONVERSATION, Thread, translate_letta_errors
from band.core.features import Emit
from band.core.room import Room
from band.core.room_adapter import Respond, RoomAdapter
from band.core.turn import Turn
from band.engines.backend.history import format_history
from band.engines.context import AdapterOptions
from band.engines.framework.errors import enforce_timeout
from band.errors import ConfigValueError, require_extra
from band.generated import texts

with require_extra("letta"):
    import letta_client as letta

logger = logging.getLogger(__name__)


class LettaAdapter(RoomAdapter):
    """Uses one Letta agent per room, or one shared agent with a conversation per room."""

    SUPPORTED_EMIT = frozenset({Emit.TOOL_CALLS, Emit.TASK_EVENTS, Emit.USAGE})

    def __init__(
        self, config: LettaAdapterConfig | None = None, **options: Unpack[AdapterOptions]
    ) -> None:
        super().__init__(**options)
        self.config = config or LettaAdapterConfig()
        if self.config.is_cloud and self.config.org_scoped:
            raise ConfigValueError(
                "`org_scoped` requires a self-hosted server. On Letta Cloud, set `project`."
            )
        # Stored outside `join` because an idle room keeps its Letta agent until `on_cleanup`.
        self._thread_by_room_id: dict[str, Thread] = {}

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        config = self.config
        if config.is_cloud and not config.provider_key:
            raise ConfigValueError(
                "Letta Cloud requires a key. Set LETTA_API_KEY, or `base_url` to self-host."
            )
        self._name = f"band-{self.require_platform().agent_id}"
        self._shared_agent_id = config.agent_id
        self._shared_agent_lock = asyncio.Lock()
        system_prompt = config.persona or self.instructions(
            config.custom_section, include_base_instructions=config.include_base_instructions
        )
        async with letta.AsyncLetta(
            base_url=config.base_url,
            api_key=config.provider_key,
            project=config.project,
            timeout=config.turn_timeout_s,
            max_retries=0,  # A retried message would produce a duplicate reply.
        ) as client:
            is_scoped = config.org_scoped
            if is_scoped is None:
                is_scoped = not (config.is_cloud or config.agent_id)
            with translate_letta_errors():
                scoped_client = (
                    await create_scoped_client(client, self._name) if is_scoped else client
                )
                self._account = Account(scoped_client, config, system_prompt)
                if config.agent_id and not await self._account.sync_agent_prompt(config.agent_id):
                    raise ConfigValueError(
                        f"`agent_id` {config.agent_id!r} was not found on the Letta server."
                    )
            # Accessing `conversations.messages` runs a slow import, so use a worker thread.
            await asyncio.to_thread(lambda: scoped_client.conversations.messages)
            yield

    @asynccontextmanager
    async def join(self, room: Room) -> AsyncIterator[Respond]:
        yield self._handle_turn

    async def on_cleanup(self, room_id: str) -> None:
        await super().on_cleanup(room_id)
        thread, config = self._thread_by_room_id.pop(room_id, None), self.config
        if thread is None or config.mode == "shared":
            return
        try:
            async with asyncio.timeout(config.teardown_timeout_s):
                if config.delete_agents_on_cleanup:
                    await thread.client.agents.delete(thread.agent_id)
                elif config.consolidate_memory_on_cleanup:
                    await thread.consolidate_memory()
        except (letta.APIError, TimeoutError) as error:
            logger.warning("Cleanup of Letta agent %s failed: %r", thread.agent_id, error)

    async def _handle_turn(self, turn: Turn) -> str | None:
        async with enforce_timeout("letta", "turn_timeout_s", self.config.turn_timeout_s):
            with translate_letta_errors():
                try:
                    text = await self._run_turn(turn)
                except letta.NotFoundError:  # The agent or conversation may have been deleted.
                    self._thread_by_room_id.pop(turn.room.id, None)
                    self._shared_agent_id = self.config.agent_id
                    text = await self._run_turn(turn)
        return text if self.config.auto_relay else None

    async def _run_turn(self, turn: Turn) -> str:
        room, prompt = turn.room, turn.prompt
        if room.id not in self._thread_by_room_id:
            self._thread_by_room_id[room.id] = (
                await self._resume_thread(room) or await self._create_thread()
            )
        thread = self._thread_by_room_id[room.id]
        if not thread.is_new:
            return await thread.run(turn, prompt)
        history = getattr(room.converted_history, "text", room.converted_history)
        if history := history or format_history(room.transcript.previous, self.agent_name):
            prompt = f"{texts.backend_history(history=history)}\n\n{prompt}"
        try:
            return await thread.run(turn, prompt)
        finally:
            # Save only after the first message: a resumed thread is not sent the room's history.
            if not thread.is_new and Emit.TASK_EVENTS in self.features.emit:
                self._save_thread(room, thread)

    async def _resume_thread(self, room: Room) -> Thread | None:
        """Return the saved thread, or None if absent. An error does not clear the saved state."""
        saved_state = room.recall("letta_agent_id") or {}
        agent_id = saved_state.get("letta_agent_id")
        conversation_id = saved_state.get("letta_conversation_id")
        client = self._account.client
        if self.config.mode == "per_room":
            # A saved conversation ID implies a shared agent, which stores other rooms' memory.
            if agent_id and not conversation_id and await self._account.sync_agent_prompt(agent_id):
                return Thread(client, agent_id)
        elif conversation_id and agent_id == await self._get_shared_agent_id():
            with suppress(letta.NotFoundError):
                # `recompile` applies the current system prompt to the conversation.
                await client.conversations.recompile(conversation_id)
                return Thread(client, agent_id, conversation_id)
        return None

    async def _create_thread(self) -> Thread:
        client = self._account.client
        if self.config.mode == "per_room":
            return Thread(client, await self._account.create_agent(self._name), is_new=True)
        agent_id = await self._get_shared_agent_id()
        conversation = await client.conversations.create(agent_id=agent_id)
        return Thread(client, agent_id, conversation.id, is_new=True)

    async def _get_shared_agent_id(self) -> str:
        """Return the shared agent's ID, found by tag since a new room has no saved state."""
        async with self._shared_agent_lock:
            if self._shared_agent_id is None:
                shared_agent_tag = f"{self._name}-shared"
                agent_id = await self._account.find_agent(shared_agent_tag)
                if agent_id and await self._account.sync_agent_prompt(agent_id):
                    self._shared_agent_id = agent_id
                else:
                    self._shared_agent_id = await self._account.create_agent(shared_agent_tag)
            return self._shared_agent_id

    def _save_thread(self, room: Room, thread: Thread) -> None:
        resume_state = {
            "letta_agent_id": thread.agent_id,
            "letta_room_id": room.id,
            "letta_created_at": datetime.now(UTC).isoformat(),
        }
        if thread.conversation_id != DEFAULT_CONVERSATION:
            resume_state["letta_conversation_id"] = thread.conversation_id
        room.remember(texts.letta_saved(id=thread.agent_id), **resume_state)
