"""Extract the gateway's mapping of context ids to room ids from room history."""

from dataclasses import dataclass, field
from typing import Any

from band.converters.a2a import iterate_task_metadata


@dataclass
class GatewaySessionState:
    context_to_room: dict[str, str] = field(default_factory=dict)


class GatewayHistoryConverter:
    def convert(self, raw: list[dict[str, Any]]) -> GatewaySessionState:
        task_metadata = iterate_task_metadata(raw, "gateway_context_id", "gateway_room_id")
        return GatewaySessionState(
            {
                metadata["gateway_context_id"]: metadata["gateway_room_id"]
                for metadata in task_metadata
            }
        )
