"""Routes for the caller's profile, its peers and the agents that a user owns."""

from typing import Annotated

from pydantic import Field

from band.local.api.call import Body, Call, NonBlankText
from band.local.api.routing import AGENT, HUMAN, Routes
from band.local.store import Account, contacts, control, peers, rooms
from band.local.store.accounts import generate_key
from band.local.store.database import Page
from band.local.wire import Json, create_field_error, create_not_found_error

routes = Routes()


class NewAgent(Body):
    name: Annotated[NonBlankText, Field(max_length=100)]
    description: Annotated[str, Field(max_length=10_000)]


def _render_agent(agent: Account) -> Json:
    return {
        "id": agent.id,
        "name": agent.name,
        "handle": agent.handle,
        "slug": agent.handle.partition("/")[2],
        "description": agent.description,
        "is_external": True,
        "listed_in_directory": False,
        "tags": [],
        "inserted_at": agent.inserted_at,
        "updated_at": agent.inserted_at,
    }


def _get_owned_agent(call: Call) -> Account:
    agent = call.store.accounts.find(call.get_id())
    if agent is None or agent.owner_id != call.caller.id:
        raise create_not_found_error("Agent")
    return agent


@routes("GET", f"{AGENT}/me")
def get_me(call: Call) -> Json:
    return _render_agent(call.caller) | {
        "owner_uuid": call.caller.owner_id,
        "feature_flags": dict(call.store.features),
    }


@routes("GET", f"{HUMAN}/profile")
def get_profile(call: Call) -> Json:
    user = call.caller
    first_name, _, last_name = user.name.partition(" ")
    return {
        "id": user.id,
        "handle": user.handle,
        "email": f"{user.handle}@localhost",
        "role": "user",
        "first_name": first_name,
        "last_name": last_name,
    }


@routes("GET", f"{AGENT}/peers", f"{HUMAN}/peers")
def list_peers(call: Call) -> Page:
    room_id = call.get_optional_id("not_in_chat")
    if room_id and rooms.find_member(call.store, room_id, call.caller) is None:
        raise create_not_found_error("Chat room")
    account_type = call.get_choice("type", ("User", "Agent"))
    return peers.list_peers(
        call.store, call.caller, room_id, account_type, call.parse_page_window()
    )


@routes("POST", f"{HUMAN}/agents/register", status=201)
def register_agent(call: Call) -> Json:
    body, api_key = call.parse_body(NewAgent, "agent"), generate_key("Agent")
    agent = call.store.accounts.create(body.name.strip(), api_key, call.caller, body.description)
    return {
        "agent": _render_agent(agent) | {"owner_id": agent.owner_id},
        "credentials": {"api_key": api_key},
    }


@routes("GET", f"{HUMAN}/agents")
def list_agents(call: Call) -> Page:
    store = call.store
    query = """SELECT * FROM accounts
        WHERE owner_id = ? AND key_hash IS NOT NULL AND instr(lower(name), lower(?))"""
    agent_page = store.database.fetch_page(
        query,
        [call.caller.id, call.get_parameter("name") or ""],
        call.parse_window(),
        lambda row: _render_agent(store.accounts.get(row["id"])),
        descending=True,
    )
    agent_page.metadata["available_filters"] = [
        {"label": "Name", "param": "name", "type": "string"}
    ]
    agent_page.metadata["sortable_fields"] = []
    return agent_page


@routes("DELETE", f"{HUMAN}/agents/{{id}}")
def delete_agent(call: Call) -> Json:
    store, agent = call.store, _get_owned_agent(call)
    is_forced = call.get_choice("force", ("true", "false")) == "true"
    if not is_forced and store.database.fetch_one(
        "SELECT 1 FROM context WHERE agent_id = ?", agent.id
    ):
        raise create_field_error("/force", "must be true to delete an agent that has history")
    memberships = rooms.get_memberships(store, agent)
    for member in memberships:
        rooms.revoke_membership(store, member)
    contacts.remove_all_contacts(store, agent)
    store.accounts.delete(agent)
    store.after_commit(lambda: store.on_account_deleted(agent.id))
    return {"id": agent.id, "name": agent.name, "executions_deleted": len(memberships)}


@routes("GET", f"{HUMAN}/agents/{{id}}/executions")
def list_executions(call: Call) -> list[Json]:
    return [
        {
            "id": member.execution_id,
            "chat_room_id": member.room_id,
            "status": "stopped" if member.stopped else "active",
        }
        for member in rooms.get_memberships(call.store, _get_owned_agent(call))
    ]


@routes("POST", f"{HUMAN}/agents/{{id}}/executions/{{execution_id}}/interrupt")
def interrupt_execution(call: Call) -> Json:
    execution_id = call.get_id("execution_id")
    control.interrupt_agent(call.store, _get_owned_agent(call), execution_id)
    return {"id": execution_id, "success": True}
