import asyncio

import pytest

from band import AsyncRestClient, ContactEventConfig, ContactEventStrategy, SimpleAdapter
from band.platform.event import ContactRequestReceivedEvent


class InputRecordingAdapter(SimpleAdapter):
    def __init__(self):
        super().__init__()
        self.inputs = asyncio.Queue()

    async def on_event(self, inp):
        self.inputs.put_nowait(inp)

    async def on_message(self, *arguments, **room):
        raise AssertionError("`on_message` must not be called when `on_event` is overridden")


@pytest.fixture
async def post_contact_action(lab):
    """Yield a function that posts a contact `action` for "bot", as another user's agent."""
    lab.register("bot")
    account = lab.register("applicant", owner=lab.person("Sam"))
    async with AsyncRestClient(account.api_key, lab.platform.rest_url) as rest_client:

        async def post_action(action, **fields):
            return await rest_client.post(
                f"/agent/contacts/{action}", {"handle": "you/bot", **fields}
            )

        yield post_action


def create_approving_config(events, **options):
    async def on_event(event, tools):
        if isinstance(event, ContactRequestReceivedEvent):
            await tools.respond_contact_request("approve", request_id=event.payload.id)
        events.put_nowait(event)

    return ContactEventConfig(ContactEventStrategy.CALLBACK, on_event=on_event, **options)


async def wait_for_event(events, event_type):
    while (event := await events.get()).type != event_type:
        pass
    return event


async def test_contact_events_are_ignored_by_default(lab):
    agent = await lab.start("bot", InputRecordingAdapter())
    assert agent.contact_config.strategy is ContactEventStrategy.DISABLED
    assert not agent.is_contacts_subscribed


async def test_callback_receives_each_event_and_contact_tools(lab, post_contact_action):
    event_queue = asyncio.Queue()
    agent = await lab.start(
        "bot", InputRecordingAdapter(), contact_config=create_approving_config(event_queue)
    )
    assert agent.is_contacts_subscribed

    await post_contact_action("add", message="Hello")
    request = (await wait_for_event(event_queue, "contact_request_received")).payload
    added_contact = (await wait_for_event(event_queue, "contact_added")).payload
    await post_contact_action("remove")
    removed_contact = (await wait_for_event(event_queue, "contact_removed")).payload

    assert (request.from_handle, request.message) == ("sam/applicant", "Hello")
    assert (added_contact.handle, added_contact.type, removed_contact.id) == (
        "sam/applicant",
        "Agent",
        added_contact.id,
    )
    assert added_contact.is_remote in (True, None)


async def test_request_sent_while_offline_is_delivered_to_callback(lab, post_contact_action):
    event_queue = asyncio.Queue()
    await post_contact_action("add")
    await lab.start(
        "bot", InputRecordingAdapter(), contact_config=create_approving_config(event_queue)
    )
    assert (await wait_for_event(event_queue, "contact_added")).payload.name == "applicant"


async def test_hub_room_delivers_request_to_adapter(lab, post_contact_action):
    adapter, hub_config = InputRecordingAdapter(), ContactEventConfig(ContactEventStrategy.HUB_ROOM)
    await lab.start("bot", adapter, contact_config=hub_config)
    await post_contact_action("add", message="Hello")

    agent_input = await adapter.inputs.get()

    assert (agent_input.msg.sender_type, agent_input.msg.sender_id) == ("System", "contact-events")
    assert "@sam/applicant" in agent_input.msg.content
    assert agent_input.tools.is_hub_room
    tool_names = [
        tool["name"] for tool in agent_input.tools.get_anthropic_tool_schemas(capabilities=())
    ]
    assert "band_respond_contact_request" in tool_names


async def test_contact_change_is_broadcast_once_per_room(lab, post_contact_action):
    event_queue, adapter = asyncio.Queue(), InputRecordingAdapter()
    rooms = [await lab.room("bot"), await lab.room("bot")]
    await lab.start(
        "bot", adapter, contact_config=create_approving_config(event_queue, broadcast_changes=True)
    )
    await post_contact_action("add")
    await wait_for_event(event_queue, "contact_added")

    notices = []
    for room in [*rooms, *rooms]:
        await room.say("news?")
        notices.append((await adapter.inputs.get()).contacts_msg)

    assert notices == ["applicant (@sam/applicant) is now a contact."] * 2 + [None] * 2


@pytest.mark.parametrize(
    ("settings", "error_pattern"),
    [({"strategy": "callback"}, "on_event"), ({"hub_task_id": "seven"}, "UUID")],
)
def test_rejects_invalid_contact_config(settings, error_pattern):
    with pytest.raises(ValueError, match=error_pattern):
        ContactEventConfig(**settings)
