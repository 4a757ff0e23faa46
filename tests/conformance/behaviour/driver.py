"""The Python SDK's driver: an agent that runs the runner's commands. See docs/conformance.md."""

import asyncio
import inspect
import json
import logging
import os
import sys
from contextlib import asynccontextmanager, chdir
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

from pydantic import BaseModel, create_model

import band
from band.core.transcript import Said
from band.core.types import TurnUsage
from band.tools.calls import ToolCall

ERRORS = {"plain": RuntimeError, "turn": band.TurnError, "outage": band.ProviderUnavailableError}

turn_numbers = count(1)
turns = {}
agents = []


def write_line(**line):
    def to_json_value(value):
        return value.model_dump(mode="json") if isinstance(value, BaseModel) else str(value)

    print(json.dumps(line, default=to_json_value), flush=True)


class WarningHandler(logging.Handler):
    def emit(self, record):
        if record.levelno == logging.WARNING:
            write_line(warnings=record.getMessage())


async def delegate_turn(subject, **turn_input):
    """Expose `subject` to the runner's commands until `end` or `throw` ends the turn."""
    turn_number, result_future = next(turn_numbers), asyncio.get_running_loop().create_future()
    turns[turn_number] = SimpleNamespace(subject=subject, result_future=result_future)
    write_line(turns=[turn_number, turn_input])
    try:
        return await result_future
    except asyncio.CancelledError:
        write_line(cancelled=turn_number)
        raise


def describe_message(message):
    field_names = ("id", "room_id", "content", "text", "sender_id", "sender_type", "sender_name")
    return {name: getattr(message, name) for name in field_names}


def describe_entry(entry):
    if isinstance(entry, Said):
        return {"own": entry.text} if entry.own else entry.attributed
    return [
        {
            "call": tool_result.call.name,
            "with": tool_result.call.arguments,
            **describe_result(tool_result),
        }
        for tool_result in entry.results
    ]


def describe_result(result):
    image_fields = [
        {"media_type": image.media_type, "base64": image.base64} for image in result.images
    ]
    return {"text": result.text, "is_error": result.is_error, "images": image_fields}


class ModelAdapter(band.RoomAdapter):
    SUPPORTED_EMIT = frozenset(band.Emit)

    def __init__(self, prompt, **options):
        super().__init__(**options)
        self.prompt = prompt

    @asynccontextmanager
    async def join(self, room):
        try:
            yield self.respond
        finally:
            write_line(rooms_left=room.id)

    async def respond(self, turn):
        return await delegate_turn(
            turn,
            message=describe_message(turn.message),
            instructions=self.instructions(**self.prompt),
            prompt=turn.prompt,
            earlier=[
                describe_entry(transcript_entry)
                for transcript_entry in turn.room.transcript.previous
            ],
            schemas=turn.toolset.get_schemas("anthropic"),
        )


class HandlerAdapter(band.SimpleAdapter):
    async def on_message(self, message, tools, history, participants, contacts, **context):
        await delegate_turn(
            SimpleNamespace(tools=tools),
            message=describe_message(message),
            history=[
                {
                    name: history_item[name]
                    for name in ("role", "content", "sender_name", "message_type")
                }
                for history_item in history.raw
            ],
            participants=participants,
            contacts=contacts,
            is_first=context["is_session_bootstrap"],
        )


def create_custom_tool(name, effect="observe", returns=None, throws=None):
    @band.declares_turn_effect(effect)
    def run_tool(arguments):
        if throws:
            raise RuntimeError(throws)
        return arguments.model_dump() if returns is None else returns

    return create_model(name, __doc__="A custom tool.", query=(str, ...), limit=(int, 3)), run_tool


async def on_contact_event(event, tools):
    await delegate_turn(SimpleNamespace(tools=tools), event=event.type, payload=event.raw)


async def on_participant_added(room_id, event):
    write_line(roster_changes={"added": event.payload.name})


async def on_participant_removed(room_id, event):
    write_line(roster_changes={"removed": event.payload.id})


async def handle_start(
    connection, adapter, prompt, custom_tools, session, contacts, link, **features
):
    """`link` maps to TypeScript's `linkOptions.capabilities` and has no Python equivalent."""
    tools = [create_custom_tool(**tool_definition) for tool_definition in custom_tools]
    agent = band.Agent.create(
        ModelAdapter(prompt, additional_tools=tools, **features)
        if adapter == "model"
        else HandlerAdapter(),
        **connection,
        config=band.AgentConfig(single_instance=False),
        session_config=band.SessionConfig(**session),
        contact_config=band.ContactEventConfig(**contacts, on_event=on_contact_event),
        on_participant_added=on_participant_added,
        on_participant_removed=on_participant_removed,
    )
    agents.append(agent)
    await agent.start()


async def handle_stop(seconds):
    return await agents.pop().stop(seconds) if agents else True


async def handle_load(folder, name, environment, arguments):
    with chdir(folder), patch.dict(os.environ, environment):
        if name is None:
            agent = band.Agent.create(HandlerAdapter(), **arguments)
        else:
            agent = band.Agent.from_config(name, adapter=HandlerAdapter(), **arguments)
    return vars(agent.link.connection)


async def handle_call(turn, name, arguments, call_id):
    return describe_result(await turns[turn].subject.call(ToolCall(name, arguments, call_id)))


async def handle_use(turn, path, arguments, options):
    member = turns[turn].subject
    for name in path.split("."):
        member = getattr(member, name)
    member = member(*arguments, **options) if callable(member) else member
    return await member if inspect.isawaitable(member) else member


async def handle_ask(turn, peer, question, seconds):
    return await turns[turn].subject.tools.ask(peer, question, timeout=seconds)


async def handle_spend(turn, tokens):
    turns[turn].subject.usage += TurnUsage(**tokens)


async def handle_admit(turn, failure):
    await turns[turn].subject.tools.send_failure(band.AgentFailure(**failure))


async def handle_end(turn, text):
    turns[turn].result_future.set_result(text)


async def handle_throw(turn, kind, message):
    turns[turn].result_future.set_exception(ERRORS[kind](message))


COMMANDS = {
    "start": handle_start,
    "stop": handle_stop,
    "load": handle_load,
    "call": handle_call,
    "use": handle_use,
    "ask": handle_ask,
    "spend": handle_spend,
    "admit": handle_admit,
    "end": handle_end,
    "throw": handle_throw,
}


async def execute_command(id, command, **arguments):
    try:
        write_line(id=id, value=await COMMANDS[command](**arguments))
    except Exception as error:
        write_line(id=id, error=str(error))


async def main():
    logging.getLogger("band").addHandler(WarningHandler())
    lines = asyncio.StreamReader(limit=2**26)
    reader_protocol = asyncio.StreamReaderProtocol(lines)
    await asyncio.get_running_loop().connect_read_pipe(lambda: reader_protocol, sys.stdin)
    command_tasks = set()
    async for line in lines:
        command_tasks.add(task := asyncio.create_task(execute_command(**json.loads(line))))
        task.add_done_callback(command_tasks.discard)


asyncio.run(main())
