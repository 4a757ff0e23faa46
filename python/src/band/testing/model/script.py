"""Selects the step for each request and records the requests, independently of HTTP."""

import asyncio
import inspect
from collections import deque
from collections.abc import Sequence

from band.testing.model.latch import Latch
from band.testing.model.request import ModelRequest, Refusal
from band.testing.model.steps import Hang, Part, Responder, Step
from band.testing.model.wires.base import RequestRejectedError


class Script:
    """A queue of steps, and the requests received so far."""

    def __init__(
        self, steps: Sequence[Step], respond: Responder | None, context_limit: int
    ) -> None:
        self.respond = respond
        self.context_limit = context_limit
        self.requests: list[ModelRequest] = []
        self.refusals: list[Refusal] = []
        self._steps: deque[Step] = deque()
        self._errors: list[BaseException] = []
        self._request_latch = Latch()
        self.script(*steps)

    def script(self, *steps: Step) -> None:
        """Append `steps` to the queue."""
        for step in steps:
            if not callable(step):
                _to_parts(step)
        self._steps.extend(steps)

    @property
    def remaining(self) -> list[Step]:
        """The queued steps that no request has used yet."""
        return list(self._steps)

    async def requested(self, count: int = 1) -> ModelRequest:
        """Wait until `count` requests have been accepted in total, and return the `count`-th."""
        while True:
            # Read the latch before the check, so that a request on another thread is not missed.
            request_latch = self._request_latch
            if len(self.requests) >= count:
                return self.requests[count - 1]
            await request_latch.wait()

    async def handle_request(self, request: ModelRequest) -> list[Part]:
        """Record `request`, and return its response parts after every `Hang` is released."""
        try:
            step = self._pop_next_step(request)
        finally:
            # Notify after removing the step, or a waiting thread could queue this request's step.
            self.requests.append(request)
            request_latch, self._request_latch = self._request_latch, Latch()
            request_latch.open()
        while True:
            response_parts = await self._resolve_step(step, request)
            hang_parts = [part for part in response_parts if isinstance(part, Hang)]
            for hang_part in hang_parts:
                await hang_part.wait_for_release()
            if not hang_parts or len(hang_parts) < len(response_parts):
                return response_parts
            step = self._pop_next_step(request)

    def _raise_errors(self) -> None:
        """Raise the first error of a step function, so that its assertions fail the test."""
        if self._errors:
            raise self._errors[0]

    def _pop_next_step(self, request: ModelRequest) -> Step:
        if self._steps:
            return self._steps.popleft()
        if self.respond is not None:
            return self.respond
        raise RequestRejectedError(
            f"The scripted model has no queued step for {request.last_user_text[-200:]!r}. "
            "Queue one with model.script(...), or set model.respond."
        )

    async def _resolve_step(self, step: Step, request: ModelRequest) -> list[Part]:
        try:
            while callable(step):
                result = step(request)
                step = await result if inspect.isawaitable(result) else result
            return _to_parts(step)
        except asyncio.CancelledError:
            raise
        # Catch `BaseException`, because `pytest.fail` does not raise an `Exception`.
        except BaseException as error:
            self._errors.append(error)
            raise RequestRejectedError(f"A step of the scripted model raised {error!r}.") from error


def _to_parts(step: Part | Sequence[Part]) -> list[Part]:
    response_parts = (
        [step] if isinstance(step, str) or not isinstance(step, Sequence) else list(step)
    )
    for part in response_parts:
        if not isinstance(part, Part):
            raise TypeError(
                f"{part!r} is not a valid response part. "
                "Use text, Say, Think, Call, Stop, Fail, Hang or Usage, or a list of them."
            )
    return response_parts
