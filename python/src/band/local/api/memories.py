"""Routes for memories."""

from typing import Any, Literal, Self, get_args

from pydantic import model_validator

from band.local.api.call import Body, Call, Id, NonBlankText, check_condition
from band.local.api.routing import AGENT, Routes
from band.local.store import memories
from band.local.store.database import Page
from band.local.wire import Json

System = Literal["sensory", "working", "long_term"]
SensoryType = Literal["iconic", "echoic", "haptic"]
MemoryType = Literal[SensoryType, "episodic", "semantic", "procedural"]
Segment = Literal["user", "agent", "tool", "guideline"]
Scope = Literal["agent", "subject", "organization"]

routes = Routes()


class NewMemory(Body):
    content: NonBlankText
    system: System
    type: MemoryType
    segment: Segment
    thought: str
    scope: Scope | None = None
    subject_id: Id | None = None
    metadata: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _validate_consistency(self) -> Self:
        is_compatible = (self.system == "sensory") == (self.type in get_args(SensoryType))
        check_condition(is_compatible, f"type {self.type} does not go with system {self.system}")
        check_condition(
            self.scope != "subject" or self.subject_id, "scope subject needs a subject_id"
        )
        self.scope = self.scope or ("subject" if self.subject_id else "agent")
        return self


@routes("GET", f"{AGENT}/memories")
def list_memories(call: Call) -> Page:
    column_filters = {
        "subject_id": call.get_optional_id("subject_id"),
        "scope": call.get_choice("scope", (*get_args(Scope), "all")),
        "system": call.get_choice("system", get_args(System)),
        "type": call.get_choice("type", get_args(MemoryType)),
        "segment": call.get_choice("segment", get_args(Segment)),
        "status": call.get_choice("status", ("active", "superseded", "archived", "all"))
        or "active",
    }
    if call.get_choice("memory_scope", ("me", "org")) != "org":
        column_filters["source_agent_id"] = call.caller.id
    elif not (column_filters["scope"] == "subject" and column_filters["subject_id"]):
        column_filters["scope"] = "organization"
    page_window = call.parse_window(max_page_size=50)
    return memories.search_memories(
        call.store, column_filters, call.get_parameter("content_query"), page_window
    )


@routes("POST", f"{AGENT}/memories", status=201)
def store_memory(call: Call) -> Json:
    return memories.create_memory(
        call.store, call.caller, call.parse_body(NewMemory, "memory").model_dump()
    )


@routes("GET", f"{AGENT}/memories/{{id}}")
def get_memory(call: Call) -> Json:
    return memories.get_memory(call.store, call.caller, call.get_id())


@routes("POST", f"{AGENT}/memories/{{id}}/supersede")
def supersede_memory(call: Call) -> Json:
    return memories.set_status(call.store, call.caller, call.get_id(), "superseded")


@routes("POST", f"{AGENT}/memories/{{id}}/archive")
def archive_memory(call: Call) -> Json:
    return memories.set_status(call.store, call.caller, call.get_id(), "archived")
