"""Build the model context of a room, for the tool loop and the framework adapters."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Unpack

from band.core.adapter_config import AdapterConfig
from band.core.features import Emit, FeatureKwargs
from band.core.room import Room
from band.core.room_adapter import RoomAdapter
from band.core.transcript import Entry
from band.core.turn import Turn
from band.core.types import HistoryConverter
from band.engines.rendering import MessageConverter, TranscriptRenderer
from band.errors import TurnError


class AdapterOptions(FeatureKwargs, total=False):
    """Keyword arguments accepted by every model and framework adapter."""

    history_converter: HistoryConverter[Any] | None
    additional_tools: Iterable[Any] | None


class ContextAdapter[Config: AdapterConfig](RoomAdapter):
    """An adapter that sends the room's transcript to its model on every turn."""

    SUPPORTED_EMIT = frozenset({Emit.TOOL_CALLS, Emit.USAGE})

    provider: ClassVar[str]
    config_type: type[Config]
    converter: ClassVar[MessageConverter[Any]]
    max_history_messages: int | None = None

    def __init__(self, config: Config | None = None, **options: Unpack[AdapterOptions]) -> None:
        if config is None:
            config = self.config_type.model_validate({})
        elif not isinstance(config, self.config_type):
            raise TypeError(
                f"`config` must be an instance of {self.config_type.__name__}, "
                f"not {type(config).__name__}."
            )
        super().__init__(**options)
        self.config = config


class ModelContext:
    """A room's transcript in a provider's format, excluding entries the provider rejected."""

    def __init__(self, adapter: ContextAdapter[Any], room: Room) -> None:
        self.rejected_id: str | None = None
        """The message ID of the previous turn, if the provider rejected it."""
        self._transcript = room.transcript
        self._max_messages = adapter.max_history_messages
        self._converted_history = list(room.converted_history or ())
        self._renderer = TranscriptRenderer(adapter.converter)
        self._rejected_entries: list[Entry] = []

    @property
    def messages(self) -> list[Any]:
        return self._converted_history + self._renderer.render_entries(self._transcript)

    @contextmanager
    def track_rejection(self, turn: Turn) -> Iterator[None]:
        """Record entries that the provider rejects, so that later requests exclude them."""
        self._transcript.remove_entries(self._rejected_entries)
        if self._max_messages:
            self._transcript.limit_previous(self._max_messages)
        rejected_entries: list[Entry] = []
        try:
            yield
        except TurnError as error:
            if error.code in ("refusal", "bad_request"):
                rejected_entries = self._transcript.current
                if self._rejected_entries:  # A restart can reload an older rejected message.
                    rejected_entries, self._converted_history = list(self._transcript), []
            raise
        finally:
            self._rejected_entries, self.rejected_id = (
                rejected_entries,
                turn.message.id if rejected_entries else None,
            )

    def truncate_history(self) -> bool:
        """Drop history after a context overflow. Return False if none can be dropped."""
        if self._converted_history:  # A custom converter's output cannot be split safely.
            self._converted_history = []
            return True
        return self._transcript.shrink()
