"""Settings of the runtime."""

import os
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from band.platform.link import ConflictPolicy
from band.platform.rest import REQUEST_TIMEOUT_SECONDS

Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


@dataclass
class AgentConfig:
    auto_subscribe_existing_rooms: bool = True
    single_instance: bool = True
    """Refuse to start while another process on this host runs the same agent."""
    conflict_policy: ConflictPolicy = ConflictPolicy.SUPERSEDE


class SessionConfig(BaseModel):
    """How rooms and turns are run. An unset field is read from the variable of its name."""

    model_config = ConfigDict(extra="ignore", defer_build=True)

    enable_context_hydration: bool = True
    max_context_messages: PositiveInt = 100
    max_message_retries: int = Field(default=1, ge=0)
    """Attempts at a message whose handler raises, in all."""
    report_turn_failures_to_room: bool = True

    max_cycle_seconds: Seconds | None = 1800.0
    max_tool_calls: PositiveInt = 200
    max_agent_depth: PositiveInt = 50
    max_agent_turns: PositiveInt = 1000

    idle_resync_seconds: Seconds = 60.0
    idle_resync_max_seconds: Seconds = 120.0
    stopped_resync_seconds: Seconds | None = None
    idle_release_seconds: Seconds = 1800.0
    request_timeout_seconds: Seconds = REQUEST_TIMEOUT_SECONDS

    enable_working_state: bool = True
    working_keep_alive_seconds: Annotated[Seconds, Field(lt=5)] = 3.0
    working_request_timeout_seconds: Seconds = 2.0
    max_working_state_seconds: Seconds | None = None

    @model_validator(mode="before")
    @classmethod
    def _read_environment(cls, given: dict[str, Any]) -> dict[str, Any]:
        variables = {name.lower(): value for name, value in os.environ.items() if value}
        return {
            **{name: variables[name] for name in cls.model_fields if name in variables},
            **given,
        }

    @model_validator(mode="after")
    def _check_working_state(self) -> Self:
        if self.working_request_timeout_seconds >= self.working_keep_alive_seconds:
            raise ValueError(
                "working_request_timeout_seconds must be below working_keep_alive_seconds"
            )
        return self
