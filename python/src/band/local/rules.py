"""Fault rules created by `Faults`: the match conditions and action of each rule."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from http.client import responses
from typing import Self

from starlette.responses import HTMLResponse, JSONResponse, Response

from band.local.network import Link
from band.local.wire import SOCKET_PATH, ApiError, Json, RequestRecord

Step = Callable[[RequestRecord, Link], Awaitable[Response | None]]


class RequestAbortedError(Exception):
    """Aborts a request without a response, by resetting its connection."""


@dataclass(kw_only=True, eq=False)
class Rule:
    """Ignores the first `skip` matches, then applies to the next `times` (None: unlimited)."""

    agent: str | None
    times: int | None
    skip: int
    hits: int = 0

    def remove(self) -> None:
        """Deactivate the rule without releasing the requests and frames that it has blocked."""
        self.times = self.hits

    def consume_hit(self, account_id: str | None) -> bool:
        if self.hits == self.times or self.agent not in (None, account_id):
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.hits += 1
        return True


@dataclass(kw_only=True, eq=False)
class RequestRule(Rule):
    """The actions for a matching request. Calls can be chained: `.delay(1).respond(503)`."""

    method: str
    path: str
    after: bool
    where: Callable[[RequestRecord], bool] | None
    steps: list[Step] = field(default_factory=list)

    def respond(
        self,
        status: int,
        body: Json | str | None = None,
        *,
        headers: Mapping[str, str] | None = None,
    ) -> Self:
        """Respond with `status` and `body`: JSON (dict), HTML (str) or the standard error body."""

        async def send_response(request: RequestRecord, link: Link) -> Response:
            if isinstance(body, str):
                return HTMLResponse(body, status, headers)
            if body is not None:
                return JSONResponse(body, status, headers)
            if status < 400:
                return Response(None, status, headers)
            # Proxies also return non-standard status codes, such as 520.
            reason_phrase = responses.get(status, "Unknown Error")
            error = ApiError(status, reason_phrase.lower().replace(" ", "_"), reason_phrase)
            return JSONResponse(error.to_body(), status, headers)

        return self._add_step(send_response)

    def reset(self) -> Self:
        """Reset the connection."""

        async def reset_connection(request: RequestRecord, link: Link) -> None:
            raise RequestAbortedError

        return self._add_step(reset_connection)

    def hang(self) -> Self:
        """Send no response, and wait until the client disconnects."""

        async def wait_for_disconnect(request: RequestRecord, link: Link) -> None:
            await link.lost.wait()
            raise RequestAbortedError

        return self._add_step(wait_for_disconnect)

    def call(self, hook: Callable[[RequestRecord], Awaitable[object]]) -> Self:
        """Await `hook(request)`, then continue, even if the client has disconnected."""

        async def run_hook(request: RequestRecord, link: Link) -> None:
            await hook(request)

        return self._add_step(run_hook)

    def delay(self, seconds: float) -> Self:
        """Sleep for `seconds`, then continue."""
        return self.call(lambda request: asyncio.sleep(seconds))

    def hold(self, until: asyncio.Event) -> Self:
        """Wait for the event `until`, then continue."""
        return self.call(lambda request: until.wait())

    def matches_request(self, request: RequestRecord) -> bool:
        return (
            self.method in ("*", request.method)
            and fnmatchcase(request.path, self.path)
            and (self.where is None or self.where(request))
        )

    def _add_step(self, step: Step) -> Self:
        self.steps.append(step)
        return self


@dataclass(kw_only=True, eq=False)
class PushRule(Rule):
    """The action for a matching outgoing frame."""

    event: str
    topic: str
    copies: int = 1
    wait: Callable[[], Awaitable[object]] | None = None

    def drop(self) -> Self:
        """Discard the frame."""
        self.copies = 0
        return self

    def repeat(self, copies: int = 2) -> Self:
        """Send the frame `copies` times in total. A delay applies only to the duplicates."""
        self.copies = copies
        return self

    def delay(self, seconds: float) -> Self:
        """Send the frame after `seconds`. Later frames are not delayed."""
        self.wait = lambda: asyncio.sleep(seconds)
        return self

    def hold(self, until: asyncio.Event) -> Self:
        """Send the frame when the event `until` is set. Later frames are not delayed."""
        self.wait = until.wait
        return self


@dataclass(kw_only=True, eq=False)
class JoinRule(Rule):
    """Rejects joins of `topic` with `reason`."""

    topic: str
    reason: str


class Rules:
    """The active rules. If several rules match, the oldest rule applies."""

    def __init__(self) -> None:
        self._rules: list[Rule] = []

    def add[AnyRule: Rule](self, rule: AnyRule) -> AnyRule:
        self._rules = [
            existing_rule
            for existing_rule in self._rules
            if existing_rule.hits != existing_rule.times
        ]
        self._rules.append(rule)
        return rule

    def clear(self) -> None:
        self._rules.clear()

    def match_request(self, request: RequestRecord, *, after: bool) -> RequestRule | None:
        def is_match(rule: RequestRule) -> bool:
            # A wildcard `rule.path` matches only REST calls. Upgrades require `SOCKET_PATH`.
            is_same_kind = (rule.path == SOCKET_PATH) == (request.path == SOCKET_PATH)
            return rule.after == after and is_same_kind and rule.matches_request(request)

        return self._consume_rule(RequestRule, request.caller_id, is_match)

    def match_push(self, account_id: str, topic: str, event: str) -> PushRule | None:
        def is_match(rule: PushRule) -> bool:
            return fnmatchcase(topic, rule.topic) and fnmatchcase(event, rule.event)

        return self._consume_rule(PushRule, account_id, is_match)

    def match_join(self, account_id: str, topic: str) -> JoinRule | None:
        return self._consume_rule(JoinRule, account_id, lambda rule: fnmatchcase(topic, rule.topic))

    def _consume_rule[AnyRule: Rule](
        self, rule_type: type[AnyRule], account_id: str | None, is_match: Callable[[AnyRule], bool]
    ) -> AnyRule | None:
        for rule in self._rules:
            if isinstance(rule, rule_type) and is_match(rule) and rule.consume_hit(account_id):
                return rule
        return None
