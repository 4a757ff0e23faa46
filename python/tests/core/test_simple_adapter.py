import asyncio
from datetime import UTC, datetime
from types import SimpleNamespace

from band import PlatformMessage, SessionConfig, SimpleAdapter


class RecordingAdapter(SimpleAdapter):
    def __init__(self, **options):
        super().__init__(**options)
        self.turns = []

    async def on_message(self, msg, tools, history, participants_msg, contacts_msg, **room):
        turn_input = SimpleNamespace(msg=msg, history=history, roster=participants_msg, **room)
        self.turns.append(turn_input)
        await tools.send_message(f"reply {len(self.turns)}", [msg.sender_id])


async def test_message_has_documented_fields(lab):
    adapter = RecordingAdapter()
    room = await lab.room(bot=adapter)
    await room.ask("hello")

    [turn] = adapter.turns
    message = turn.msg
    assert (message.id, message.room_id, turn.room_id) == (room.timeline[0].id, room.id, room.id)
    assert (message.sender_id, message.sender_type) == (lab.platform.user.id, "User")
    assert (message.message_type, message.created_at.tzinfo) == ("text", UTC)
    assert message.format_for_llm() == "[You]: @you/bot hello"


def test_message_constructor_requires_only_documented_fields():
    message = PlatformMessage("m", "r", "hi", "s", "Agent", None, "text", {}, datetime.now(UTC))
    assert (message.text, message.format_for_llm()) == ("hi", "[Agent]: hi")


async def test_text_strips_leading_mention_and_preserves_whitespace_and_other_mentions(lab):
    adapter, ana = RecordingAdapter(), lab.person("Ana")
    room = await lab.room("Ana", bot=adapter)
    await room.ask(f"store x for @[[{ana.id}]]\n    indented\n\ttabbed", to="bot")
    assert adapter.turns[0].msg.text == "store x for @ana\n    indented\n\ttabbed"


async def test_only_first_turn_in_room_has_history(lab):
    room = await lab.room(bot=RecordingAdapter())
    await room.ask("before")
    await lab.start("bot", adapter := RecordingAdapter())
    await room.ask("one")
    await room.ask("two")

    first_turn, second_turn = adapter.turns
    assert (first_turn.is_session_bootstrap, second_turn.is_session_bootstrap) == (True, False)
    assert (len(first_turn.history), bool(second_turn.history)) == (2, False)
    assert [
        (history_item["role"], history_item["sender_name"], history_item["content"])
        for history_item in first_turn.history.raw
    ] == [
        ("user", "You", "@you/bot before"),
        ("assistant", "bot", "@you reply 1"),
    ]


async def test_long_history_is_truncated_to_newest_messages(lab):
    async def send_many_messages(message, tools):
        for index in range(230):
            await tools.send_message(str(index), [message.sender_id])

    room = await lab.room(bot=send_many_messages)
    await room.say("talk")
    await lab.platform.until(lambda: lab.platform.requests[-1].path.endswith("/processed"), 100)
    await lab.start("bot", adapter := RecordingAdapter())
    await room.ask("what did you say?")

    history_contents = [history_item["content"] for history_item in adapter.turns[0].history.raw]
    assert history_contents == [f"@you {index}" for index in range(130, 230)]


async def test_history_can_be_disabled(lab):
    room = await lab.room(bot=RecordingAdapter())
    await room.ask("before")
    config = SessionConfig(enable_context_hydration=False)
    await lab.start("bot", adapter := RecordingAdapter(), session_config=config)
    await room.ask("now")
    assert adapter.turns[0].history.raw == []


async def test_converter_receives_agent_name_and_converts_history(lab):
    class CountingConverter:
        def set_agent_name(self, name):
            self.name = name

        def convert(self, raw):
            return f"{self.name} has {len(raw)}"

    adapter = RecordingAdapter(history_converter=CountingConverter())
    await (await lab.room(bot=adapter)).ask("hello")
    assert adapter.turns[0].history == "bot has 0"


async def test_roster_is_passed_on_first_turn_and_after_change(lab):
    adapter = RecordingAdapter()
    room = await lab.room(bot=adapter)
    lab.person("Ana")
    await room.ask("one")
    await room.ask("two")
    await room.add("Ana")
    await room.ask("three")

    first_roster, second_roster, third_roster = (turn.roster for turn in adapter.turns)
    assert (
        "@you " in first_roster,
        "@ana" in first_roster,
        second_roster,
        "@ana" in third_roster,
    ) == (True, False, None, True)


async def test_judges_turns_false_allows_turn_without_reply(lab):
    class NoReplyAdapter(SimpleAdapter):
        judges_turns = False

        async def on_message(self, *arguments, **room):
            pass

    room = await lab.room(bot=NoReplyAdapter())
    await room.say("hello")
    assert [line.delivery for line in await room.quiet()] == [{"bot": "processed"}]


async def test_accepts_duck_typed_adapter(lab):
    class DuckTypedAdapter:
        async def on_started(self, agent_name, agent_description):
            self.name = agent_name

        async def on_event(self, inp):
            await inp.tools.send_message(f"{self.name} quacks", [inp.msg.sender_id])

        async def on_cleanup(self, room_id):
            pass

    assert await (await lab.room(bot=DuckTypedAdapter())).ask("hello") == "bot quacks"


async def test_interrupt_calls_on_interrupt(lab):
    interrupt_queue = asyncio.Queue()

    class InterruptRecordingAdapter(RecordingAdapter):
        async def on_interrupt(self, room_id, mode):
            interrupt_queue.put_nowait((room_id, mode))

    room = await lab.room(bot=InterruptRecordingAdapter())
    await room.ask("hello")
    await room.interrupt()
    assert await interrupt_queue.get() == (room.id, "interrupt")
