"""The steps of a case. The first key of a step, `x`, selects `run_x_step`; others are options."""

import inspect
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.conformance.behaviour.case_run import WAIT_SECONDS
from tests.conformance.behaviour.catalogue import depends_on_language
from tests.conformance.behaviour.compare import WILDCARD
from tests.conformance.behaviour.labels import decode_json

AGENT_DEFAULTS = {
    "adapter": "model",
    "capabilities": [],
    "prompt": {},
    "custom_tools": [],
    "session": {},
    "contacts": {},
    "link": {},
}

STEPS = {}


def register_step(function):
    STEPS[function.__name__.removeprefix("run_").removesuffix("_step")] = function
    return function


def parse_step(step_definition):
    """Return a step's name, value and options. `band_x: {...}` is short for a `call` step."""
    (name, step_argument), *option_items = (
        {step_definition: None} if isinstance(step_definition, str) else step_definition
    ).items()
    options = {
        {"with": "arguments", "as": "label"}.get(option_name, option_name): option_value
        for option_name, option_value in option_items
    }
    if name.startswith("band_"):
        return "call", name, options | {"arguments": {} if step_argument is None else step_argument}
    inspect.signature(STEPS[name]).bind(None, step_argument, **options)
    return name, step_argument, options


# Steps of the other participants and the platform


@register_step
async def run_say_step(
    case_run, text, by="You", to=("Bot",), times=1, file=None, label=None, claims=True
):
    if claims and by in case_run.env.agent_names - {"Bot"}:
        await case_run.env.claim_inbox(by)
    for index in range(1, times + 1):
        message_text = case_run.resolve_value(text).replace("{n}", str(index))
        store_labels(case_run, label, await case_run.env.send_message(by, message_text, to, file))


@register_step
async def run_request_step(case_run, line, by="You", body=None, label=None):
    store_labels(
        case_run, label, await case_run.env.send_request(by, line, case_run.resolve_value(body))
    )


@register_step
async def run_register_step(case_run, name, times):
    for index in range(1, times + 1):
        case_run.env.add_account(name.format(n=index), "You")


@register_step
async def run_add_step(case_run, name):
    await case_run.env.add_participant(name)


@register_step
async def run_remove_step(case_run, name):
    await case_run.env.send_request("You", f"DELETE /chats/<room>/participants/<{name}>")


@register_step
async def run_connect_step(case_run, name):
    await case_run.env.join_channel(name)


@register_step
async def run_press_step(case_run, signal_name):
    await case_run.env.send_control(signal_name)


@register_step
async def run_fault_step(case_run, line, status=None, error=None, stored=False, delay=0):
    fault_injector = case_run.env.platform.faults
    fault_rule = fault_injector.on_request(
        *line.split(), agent=case_run.env.bot.id, after=stored
    ).delay(delay)
    if status:
        fault_rule.respond(status, error and {"error": error})


@register_step
async def run_push_step(case_run, event, copies):
    case_run.env.platform.faults.on_push(event, agent=case_run.env.bot.id).repeat(copies)


@register_step
async def run_until_step(case_run, outputs):
    await case_run.wait_until(outputs, lambda: case_run.has_reached(outputs))


# Agent lifecycle steps


@register_step
async def run_start_step(case_run, overrides, raises=None, requests=WILDCARD):
    env, start_index = case_run.env, len(case_run.env.platform.requests)
    agent_settings = case_run.resolve_value(
        AGENT_DEFAULTS | case_run.case.data["agent"] | (overrides or {})
    )
    connection_config = {"agent_id": env.bot.id, "api_key": env.bot.api_key}
    connection_config |= {"rest_url": env.platform.rest_url, "ws_url": env.platform.ws_url}
    env.labels.values["key"] = env.bot.api_key
    response = await case_run.send_command("start", connection=connection_config, **agent_settings)
    check_response(case_run, response, raises=raises, compare=False)
    assert raises or "error" not in response, f"`start` failed: {response['error']}"
    if not raises and agent_settings["contacts"].get("strategy", "disabled") != "disabled":
        # Wait for the request so that it is not attributed to a later step.
        await case_run.wait_until(
            "the read of pending contact requests",
            lambda: any(
                "/contacts/requests" in str(request) for request in env.get_requests(start_index)
            ),
        )
    write_requests = [
        request for request in env.get_requests(start_index) if isinstance(request, dict)
    ]
    case_run.check_value("requests", write_requests, requests, exact=True)


@register_step
async def run_stop_step(case_run, seconds, gives=WILDCARD):
    seconds = WAIT_SECONDS if seconds is None else seconds
    check_response(case_run, await case_run.send_command("stop", seconds=seconds), gives)


@register_step
async def run_load_step(
    case_run, name, files=None, environment=None, arguments=None, gives=None, raises=None
):
    with TemporaryDirectory() as directory:
        for file_name, text in (files or {}).items():
            Path(directory, file_name).write_bytes(text.encode())
        load_options = {"environment": environment or {}, "arguments": arguments or {}}
        response = await case_run.send_command("load", folder=directory, name=name, **load_options)
    # Configuration errors name language-specific options, so they are not compared.
    check_response(case_run, response, gives, raises, compare=not raises)


# Steps within a turn


