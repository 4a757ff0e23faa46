"""The effects of a turn's tool calls, which determine whether a reply is still required."""

from collections.abc import Awaitable, Callable

from band.generated.tools import TurnEffect

_EFFECT_ATTRIBUTE = "band_turn_effect"


def declares_turn_effect[Handler: Callable[..., object]](
    effect: TurnEffect,
) -> Callable[[Handler], Handler]:
    """Declare the turn effect of a successful custom tool call. The default is `OBSERVE`."""

    def set_effect(handler: Handler) -> Handler:
        setattr(handler, _EFFECT_ATTRIBUTE, TurnEffect(effect))
        return handler

    return set_effect


def get_declared_effect(handler: object) -> TurnEffect:
    default_effect = (
        TurnEffect.ACT if getattr(handler, "band_terminal", False) else TurnEffect.OBSERVE
    )
    return getattr(handler, _EFFECT_ATTRIBUTE, default_effect)


class TurnRecord:
    """The type of `tools.turn`. Records successful calls only; a later failure removes nothing."""

    def __init__(self) -> None:
        self._effects: set[TurnEffect] = set()
        self.last_effect: TurnEffect | None = None
        self.failure_reported = False
        self.is_detached = False
        self.detached_task: Awaitable[object] | None = None

    @property
    def replied(self) -> bool:
        return TurnEffect.REPLY in self._effects or self.declined

    @property
    def declined(self) -> bool:
        return TurnEffect.DECLINE in self._effects

    @property
    def complete(self) -> bool:
        return self.failure_reported or bool(self._effects - {TurnEffect.OBSERVE})

    @property
    def should_send_final_text(self) -> bool:
        return not self.declined and self.last_effect is not TurnEffect.REPLY

    def record(self, effect: TurnEffect) -> None:
        self._effects.add(effect)
        self.last_effect = effect

    def settle(self) -> None:
        """Complete the turn without posting anything."""
        self._effects.add(TurnEffect.ACT)

    def detach(self, task: Awaitable[object] | None = None) -> None:
        """Acknowledge the message when the handler returns, without requiring a reply.

        If `task` is passed, the turn is checked for a reply when `task` completes.
        """
        self.is_detached = True
        self.detached_task = task
