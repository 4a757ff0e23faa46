"""Topic authorization, join responses and presence."""

from band.local.hub import is_user
from band.local.store import Account, Store, rooms
from band.local.wire import Json, create_forbidden_error

AGENT_TOPICS = ("agent_rooms", "agent_contacts", "agent_control")
USER_TOPICS = ("user_rooms", "user_contacts")


def authorize_join(store: Store, account: Account, topic: str) -> Json:
    """Return the join response for `topic`, or raise `ApiError` with the rejection reason."""
    topic_prefix, _, subject_id = topic.partition(":")
    if topic_prefix in AGENT_TOPICS or topic_prefix in USER_TOPICS:
        is_allowed = subject_id == account.id and account.is_agent == (topic_prefix in AGENT_TOPICS)
    elif topic_prefix in rooms.TOPIC_PREFIXES and (
        topic_prefix != "room_tasks" or store.features["ff_room_tasks"]
    ):
        is_allowed = rooms.find_member(store, subject_id, account) is not None
    else:
        raise create_forbidden_error("unmatched topic")
    if not is_allowed:
        raise create_forbidden_error("unauthorized")

    if topic_prefix == "room_participants":
        members = rooms.get_members(store, subject_id)
        return {
            "participant_presence": [_render_presence(store, member.account) for member in members]
        }
    if topic_prefix == "room_activity":
        return {"working": store.activity.list_states(subject_id)}
    return {}


def set_presence(store: Store, account: Account, *, online: bool) -> None:
    """Record whether `account` is online, and notify the users in its rooms of a change."""
    if online == (account.id in store.hub.online):
        return
    store.hub.online ^= {account.id}
    event_names = ["participant_presence_changed"]
    if account.is_agent:
        event_names.append("agent_connected" if online else "agent_disconnected")
    presence_payload = _render_presence(store, account)
    for member in rooms.get_memberships(store, account):
        for event in event_names:
            store.hub.publish(
                f"room_participants:{member.room_id}", event, presence_payload, to=is_user
            )


def _render_presence(store: Store, account: Account) -> Json:
    return {"id": account.id, "type": account.type, "online": account.id in store.hub.online}
