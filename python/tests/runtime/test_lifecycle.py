import asyncio
import tempfile

import pytest

from band import (
    Agent,
    AgentAlreadyRunningError,
    AgentConfig,
    AuthenticationError,
    BandConfigError,
    ConflictPolicy,
    SessionConfig,
    SimpleAdapter,
)

NO_LOCK_CONFIG = AgentConfig(single_instance=False)


class RecordingAdapter(SimpleAdapter):
    """Records each hook call in `hook_calls`, and replies once `reply_allowed` is set."""

    def __init__(self):
        super().__init__()
        self.hook_calls = []
        self.turn_started = asyncio.Event()
        self.reply_allowed = asyncio.Event()
        self.reply_allowed.set()

    async def on_started(self, agent_name, agent_description):
        await super().on_started(agent_name, agent_description)
        self.hook_calls.append("started")

    async def on_message(self, msg, tools, *context, **room):
        self.turn_started.set()
        await self.reply_allowed.wait()
        await tools.send_message("done", [msg.sender_id])

    async def on_cleanup(self, room_id):
        self.hook_calls.append(room_id)

    async def cleanup_all(self):
        self.hook_calls.append("all")


@pytest.fixture
async def create_agent(lab, tmp_path, monkeypatch):
    """Yield a factory of unstarted agents for the account "bot"."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    account, agents = lab.register("bot", "Keeps a diary"), []

    def create_agent(adapter=None, api_key=account.api_key, **options):
        url_options = {"ws_url": lab.platform.ws_url, "rest_url": lab.platform.rest_url}
        agents.append(
            Agent.create(
                adapter or RecordingAdapter(), account.id, api_key, **url_options, **options
            )
        )
        return agents[-1]

    yield create_agent
    for agent in agents:
        await agent.stop()


async def test_unstarted_agent_sends_no_requests_and_can_be_stopped(lab, create_agent):
    agent = create_agent()
    await agent.run_forever()

    assert await agent.stop() is True
    assert (agent.is_running, agent.agent_name, agent.status.connection) == (False, "", "stopped")
    assert lab.platform.requests == []
    with pytest.raises(RuntimeError, match="until its agent starts"):
        agent.adapter.require_platform()


async def test_rejects_adapter_class_instead_of_instance(create_agent):
    with pytest.raises(BandConfigError, match="an instance"):
        create_agent(RecordingAdapter)


async def test_on_started_receives_identity_before_socket_opens(lab, create_agent):
    startup_values = []

    class IdentityRecordingAdapter(RecordingAdapter):
        async def on_started(self, *identity):
            platform = self.require_platform()
            startup_values.extend(
                [*identity, platform.rest_url, lab.platform.is_connected(platform.agent_id)]
            )

    async with create_agent(IdentityRecordingAdapter()) as agent:
        assert startup_values == ["bot", "Keeps a diary", lab.platform.rest_url, False]
        assert (agent.agent_name, agent.agent_description) == ("bot", "Keeps a diary")
        assert agent.is_running
    assert not agent.is_running


async def test_second_start_only_logs_warning(create_agent, caplog):
    async with create_agent() as agent:
        await agent.start()
        assert agent.adapter.hook_calls == ["started"]
    assert "already been started" in caplog.text


async def test_stopped_agent_can_be_restarted(lab, create_agent):
    room, agent = await lab.room("bot"), create_agent()
    for _ in range(2):
        async with agent:
            assert await room.ask("go") == "done"


async def test_failed_start_is_rolled_back(lab, create_agent):
    class FailingAdapter(RecordingAdapter):
        async def on_started(self, *identity):
            raise LookupError("model not found")

    agent = create_agent(FailingAdapter())
    with pytest.raises(LookupError, match="model not found"):
        await agent.start()

    assert (agent.is_running, agent.adapter.hook_calls) == (False, ["all"])
    async with create_agent() as next_agent:
        assert next_agent.is_running


@pytest.mark.parametrize(
    ("get_api_key", "error_pattern"),
    [
        (lambda lab: "band_local_a_never_issued", "rejected the API key"),
        (lambda lab: lab.platform.user_api_key, "must be an agent API key"),
        (lambda lab: lab.register("other").api_key, "belongs to agent"),
    ],
)
async def test_invalid_api_key_fails_start_and_is_omitted_from_error(
    lab, create_agent, get_api_key, error_pattern
):
    api_key = get_api_key(lab)
    with pytest.raises(AuthenticationError, match=error_pattern) as exc_info:
        await create_agent(api_key=api_key).start()
    assert api_key not in str(exc_info.value)


async def test_stop_cancels_pending_start(lab, create_agent):
    hang_fault = lab.platform.faults.on_upgrade().hang()
    agent = create_agent()
    start_task = asyncio.create_task(agent.start())
    await lab.platform.until(lambda: hang_fault.hits)
    assert agent.status.connection == "connecting"

    await agent.stop()
    await start_task

    assert (agent.is_running, agent.adapter.hook_calls) == (False, ["started", "all"])


async def test_stop_with_timeout_waits_for_running_turn(lab, create_agent):
    room, agent = await lab.room("bot"), create_agent()
    agent.adapter.reply_allowed.clear()
    await agent.start()
    await room.say("go")
    await agent.adapter.turn_started.wait()

    stop_task = asyncio.create_task(agent.stop(60))
    await room.say("too late")
    agent.adapter.reply_allowed.set()

    assert await stop_task is True
    assert room.replies == ["done"]
    assert room.timeline[0].delivery == {"bot": "processed"}


@pytest.mark.parametrize("timeouts", [[None], [0.05], [600, None]])
async def test_stop_cancels_turn_after_shortest_timeout(lab, create_agent, timeouts):
    room, agent = await lab.room("bot"), create_agent()
    agent.adapter.reply_allowed.clear()
    await agent.start()
    await room.say("go")
    await agent.adapter.turn_started.wait()

    stop_tasks = []
    for timeout in timeouts:
        stop_tasks.append(asyncio.create_task(agent.stop(timeout)))
        await room.say("meanwhile")

    try:
        assert await asyncio.wait_for(asyncio.gather(*stop_tasks), 20) == [False] * len(timeouts)
    finally:
        agent.adapter.reply_allowed.set()
    assert (room.replies, room.errors) == ([], [])


async def test_cleanup_order_is_rooms_then_adapter_then_callbacks_reversed(lab, create_agent):
    room, agent = await lab.room("bot"), create_agent()
    # `on_cleanup` is not called for this room, because the room never runs a turn.
    await lab.room("bot")
    adapter = agent.adapter

    async def record_cleanup(cleanup_label):
        adapter.hook_calls.append(cleanup_label)

    adapter.add_cleanup(lambda: record_cleanup("added first"))
    adapter.add_cleanup(lambda: record_cleanup("added last"))
    async with agent:
        await room.ask("go")
    await agent.stop()

    assert adapter.hook_calls == ["started", room.id, "all", "added last", "added first"]


async def test_only_failed_cleanup_is_retried(create_agent):
    agent, cleanup_outcomes = create_agent(), [OSError("busy"), None]

    async def fail_first_cleanup():
        if error := cleanup_outcomes.pop(0):
            raise error

    agent.adapter.add_cleanup(fail_first_cleanup)
    await agent.start()
    with pytest.raises(ExceptionGroup) as exc_info:
        await agent.stop()
    assert exc_info.group_contains(OSError, match="busy")

    assert await agent.stop() is True
    assert (cleanup_outcomes, agent.adapter.hook_calls) == ([], ["started", "all"])


async def test_leaving_room_calls_on_cleanup(lab, create_agent):
    cleaned_room_ids = asyncio.Queue()

    class CleanupRecordingAdapter(RecordingAdapter):
        on_cleanup = cleaned_room_ids.put

    room = await lab.room("bot")
    async with create_agent(CleanupRecordingAdapter()) as agent:
        await room.ask("go")
        await room.remove("bot")
        assert await cleaned_room_ids.get() == room.id
        assert agent.status.rooms == 0
    assert cleaned_room_ids.empty()


async def test_host_lock_rejects_second_instance_without_affecting_first(lab, create_agent):
    room = await lab.room("bot")
    async with create_agent():
        with pytest.raises(AgentAlreadyRunningError, match="single_instance=False"):
            await create_agent().start()
        assert await room.ask("go") == "done"


async def test_new_connection_supersedes_existing_by_default(lab, create_agent):
    room = await lab.room("bot")
    async with (
        create_agent(config=NO_LOCK_CONFIG) as first_agent,
        create_agent(config=NO_LOCK_CONFIG) as second_agent,
    ):
        await first_agent.run_forever(install_signal_handlers=False)
        assert await room.ask("go") == "done"
        assert (first_agent.is_running, second_agent.is_running) == (False, True)


async def test_reject_conflict_policy_fails_new_connection(create_agent):
    reject_config = AgentConfig(single_instance=False, conflict_policy=ConflictPolicy.REJECT)
    async with create_agent(config=NO_LOCK_CONFIG) as first_agent:
        with pytest.raises(AgentAlreadyRunningError, match="Another process"):
            await create_agent(config=reject_config).start()
        assert first_agent.status.connection == "connected"


async def test_auto_subscribe_to_existing_rooms_can_be_disabled(lab, create_agent):
    existing_room = await lab.room("bot")
    await existing_room.say("ignored")
    async with create_agent(config=AgentConfig(auto_subscribe_existing_rooms=False)):
        assert await (await lab.room("bot")).ask("go") == "done"
    assert existing_room.replies == []


async def test_status_reports_queue_depth_and_outage(lab, create_agent):
    room, agent = await lab.room("bot"), create_agent()
    agent.adapter.reply_allowed.clear()

    async def wait_for_status(condition):
        while not condition(agent.status):
            await asyncio.sleep(0.01)
        return agent.status

    await agent.start()
    for text in ("one", "two", "three"):
        await room.say(text)
    busy_status = await wait_for_status(lambda status: status.queue_depth == 2)
    assert (busy_status.connection, busy_status.rooms, busy_status.running_turns) == (
        "connected",
        1,
        1,
    )
    assert busy_status.last_error is None

    await lab.platform.faults.down()
    outage_status = await wait_for_status(lambda status: status.last_error)
    assert (outage_status.connection, "unavailable" in outage_status.last_error) == (
        "reconnecting",
        True,
    )
    await lab.platform.faults.up()
    await wait_for_status(lambda status: status.connection == "connected")


def test_session_config_arguments_override_environment_variables(monkeypatch):
    monkeypatch.setenv("MAX_CYCLE_SECONDS", "12")
    monkeypatch.setenv("enable_working_state", "false")
    config = SessionConfig(enable_working_state=True, no_such_field=1)
    assert (config.max_cycle_seconds, config.enable_working_state) == (12, True)


@pytest.mark.parametrize(
    "settings",
    [
        {"idle_resync_seconds": 0},
        {"idle_resync_max_seconds": float("inf")},
        {"working_keep_alive_seconds": 5},
        {"working_request_timeout_seconds": 3},
    ],
)
def test_invalid_session_setting_error_names_field(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        SessionConfig(**settings)
