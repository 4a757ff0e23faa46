"""Tests of preprocessors, participant callbacks, the working indicator and tracing."""

import asyncio
from dataclasses import replace

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from band import SessionConfig


async def echo_message(message, tools):
    return message.text


def list_working_reports(lab):
    return [
        request.body["working"] for request in lab.platform.requests if "activity" in request.path
    ]


async def test_preprocessor_can_modify_or_skip_message(lab):
    class UppercasePreprocessor:
        async def process(self, ctx, event, agent_id):
            assert (agent_id, event.payload.id) == (lab.account("bot").id, ctx.msg.id)
            if ctx.msg.text == "skip":
                return None
            return replace(ctx, msg=replace(ctx.msg, content=ctx.msg.text.upper()))

    room = await lab.room("bot")
    await lab.start("bot", echo_message, preprocessor=UppercasePreprocessor())
    await room.say("skip")
    await room.ask("hello")

    assert (room.replies, room.errors) == (["HELLO"], [])
    assert room.timeline[0].delivery == {"bot": "processed"}


async def test_participant_callbacks_receive_events_and_errors_are_logged(lab, caplog):
    received_events = asyncio.Queue()

    async def record_and_raise(room_id, event):
        received_events.put_nowait((room_id, event.type, event.payload.name))
        raise LookupError("participant callback failed")

    room = await lab.room("bot")
    lab.person("Ana")
    await lab.start(
        "bot",
        echo_message,
        on_participant_added=record_and_raise,
        on_participant_removed=record_and_raise,
    )
    await room.add("Ana")
    await room.remove("Ana")

    assert await received_events.get() == (room.id, "participant_added", "Ana")
    assert await received_events.get() == (room.id, "participant_removed", "Ana")
    assert await room.ask("still there") == "still there"
    assert "participant callback failed" in caplog.text


async def test_working_indicator_is_refreshed_until_turn_ends(lab):
    async def reply_after_reports(message, tools):
        await lab.platform.until(lambda: len(list_working_reports(lab)) >= 2)
        return "done"

    config = SessionConfig(working_keep_alive_seconds=0.6, working_request_timeout_seconds=0.5)
    room = await lab.room("bot")
    await lab.start("bot", reply_after_reports, session_config=config)
    await room.ask("go")
    await room.until(lambda: False in list_working_reports(lab))

    *intermediate_reports, last_report = list_working_reports(lab)
    assert (set(intermediate_reports), last_report) == ({True}, False)


async def test_max_working_state_seconds_stops_reports_without_cancelling_turn(lab):
    async def reply_after_reports(message, tools):
        await lab.platform.until(lambda: False in list_working_reports(lab))
        return "done"

    room = await lab.room("bot")
    await lab.start(
        "bot", reply_after_reports, session_config=SessionConfig(max_working_state_seconds=0.1)
    )
    assert await room.ask("go") == "done"


async def test_working_indicator_can_be_disabled(lab):
    async def reply_after_reports(message, tools):
        # Wait for two working reports from "shown", so that one from "silent" would be overdue.
        await lab.platform.until(lambda: len(list_working_reports(lab)) >= 2)
        return "done"

    room = await lab.room("silent", "shown")
    await lab.start(
        "silent", reply_after_reports, session_config=SessionConfig(enable_working_state=False)
    )
    await lab.start(
        "shown", reply_after_reports, session_config=SessionConfig(max_working_state_seconds=0.3)
    )
    await room.ask("go", to=["silent", "shown"])

    reporter_ids = {
        request.caller_id for request in lab.platform.requests if "activity" in request.path
    }
    assert reporter_ids == {lab.account("shown").id}


async def test_turn_span_has_child_span_per_tool_call(lab, monkeypatch):
    span_exporter, tracer_provider = InMemorySpanExporter(), TracerProvider()
    tracer_provider.add_span_processor(SimpleSpanProcessor(span_exporter))
    # The global provider can be set only once in a process.
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: tracer_provider)

    async def call_participants_tool(message, tools):
        await tools.execute_tool_call("band_get_participants", {})
        return "seen"

    room = await lab.room(bot=call_participants_tool)
    await room.ask("go")

    call_span, turn_span = span_exporter.get_finished_spans()
    assert (turn_span.name, call_span.name) == ("band.turn", "execute_tool band_get_participants")
    assert call_span.parent.span_id == turn_span.context.span_id
    assert turn_span.attributes == {"band.room.id": room.id, "band.message.id": room.timeline[0].id}


async def test_spans_omit_exception_text_and_api_key(lab, monkeypatch):
    span_exporter, tracer_provider = InMemorySpanExporter(), TracerProvider()
    tracer_provider.add_span_processor(SimpleSpanProcessor(span_exporter))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: tracer_provider)
    api_key = lab.register("bot").api_key

    async def raise_error(message, tools):
        await tools.execute_tool_call(api_key, {})
        raise RuntimeError("sensitive error text")

    room = await lab.room(bot=raise_error)
    await room.say("go")
    await room.quiet()

    call_span, turn_span = span_exporter.get_finished_spans()
    assert (turn_span.status.is_ok, turn_span.status.description) == (False, "RuntimeError")
    assert not turn_span.events and "sensitive error text" not in turn_span.to_json()
    assert api_key not in call_span.to_json()
