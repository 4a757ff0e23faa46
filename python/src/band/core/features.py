"""The feature keyword arguments (`FeatureKwargs`) that every adapter accepts."""

import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum
from typing import Self, TypedDict

from band.errors import ConfigValueError
from band.generated.tools import TOOLS
from band.tools.toolset import ToolFilter

logger = logging.getLogger(__name__)


class CombinableEnum(StrEnum):
    def __or__(self, other: Self | Iterable[Self]) -> "Combination[Self]":
        return Combination([self]) | other

    __ror__ = __or__


class Combination[Member: "CombinableEnum"](frozenset[Member]):
    """A set of members of one enum, built with the `|` operator."""

    def __or__(self, other: Member | Iterable[Member]) -> "Combination[Member]":  # type: ignore[override]
        enum_members = [*self, *([other] if isinstance(other, str) else other)]
        enum_names = list(dict.fromkeys(type(member).__name__ for member in enum_members))
        if len(enum_names) > 1:
            raise TypeError(f"cannot combine {enum_names[0]} with {enum_names[1]}")
        return Combination(enum_members)


class Emit(CombinableEnum):
    """Event types that an adapter can post to the room."""

    TOOL_CALLS = "tool_calls"
    TASK_EVENTS = "task_events"
    THOUGHTS = "thoughts"
    USAGE = "usage"


class Capability(CombinableEnum):
    """Groups of platform tools that an adapter can add to the chat tools."""

    CONTACTS = "contacts"
    MEMORY = "memory"
    TASKS = "tasks"
    FILES = "files"


class FeatureKwargs(TypedDict, total=False):
    emit: Emit | Iterable[Emit]
    capabilities: Capability | Iterable[Capability]
    include_tools: Iterable[str]
    exclude_tools: Iterable[str]
    include_categories: Iterable[str]


@dataclass(frozen=True)
class AdapterFeatures(ToolFilter):
    """The validated values of `FeatureKwargs`."""

    emit: frozenset[Emit] = frozenset()
    capabilities: frozenset[Capability] = frozenset()


def parse_feature_members[Member: "CombinableEnum"](
    adapter_name: str,
    feature_label: str,
    requested_names: str | Iterable[str],
    supported_members: Collection[Member],
) -> frozenset[Member]:
    """Convert `requested_names` to enum members. Raise `ConfigValueError` if unsupported."""
    unique_names = {str(value) for value in _to_tuple(requested_names)}
    if unsupported_names := unique_names - set(supported_members):
        raise ConfigValueError(
            f"{adapter_name} does not support {feature_label}: "
            f"{', '.join(sorted(unsupported_names))}; "
            f"supported: {', '.join(sorted(supported_members)) or '(none)'}"
        )
    return frozenset(member for member in supported_members if member in unique_names)


def parse_filter_names(
    keyword: str, requested_names: Iterable[str] | None
) -> tuple[str, ...] | None:
    """Return `requested_names` as a tuple. Log unknown names with their closest valid match."""
    if requested_names is None:
        return None
    filter_names = _to_tuple(requested_names)
    tool_categories = {tool_spec.category for tool_spec in TOOLS.values()}
    valid_names = tool_categories if keyword == "include_categories" else set(TOOLS)
    if unknown_names := [name for name in filter_names if name not in valid_names]:
        name_hints = [
            f"{name} (did you mean {close_matches[0]}?)" if close_matches else name
            for name in unknown_names
            for close_matches in [get_close_matches(name, valid_names, n=1)]
        ]
        logger.warning("%s contains unknown names: %s", keyword, ", ".join(name_hints))
    return filter_names


def _to_tuple(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
