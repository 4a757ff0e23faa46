"""The steps of a turn, defined as the requests at which a fault can be injected."""

import asyncio
from dataclasses import dataclass

from tests.faults.checker import wait_until_terminal
from tests.faults.environment import wait_until

# On a loaded machine, a request may be paused for longer than the default request timeout.
LONG_TIMEOUT_SETTINGS = {"request_timeout_seconds": 120}
DEFAULT_SCRIPT = "struck: think; say first; look; say second"


@dataclass(frozen=True)
class Step:
    name: str
    method: str
    path: str
    skip: int = 0
    script: str = DEFAULT_SCRIPT

    def create_rule(self, env, room, *, after=False, skip=None):
        def is_in_room(request):
            return room.id in request.path or room.id in request.query.values()

        skip = self.skip if skip is None else skip
        return env.faults.on_request(
            self.method, self.path, agent=env.bot_id, after=after, skip=skip, where=is_in_room
        )


FIRST_READS = [
    Step("the inbox read", "GET", "*/messages"),
    Step("the history read", "GET", "*/context"),
    Step("the roster read", "GET", "*/participants"),
]
CLAIM = Step("the claim", "POST", "*/processing")
FIRST_REPLY = Step("the first reply", "POST", "*/messages")
PEER_LOOKUP = Step("a read between two replies", "GET", "*/peers")
ACKNOWLEDGEMENT = Step("the acknowledgement", "POST", "*/processed")
TURN_STEPS = [
    CLAIM,
    Step("an event", "POST", "*/events"),
    FIRST_REPLY,
    PEER_LOOKUP,
    Step("the second reply", "POST", "*/messages", skip=1),
    ACKNOWLEDGEMENT,
    Step("a failure's report", "POST", "*/events", script="struck: say first; raise"),
    Step("a failure's acknowledgement", "POST", "*/failed", script="struck: say first; raise"),
]
STEPS = [*FIRST_READS, *TURN_STEPS]


class RequestPause:
    """Holds a request until it is released, so that a fault occurs at exactly that step."""

    def __init__(self, rule):
        self.rule = rule
        self._released = asyncio.Event()
        rule.hold(self._released)

    async def wait_until_reached(self):
        await wait_until(lambda: self.rule.hits, f"{self.rule.method} {self.rule.path}")

    def release(self):
        self._released.set()

    def drop_request(self):
        """Reset the connection, as if the request or its response were lost in a sender crash."""
        self.rule.reset()
        self.release()


class PausedTurns:
    """One agent with a turn paused before and after each step, each in a separate room."""

    def __init__(self, env):
        self.env = env
        self.rooms = {}
        self._pauses = []

    async def pause_all_turns(self):
        """Pause turns started by a backlog (a room's first turn) and by a push (a later turn)."""
        after_by_label = {"before": False, "after": True}
        push_cases = {}
        for timing_label, is_after_persist in after_by_label.items():
            for step in STEPS:
                await self._start_paused_turn(
                    f"a backlog, {timing_label} {step.name}",
                    await self.env.create_room(),
                    step,
                    is_after_persist,
                )
            for step in TURN_STEPS:
                room = await self.env.create_room()
                await room.say("earlier: say first")
                push_cases[f"a push, {timing_label} {step.name}"] = room, step, is_after_persist
        await self.env.start_agent(**LONG_TIMEOUT_SETTINGS)
        for name, (room, step, is_after_persist) in push_cases.items():
            await wait_until_terminal(room)
            await self._start_paused_turn(name, room, step, is_after_persist)
        for request_pause in self._pauses:
            await request_pause.wait_until_reached()

    def release(self):
        for request_pause in self._pauses:
            request_pause.release()

    def drop_request(self):
        for request_pause in self._pauses:
            request_pause.drop_request()

    async def _start_paused_turn(self, name, room, step, after):
        self.rooms[name] = room
        self._pauses.append(RequestPause(step.create_rule(self.env, room, after=after)))
        await room.say(step.script)
        await room.say("next: say first")