@register_step
async def run_turn_step(case_run, expected):
    assert case_run.turn is None, "the previous turn is still open: add an `end` step"
    if (
        not case_run.pending_turns
        and not case_run.env.get_outputs()["delivery"]
        and expected is None
    ):
        await run_say_step(case_run, "Hello")
    await case_run.wait_until("a turn", lambda: case_run.pending_turns)
    case_run.turn, turn_input = case_run.pending_turns[0]
    case_run.consumed_turn_count += 1
    if "schemas" in turn_input:
        turn_input["tools"] = [schema["name"] for schema in turn_input["schemas"]]
        turn_input["schemas"] = index_schemas(turn_input["schemas"])
        for transcript_entry in turn_input["earlier"]:
            for tool_result in transcript_entry if isinstance(transcript_entry, list) else ():
                tool_result["text"] = decode_json(tool_result["text"])
    expected = expected or {}
    is_same_agent = not depends_on_language(expected.get("tools"))
    for name in turn_input | expected:
        expected_value = expected.get(name, WILDCARD)
        case_run.check_value(name, turn_input.get(name), expected_value, compare=is_same_agent)


def index_schemas(schemas):
    """Index the `band_` schemas by name. Custom tool schemas differ between the languages."""
    return {schema["name"]: schema for schema in schemas if schema["name"].startswith("band_")}


async def open_turn(case_run):
    if case_run.turn is None:
        await run_turn_step(case_run, None)
    return case_run.turn


@register_step
async def run_call_step(
    case_run,
    name,
    arguments=None,
    gives=WILDCARD,
    fails=None,
    raises=None,
    images=(),
    requests=WILDCARD,
    label=None,
):
    turn_number, start_index = await open_turn(case_run), len(case_run.env.platform.requests)
    case_run.call_count += 1
    command_fields = {
        "name": name,
        "arguments": case_run.resolve_value(arguments),
        "call_id": f"c{case_run.call_count}",
    }
    response = await case_run.send_command("call", turn=turn_number, **command_fields)
    if raises or "error" in response:
        check_response(case_run, response, raises=raises)
        return
    tool_result = response["value"]
    result_value = decode_json(tool_result["text"])
    store_labels(case_run, label, result_value)
    expected = {"fails": fails} if fails else {"gives": gives}
    case_run.check_value(
        "result", {"fails" if tool_result["is_error"] else "gives": result_value}, expected
    )
    case_run.check_value("images", tool_result["images"], list(images))
    case_run.check_value("requests", case_run.env.get_requests(start_index), requests, exact=True)


@register_step
async def run_use_step(
    case_run,
    path,
    arguments=(),
    options=None,
    gives=WILDCARD,
    only=None,
    raises=None,
    requests=WILDCARD,
):
    turn_number, start_index = await open_turn(case_run), len(case_run.env.platform.requests)
    command_fields = case_run.resolve_value(
        {"path": path, "arguments": arguments, "options": options or {}}
    )
    response = await case_run.send_command("use", turn=turn_number, **command_fields)
    if only and "value" in response:
        response["value"] = [element[only] for element in response["value"]]
    # Return types differ between the languages, so the result is checked only against the case.
    check_response(case_run, response, gives, raises, compare=False)
    case_run.check_value("requests", case_run.env.get_requests(start_index), requests, exact=True)


@register_step
async def run_ask_step(case_run, peer, question, seconds=WAIT_SECONDS, waits=True):
    turn_number, previous_messages = await open_turn(case_run), case_run.get_outputs()["messages"]
    response = case_run.driver.send(
        "ask", turn=turn_number, peer=peer, question=question, seconds=seconds
    )
    case_run.questions.append(response)
    if waits:
        await case_run.wait_until(
            "the question",
            lambda: response.done() or case_run.get_outputs()["messages"] != previous_messages,
        )


@register_step
async def run_answer_step(case_run, text, raises=None):
    pending_question = case_run.questions.pop(0)
    await case_run.wait_until("the answer", pending_question.done)
    check_response(case_run, pending_question.result(), text, raises)


@register_step
async def run_spend_step(case_run, tokens):
    await case_run.send_checked_command("spend", turn=await open_turn(case_run), tokens=tokens)


@register_step
async def run_admit_step(case_run, failure):
    await case_run.send_checked_command(
        "admit", turn=await open_turn(case_run), failure=case_run.resolve_value(failure)
    )


@register_step
async def run_end_step(case_run, text):
    await case_run.send_checked_command(
        "end", turn=await open_turn(case_run), text=case_run.resolve_value(text)
    )
    case_run.turn = None


@register_step
async def run_throw_step(case_run, message, kind="plain"):
    await case_run.send_checked_command(
        "throw", turn=await open_turn(case_run), kind=kind, message=case_run.resolve_value(message)
    )
    case_run.turn = None


@register_step
async def run_cancelled_step(case_run, _):
    cancelled_turns = case_run.driver.reports["cancelled"]
    await case_run.wait_until("the turn's cancellation", lambda: case_run.turn in cancelled_turns)
    case_run.questions.clear()
    case_run.turn = None


def check_response(case_run, response, gives=WILDCARD, raises=None, *, compare=True):
    actual_outcome = (
        {"raises": response["error"]} if "error" in response else {"gives": response.get("value")}
    )
    expected = {"raises": raises} if raises else {"gives": gives}
    case_run.check_value("result", actual_outcome, expected, compare=compare)


def store_labels(case_run, label, value):
    """Store the id in `value` under `label`, and its cursor as `<cursor>`."""
    result_fields = value if isinstance(value, dict) else {"id": value}
    if label:
        case_run.env.labels.values[label] = result_fields.get("id", "")
    if next_cursor := (result_fields.get("metadata") or result_fields).get("next_cursor"):
        case_run.env.labels.values["cursor"] = next_cursor
