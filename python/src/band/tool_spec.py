"""The types of the generated tool table, `band.generated.tools.TOOLS`."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic import BaseModel


class TurnEffect(StrEnum):
    """The effect of a successful tool call on the turn."""

    OBSERVE = "observe"
    ACT = "act"
    REPLY = "reply"
    DECLINE = "decline"


@dataclass(frozen=True)
class ArgumentSpec:
    """Argument metadata that the input model lacks. `expected` follows "must be" in errors."""

    expected: str
    aliases: tuple[str, ...] = ()
    max_bytes: int | None = None


@dataclass(frozen=True)
class CountRule:
    """Requires at least one and at most `at_most` of the arguments in `names`."""

    names: tuple[str, ...]
    at_most: int
    error_message: str


@dataclass(frozen=True)
class WhenRule:
    """If argument `when` is in `values`, `name` is required or, with `allowed`, must be in it."""

    when: str
    values: tuple[str, ...]
    name: str
    allowed: tuple[str, ...] | None
    error_message: str


@dataclass(frozen=True, eq=False)
class ToolSpec:
    """One platform tool. `parameters` is the JSON Schema that is sent to a model."""

    name: str
    method: str
    description: str
    category: str
    capability: str | None
    effect: TurnEffect
    writes: bool
    room_scoped: bool
    input_model: type[BaseModel]
    parameters: dict[str, Any]
    arguments: dict[str, ArgumentSpec]
    rules: tuple[CountRule | WhenRule, ...]
