"""Runs a case against each SDK, and then compares the SDKs' results."""

import asyncio

from tests.conformance.behaviour import steps
from tests.conformance.behaviour.case_run import WAIT_SECONDS, CaseRun, get_expected_outputs
from tests.conformance.behaviour.catalogue import REPORTS
from tests.conformance.behaviour.compare import WILDCARD, format_diff, format_yaml_lines
from tests.conformance.behaviour.environment import ConformanceEnvironment

AGREEMENT = "parity"
FINAL_STATES = {"processed", "failed"}


async def run_case(case, drivers):
    """Return the failure messages, keyed by language and by `AGREEMENT`."""
    run_coroutines = [
        run_in_language(case, language, driver) for language, driver in drivers.items()
    ]
    record_by_language = dict(zip(drivers, await asyncio.gather(*run_coroutines), strict=True))
    failures = {
        language: run_record.failures for language, run_record in record_by_language.items()
    }
    return failures | {AGREEMENT: list(find_disagreements(record_by_language))}


def find_disagreements(records):
    (first_language, first_values), *other_results = (
        (language, run_record.observed) for language, run_record in records.items()
    )
    for language, observed_values in other_results:
        # Skip headings that only one run reached: the other run has already reported a failure.
        for heading in filter(observed_values.__contains__, first_values):
            if failure := format_diff(
                heading, {first_language: first_values[heading], language: observed_values[heading]}
            ):
                yield failure


async def run_in_language(case, language, driver):
    await driver.prepare_case()
    async with ConformanceEnvironment(case.data) as env:
        case_run = CaseRun(case, language, driver, env)
        try:
            await run_steps(case_run)
            await check_final_outputs(case_run)
        except (AssertionError, TimeoutError, ChildProcessError) as error:
            lines = [
                f"{case_run.heading}: {error}. Outputs so far:",
                *format_yaml_lines(case_run.get_outputs()),
            ]
            case_run.record.failures.append("\n  ".join(lines))
            await driver.close()  # The agent may be hung, so the next case needs a new process.
    return case_run.record


async def run_steps(case_run):
    parsed_steps = [
        steps.parse_step(step_definition) for step_definition in case_run.case.data["steps"]
    ]
    lifecycle_steps = [name for name, _, _ in parsed_steps if name in ("start", "stop", "load")]
    if not lifecycle_steps or lifecycle_steps[0] == "stop":
        await steps.run_start_step(case_run, None)
    for step_number, (name, step_argument, options) in enumerate(parsed_steps, 1):
        case_run.heading = f"step {step_number} ({step_argument if name == 'call' else name})"
        await steps.STEPS[name](case_run, step_argument, **options)


async def check_final_outputs(case_run):
    case_run.heading = "after the last step"
    if case_run.turn is not None:
        await steps.run_end_step(case_run, None)
    expected = get_expected_outputs(case_run.case.data)
    await case_run.wait_until(
        "every message to be acknowledged", lambda: is_complete(case_run, expected)
    )
    output_by_name = case_run.get_outputs()
    if not case_run.pending_turns:
        await case_run.send_checked_command("stop", seconds=WAIT_SECONDS)
    for _, turn_input in case_run.pending_turns:
        raise AssertionError(
            f"unexpected turn that no step consumes: {turn_input.get('message', turn_input)}"
        )

    output_by_name["elsewhere"] = case_run.env.get_other_room_posts()
    for name, actual_output in output_by_name.items():
        # Driver reports are language-specific and asynchronous, so they are not compared.
        case_run.check_value(
            name, actual_output, expected.get(name, WILDCARD), compare=name not in REPORTS
        )
    final_outputs = case_run.get_outputs()
    for name in ("messages", "events"):
        case_run.check_value(
            f"{name} after the acknowledgements",
            final_outputs[name][len(output_by_name[name]) :],
            [],
        )


def is_complete(case_run, expected):
    expected_reports = {name: expected[name] for name in expected.keys() & REPORTS - {"warnings"}}
    is_acknowledged = set(case_run.get_outputs()["delivery"]) <= FINAL_STATES
    return case_run.pending_turns or (is_acknowledged and case_run.has_reached(expected_reports))
