"""Extract the A2A context id, task id and task state from room history."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self


def iterate_task_metadata(
    raw: list[dict[str, Any]], *required_keys: str
) -> Iterator[dict[str, Any]]:
    """Yield the metadata of the agent's task events that have `required_keys`, oldest first."""
    for history_item in raw:
        metadata = history_item.get("metadata") or {}
        is_own_task_event = history_item.get("message_type") == "task" and history_item.get(
            "is_own", True
        )
        if is_own_task_event and all(metadata.get(metadata_key) for metadata_key in required_keys):
            yield metadata


@dataclass(frozen=True)
class A2ASessionState:
    context_id: str | None = None
    task_id: str | None = None
    task_state: str | None = None
    """The A2A `TaskState` enum name, such as `TASK_STATE_COMPLETED`."""

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> Self:
        """Parse an event's `metadata`. `a2a_task_state` may also be an A2A 0.3 state name."""
        state_name = str(metadata.get("a2a_task_state") or "").upper().replace("-", "_")
        state_name = state_name and f"TASK_STATE_{state_name.removeprefix('TASK_STATE_')}"
        return cls(metadata.get("a2a_context_id"), metadata.get("a2a_task_id"), state_name or None)


class A2AHistoryConverter:
    def convert(self, raw: list[dict[str, Any]]) -> A2ASessionState:
        return A2ASessionState.from_metadata(
            [{}, *iterate_task_metadata(raw, "a2a_context_id")][-1]
        )
