import asyncio
import logging
from contextlib import asynccontextmanager, suppress

from band import RoomAdapter


async def echo_message(message, tools):
    return f"echo: {message.text}"


class FinalTextAdapter(RoomAdapter):
    def __init__(self, respond, **options):
        super().__init__(**options)
        self.respond = respond

    @asynccontextmanager
    async def join(self, room):
        yield self.respond


async def test_mention_is_handled_and_acknowledged(lab):
    room = await lab.room(bot=echo_message)
    assert await room.ask("one") == "echo: one"
    assert await room.ask("two\n  indented") == "echo: two\n  indented"
    assert [line.delivery for line in room.timeline.by("You")] == [{"bot": "processed"}] * 2


async def test_messages_sent_while_offline_are_handled_once_in_order(lab):
    room = await lab.room("bot")
    for index in range(250):
        await room.say(str(index))
    await lab.start("bot", echo_message)
    await lab.platform.until(
        lambda: sum(request.path.endswith("/processed") for request in lab.platform.requests) == 250
    )
    assert room.replies == [f"echo: {index}" for index in range(250)]


async def test_ask_adds_the_peer_and_returns_its_answers(lab):
    async def ask_worker_concurrently(message, tools):
        answers = await asyncio.gather(*(tools.ask("worker", job_text) for job_text in "abc"))
        return ", ".join(answers)

    await lab.start("worker", echo_message)
    room = await lab.room(lead=ask_worker_concurrently)
    assert await room.ask("go") == "echo: a, echo: b, echo: c"
    assert room.errors == []


async def test_failure_report_omits_error_text_and_does_not_block_next_message(lab):
    async def fail_on_request(message, tools):
        if message.text == "break":
            raise RuntimeError("hunter2")
        return "fine"

    room = await lab.room(bot=fail_on_request)
    await room.say("break")
    assert await room.ask("next") == "fine"
    assert room.errors == ["The agent failed with RuntimeError. The details are in its log."]
    await lab.start("bot", fail_on_request)
    assert await room.ask("again") == "fine"
    assert len(room.errors) == 1


async def test_stopped_turn_resumes_on_play_without_duplicate_sends(lab):
    release_event = asyncio.Event()

    async def send_and_wait(message, tools):
        await tools.send_message("first", [message.sender_id])
        await release_event.wait()
        return "second"

    room = await lab.room(bot=send_and_wait)
    await room.say("go")
    await room.reply()
    await room.stop()
    release_event.set()
    await room.play()
    await room.quiet()
    assert room.replies == ["first", "second"]


async def test_restart_resumes_turn_without_duplicate_sends(lab):
    async def send_and_hang(message, tools):
        await tools.send_message("first", [message.sender_id])
        await asyncio.Event().wait()

    async def send_and_finish(message, tools):
        await tools.send_message("first", [message.sender_id])
        return "second"

    room = await lab.room(bot=send_and_hang)
    await room.say("go")
    await room.reply()
    await lab.start("bot", send_and_finish)
    await room.quiet()
    await room.reply(2)
    assert room.replies == ["first", "second"]


async def test_interrupt_cancels_turn_and_acknowledges_message(lab):
    started_event = asyncio.Event()

    async def hang_on_request(message, tools):
        if message.text == "hang":
            started_event.set()
            await asyncio.Event().wait()
        return "done"

    room = await lab.room(bot=hang_on_request)
    await room.say("hang")
    await started_event.wait()
    await room.interrupt()
    assert await room.ask("next") == "done"
    assert room.timeline[0].delivery == {"bot": "processed"}


async def test_send_with_lost_response_is_not_duplicated(lab):
    room = await lab.room(bot=echo_message)
    lab.platform.faults.on_request("POST", "*/agent/chats/*/messages", after=True).respond(
        502, "<html>"
    )
    await room.ask("once")
    assert room.replies == ["echo: once"]


async def test_max_agent_depth_ends_reply_loop(lab):
    async def send_thanks(message, tools):
        await tools.send_message("thanks", ["b"])

    room = await lab.room(a=send_thanks, b=echo_message)
    await room.say("go")
    await room.quiet()
    assert len(room.errors) == 1
    assert "max_agent_depth" in room.errors[0]


async def test_final_text_after_handoff_is_sent_to_original_sender(lab):
    async def respond(turn):
        if turn.message.sender_type == "User":
            return await turn.reply("job", to="worker")
        return f"result: {turn.message.text}"

    room = await lab.room(lead=FinalTextAdapter(respond), worker=echo_message)
    assert await room.ask("go") == "result: echo: job"


async def test_message_from_push_and_inbox_is_deduplicated(lab):
    inbox_read_allowed = asyncio.Event()
    lab.platform.faults.on_request("GET", "*/agent/chats/*/messages").hold(inbox_read_allowed)
    lab.platform.faults.on_push().repeat(3)
    room = await lab.room(bot=echo_message)
    await room.say("once")
    inbox_read_allowed.set()
    await room.ask("next")

    assert room.replies == ["echo: once", "echo: next"]
    request_paths = [request.path for request in lab.platform.requests]
    status_updates = [
        path.rpartition("/")[2] for path in request_paths if room.timeline[0].id in path
    ]
    assert status_updates == ["processing", "processed"]


async def test_rejected_acknowledgement_is_logged_and_does_not_block_next_message(lab, caplog):
    caplog.set_level(logging.INFO, "band")
    rejection_fault = lab.platform.faults.on_request("POST", "*/processed").respond(422)
    room = await lab.room(bot=echo_message)
    first_message_id = await room.say("one")
    await room.until(lambda: rejection_fault.hits)
    await room.say("two")
    await room.reply(2)
    await lab.agents["bot"].stop(30)

    assert room.replies == ["echo: one", "echo: two"]
    assert f"Acknowledging message {first_message_id} was refused" in caplog.text


async def test_ask_raises_on_peer_failure_or_timeout(lab):
    async def raise_error(message, tools):
        raise RuntimeError

    async def ask_unavailable_peers(message, tools):
        ask_coroutines = [tools.ask("broken", "job"), tools.ask("offline", "job", timeout=0.05)]
        exceptions = await asyncio.gather(*ask_coroutines, return_exceptions=True)
        return " ".join(type(exception).__name__ for exception in exceptions)

    lab.register("offline")
    await lab.start("broken", raise_error)
    room = await lab.room(lead=ask_unavailable_peers)
    await room.say("go")
    answers = await room.until(lambda: [line for line in room.timeline if "You" in line.to])
    assert answers[0].text == "AskError AskTimeoutError"


async def test_late_answer_is_not_matched_to_next_question(lab):
    async def ask_after_timeout(message, tools):
        if message.sender_type == "Agent":
            return await tools.no_reply()
        with suppress(TimeoutError):
            await tools.ask("worker", "old", timeout=0.01)
        return await tools.ask("worker", "new")

    lab.register("worker")
    room = await lab.room(lead=ask_after_timeout)
    await room.say("go")
    await room.reply(2)
    await lab.start("worker", echo_message)
    await room.quiet()
    assert room.timeline.by("lead").of_kind("text").texts[-1] == "echo: new"
