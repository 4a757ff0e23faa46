"""The base class of every adapter."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import asdict, replace
from typing import ClassVar, Unpack

from band.config import PlatformConnection
from band.core.features import (
    AdapterFeatures,
    Capability,
    Emit,
    FeatureKwargs,
    parse_feature_members,
    parse_filter_names,
)
from band.core.protocols import Host
from band.core.types import AgentInput, HistoryConverter, PlatformMessage, TurnUsage
from band.errors import TurnError
from band.generated import texts
from band.platform.room import get_unsupported_capabilities
from band.tools.agent_tools import AgentTools

logger = logging.getLogger(__name__)

CONTACT_HUB_SENDER = "contact-events"


class SimpleAdapter[History](ABC):
    """Base adapter class. Subclasses implement `on_message`."""

    SUPPORTED_EMIT: ClassVar[frozenset[Emit]] = frozenset()
    SUPPORTED_CAPABILITIES: ClassVar[frozenset[Capability]] = frozenset()

    # Class-level defaults support subclasses that do not call `super().__init__()`.
    agent_name = ""
    agent_description = ""
    features = AdapterFeatures()
    history_converter: HistoryConverter[History] | None = None
    platform: PlatformConnection | None = None
    host: Host | None = None
    _cleanup_callbacks: tuple[Callable[[], Awaitable[object]], ...] = ()

    def __init__(
        self,
        *,
        history_converter: HistoryConverter[History] | None = None,
        **features: Unpack[FeatureKwargs],
    ) -> None:
        self.history_converter = history_converter
        self.features = self._resolve_features(**features)

    @abstractmethod
    async def on_message(
        self,
        msg: PlatformMessage,
        tools: AgentTools,
        history: History,
        participants_msg: str | None,
        contacts_msg: str | None,
        *,
        is_session_bootstrap: bool,
        room_id: str,
    ) -> None:
        """Handle `msg`. `history` is populated only on a room's first turn in this process."""

    async def on_started(self, agent_name: str, agent_description: str) -> None:
        self.agent_name = agent_name
        self.agent_description = agent_description
        if set_agent_name := getattr(self.history_converter, "set_agent_name", None):
            set_agent_name(agent_name)

    async def on_event(self, inp: AgentInput) -> None:
        """Convert the history and call `on_message`. Raise `TurnError` on an incomplete turn."""
        inp.tools.filter = self.features
        converter = self.history_converter
        await self.on_message(
            inp.msg,
            inp.tools,
            inp.history.convert(converter) if converter else inp.history,  # type: ignore[arg-type]
            inp.participants_msg,
            inp.contacts_msg,
            is_session_bootstrap=inp.is_session_bootstrap,
            room_id=inp.room_id,
        )
        turn = inp.tools.turn
        if not self.judges_turns or inp.msg.sender_id == CONTACT_HUB_SENDER:
            turn.settle()
        if not turn.complete and not turn.is_detached:
            raise TurnError(texts.MISSING_REPLY)

    async def on_interrupt(self, room_id: str, mode: str) -> None:
        """Called when a user interrupts or stops `room_id`, after turn cancellation has begun."""

    async def on_idle(self, room_id: str) -> bool:
        """Called on the room's idle timeout. Return True to reload history on its next turn."""
        return False

    async def on_cleanup(self, room_id: str) -> None:
        """Called when the agent leaves `room_id` or stops."""

    async def cleanup_all(self) -> None:
        """Called when the agent stops, after `on_cleanup` has run for every room."""

    def add_cleanup(self, callback: Callable[[], Awaitable[object]]) -> None:
        """Register `callback` to be awaited when the agent stops, in reverse registration order."""
        self._cleanup_callbacks += (callback,)

    def pop_cleanups(self) -> tuple[Callable[[], Awaitable[object]], ...]:
        cleanup_callbacks, self._cleanup_callbacks = self._cleanup_callbacks, ()
        return cleanup_callbacks

    @property
    def judges_turns(self) -> bool:
        """Whether a turn that neither replies, declines nor acts is reported as a failure."""
        return True

    def attach(self, host: Host, platform: PlatformConnection) -> None:
        """Called before `on_started`. Removes capabilities that the platform does not support."""
        self.host, self.platform = host, platform
        unsupported_capabilities = get_unsupported_capabilities(host.profile)
        if disabled_capabilities := [
            name for name in self.features.capabilities if name in unsupported_capabilities
        ]:
            logger.warning(
                "Disabled capabilities that the platform does not support: %s.",
                ", ".join(sorted(disabled_capabilities)),
            )
            supported_capabilities = self.features.capabilities.difference(disabled_capabilities)
            self.features = replace(self.features, capabilities=supported_capabilities)

    def merge_features(self, **features: Unpack[FeatureKwargs]) -> None:
        """Override the settings in `features` and leave the others unchanged."""
        self.features = self._resolve_features(**{**asdict(self.features), **features})

    def require_platform(self) -> PlatformConnection:
        if self.platform is None:
            raise RuntimeError(
                "The adapter's `platform` is None until its agent starts. Call `Agent.start()`."
            )
        return self.platform

    async def emit_usage(self, tools: AgentTools, usage: TurnUsage) -> None:
        if usage and Emit.USAGE in self.features.emit:
            tools.scope.post_event("task", *usage.as_event())

    def _resolve_features(
        self,
        *,
        emit: Emit | Iterable[Emit] | None = None,
        capabilities: Capability | Iterable[Capability] | None = None,
        include_tools: Iterable[str] | None = None,
        exclude_tools: Iterable[str] | None = None,
        include_categories: Iterable[str] | None = None,
    ) -> AdapterFeatures:
        adapter_name = type(self).__name__
        emit = self.SUPPORTED_EMIT if emit is None else emit
        return AdapterFeatures(
            emit=parse_feature_members(adapter_name, "emit kind(s)", emit, self.SUPPORTED_EMIT),
            capabilities=parse_feature_members(
                adapter_name, "capability(ies)", capabilities or (), self.SUPPORTED_CAPABILITIES
            ),
            include_tools=parse_filter_names("include_tools", include_tools),
            exclude_tools=parse_filter_names("exclude_tools", exclude_tools),
            include_categories=parse_filter_names("include_categories", include_categories),
        )
