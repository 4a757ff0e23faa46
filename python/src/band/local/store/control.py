"""Stop, play and interrupt commands for agents."""

from band.local.hub import is_user
from band.local.store import rooms
from band.local.store.accounts import Account
from band.local.store.state import Store
from band.local.wire import create_not_found_error, generate_id


def set_stopped(store: Store, room_id: str, *, stopped: bool) -> list[str]:
    """Stop or resume every agent in a room, and return their ids."""
    agent_members = [
        member for member in rooms.get_members(store, room_id) if member.account.is_agent
    ]
    for agent in agent_members:
        statement = "UPDATE members SET stopped = ? WHERE room_id = ? AND account_id = ?"
        store.database.execute_statement(statement, stopped, room_id, agent.account.id)
        _publish_control(store, agent, "stop" if stopped else "play", room_id)
        if stopped:
            store.activity.report_activity(room_id, agent.account.id, None)
    agent_ids = [agent.account.id for agent in agent_members]
    event = "agents_stopped" if stopped else "agents_resumed"
    store.publish(f"room_activity:{room_id}", event, {"agent_ids": agent_ids}, to=is_user)
    return agent_ids


def interrupt_agent(store: Store, agent: Account, execution_id: str) -> None:
    for member in rooms.get_memberships(store, agent):
        if member.execution_id == execution_id:
            _publish_control(store, member, "interrupt", room_id=None)
            return
    raise create_not_found_error("Execution")


def _publish_control(
    store: Store, agent: rooms.Member, control_mode: str, room_id: str | None
) -> None:
    payload = {
        "type": "agent.control",
        "mode": control_mode,
        "scope": "room" if room_id else "agent",
        "agent_id": agent.account.id,
        "room_id": room_id,
        "execution_id": agent.execution_id,
        "correlation_id": generate_id(),
    }
    store.publish(agent.account.get_topic("control"), "agent.control", payload)
