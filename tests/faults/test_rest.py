"""Inject each REST request failure mode at each step of a turn."""

import math
import time
from email.utils import formatdate

import pytest

from tests.faults.checker import check_room
from tests.faults.environment import run_concurrently, run_scenarios, wait_until
from tests.faults.steps import FIRST_REPLY, LONG_TIMEOUT_SETTINGS, STEPS, RequestPause, Step

pytestmark = pytest.mark.timeout(600)

HTML_ERROR_PAGE = "<html><h1>Something went wrong</h1></html>"
COMMON_FAULTS = {
    "a 500": lambda rule: rule.respond(500),
    "a reset": lambda rule: rule.reset(),
    "a timeout": lambda rule: rule.hang(),
    "a proxy's 502": lambda rule: rule.respond(502, HTML_ERROR_PAGE),
    "a proxy's 200": lambda rule: rule.respond(200, HTML_ERROR_PAGE),
    "an empty 200": lambda rule: rule.respond(200),
}
PRE_WRITE_FAULTS = {
    "a 429": lambda rule: rule.respond(429),
    "a proxy's 404": lambda rule: rule.respond(404, HTML_ERROR_PAGE),
}
# `Retry-After` exceeds the first backoff delay, so an SDK that ignores the header fails.
RETRY_AFTER_SECONDS = 3
RETRY_AFTER_FORMATS = {
    "seconds": lambda: {"headers": {"retry-after": str(RETRY_AFTER_SECONDS)}},
    "milliseconds": lambda: {"headers": {"retry-after-ms": str(RETRY_AFTER_SECONDS * 1000)}},
    "a date": lambda: {"headers": {"retry-after": formatdate(_get_retry_timestamp(), usegmt=True)}},
    "a reset time": lambda: {"headers": {"x-ratelimit-reset": str(_get_retry_timestamp())}},
    "the body": lambda: {
        "body": {"error": {"code": "too_many_requests", "retry_after": RETRY_AFTER_SECONDS}}
    },
}


def _get_retry_timestamp():
    return math.ceil(time.time() + RETRY_AFTER_SECONDS)


async def inject_at_every_step(env, faults, *, after):
    case_by_name = {}
    for fault_name, inject_fault in faults.items():
        for step in STEPS:
            room = await env.create_room()
            case_by_name[f"{fault_name} at {step.name}"] = (
                room,
                inject_fault(step.create_rule(env, room, after=after)),
            )
            await room.say(step.script)
            await room.say("next: say first")
    await env.start_agent()
    await run_concurrently(
        {name: check_room(env, room) for name, (room, _) in case_by_name.items()}
    )
    assert all(fault_rule.hits for _, fault_rule in case_by_name.values())


async def check_requests_failing_before_write(env):
    await inject_at_every_step(env, COMMON_FAULTS | PRE_WRITE_FAULTS, after=False)


async def check_responses_lost_after_write(env):
    await inject_at_every_step(env, COMMON_FAULTS, after=True)


async def check_retry_after_is_respected(env):
    await env.start_agent()

    async def check_retry_delay(status, build_response):
        room, request_times = await env.create_room(), []

        async def reject_request(request):
            request_times.append(time.monotonic())
            first_rule.respond(status, **build_response())

        async def record_time(request):
            request_times.append(time.monotonic())

        first_rule = FIRST_REPLY.create_rule(env, room).call(reject_request)
        FIRST_REPLY.create_rule(env, room).call(record_time)
        await room.say("struck: say first")
        await check_room(env, room)
        assert request_times[1] - request_times[0] >= RETRY_AFTER_SECONDS - 0.05

    await run_concurrently(
        {
            f"{status} with {name}": check_retry_delay(status, build_response)
            for status in (429, 503)
            for name, build_response in RETRY_AFTER_FORMATS.items()
        }
    )


async def check_identical_previous_reply_does_not_suppress_retry(env):
    room = await env.create_room()
    await room.say("twice: say same; say same")
    FIRST_REPLY.create_rule(env, room, skip=1).respond(502)
    await env.start_agent()
    await check_room(env, room)


async def check_persisted_reply_is_found_beyond_first_page(env):
    room = await env.create_room()
    await room.say("struck: say first")
    reply_pause = RequestPause(FIRST_REPLY.create_rule(env, room, after=True))
    await env.start_agent(**LONG_TIMEOUT_SETTINGS)
    await reply_pause.wait_until_reached()
    for index in range(110):
        await room.say(f"m{index}: say first")
    search_rule = Step("the search", "GET", "*/context").create_rule(env, room).reset()
    reply_pause.drop_request()
    await wait_until(lambda: search_rule.hits, "the search")
    await check_room(env, room)


async def test_failed_requests_do_not_lose_or_duplicate_messages(language):
    await run_scenarios(
        language,
        check_requests_failing_before_write,
        check_responses_lost_after_write,
        check_retry_after_is_respected,
        check_identical_previous_reply_does_not_suppress_retry,
        check_persisted_reply_is_found_beyond_first_page,
    )
