"""One run of a case on one SDK: the state that its steps share, and its recorded results."""

import asyncio
from dataclasses import dataclass, field

from band.concurrency import wait_for_first
from tests.conformance.behaviour.catalogue import (
    OUTPUT_NAMES,
    REPORTS,
    depends_on_language,
    resolve_language,
)
from tests.conformance.behaviour.compare import (
    WILDCARD,
    format_diff,
    mask_unspecified,
    matches_expected,
)

WAIT_SECONDS = 20


@dataclass
class RunRecord:
    failures: list = field(default_factory=list)
    observed: dict = field(default_factory=dict)
    """The values that must be equal in every language, keyed by heading."""


class CaseRun:
    def __init__(self, case, language, driver, env):
        self.case = case
        self.language = language
        self.driver = driver
        self.env = env
        self.record = RunRecord()
        self.heading = "start"
        self.turn = None
        """The id that the driver assigned to the turn in progress."""
        self.consumed_turn_count = 0
        self.questions = []
        self.call_count = 0

    def check_value(self, name, actual, expected=WILDCARD, *, exact=False, compare=True):
        """Compare `actual` with `expected`, and record it for the cross-language comparison."""
        full_heading, actual = f"{self.heading}, {name}", self.env.labels.normalise_value(actual)
        expected_value = resolve_language(expected, self.language)
        values_by_name = {
            "expected": expected_value,
            self.language: mask_unspecified(actual, expected_value, exact=exact),
        }
        if failure := format_diff(full_heading, values_by_name):
            self.record.failures.append(failure)
        if compare and not depends_on_language(expected):
            self.record.observed[full_heading] = actual

    def resolve_value(self, value):
        """Resolve `!by` and substitute the labels in a `value` from the case."""
        return self.env.labels.substitute(resolve_language(value, self.language))

    async def wait_until(self, description, condition):
        """Wait until `condition()` is true, checking it after each platform or driver event."""

        async def watch_driver():
            while not condition():
                await self.driver.wait_for_change()

        try:
            async with asyncio.timeout(WAIT_SECONDS):
                await wait_for_first(self.env.platform.until(condition, None), watch_driver())
        except TimeoutError:
            raise TimeoutError(
                f"timed out after {WAIT_SECONDS} s waiting for {description}"
            ) from None

    async def send_command(self, command, /, **arguments):
        response = self.driver.send(command, **arguments)
        await self.wait_until(f"the response to {command}", response.done)
        return response.result()

    async def send_checked_command(self, command, /, **arguments):
        """Send `command`, and assert that it succeeds."""
        response = await self.send_command(command, **arguments)
        assert "error" not in response, f"{command} failed: {response['error']}"

    @property
    def pending_turns(self):
        return self.driver.reports["turns"][self.consumed_turn_count :]

    def get_outputs(self):
        driver_reports = {name: self.driver.reports[name] for name in sorted(REPORTS)}
        return self.env.labels.normalise_value(self.env.get_outputs() | driver_reports)

    def has_reached(self, expected):
        return matches_expected(
            self.get_outputs(), resolve_language(get_expected_outputs(expected), self.language)
        )


def get_expected_outputs(expectations):
    """Return the expected outputs in `expectations`, expanding events listed by type only."""
    expected_outputs = {
        name: expected_value
        for name, expected_value in expectations.items()
        if name in OUTPUT_NAMES
    }
    for name in expected_outputs.keys() & {"events", "elsewhere"}:
        expected_outputs[name] = [
            {event: WILDCARD} if isinstance(event, str) else event
            for event in expected_outputs[name]
        ]
    return expected_outputs
