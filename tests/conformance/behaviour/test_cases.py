import asyncio

import pytest

from tests.conformance.arguments.drivers import LANGUAGES
from tests.conformance.arguments.reference_validator import SCHEMA, TOOLS
from tests.conformance.behaviour.case_run import RunRecord
from tests.conformance.behaviour.catalogue import CASES, Case, resolve_language
from tests.conformance.behaviour.drivers import start_drivers
from tests.conformance.behaviour.runner import find_disagreements, run_case
from tests.conformance.behaviour.steps import parse_step

STEPS = [
    (case, *parse_step(step_definition)) for case in CASES for step_definition in case.data["steps"]
]


@pytest.fixture(scope="module")
def collect_failures(tmp_path_factory):
    """Yield a function that runs a case. The drivers are shared, so they need a separate loop."""
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        drivers_context = start_drivers(tmp_path_factory.mktemp("package"))
        drivers = runner.run(drivers_context.__aenter__())
        yield lambda case: runner.run(run_case(case, drivers))
        runner.run(drivers_context.__aexit__(None, None, None))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.title)
def test_every_sdk_matches_the_case_and_the_other_sdks(collect_failures, case):
    messages = [
        f"[{column_name}] {failure}"
        for column_name, failures in collect_failures(case).items()
        for failure in failures
    ]
    if messages:
        pytest.fail("\n".join(messages), pytrace=False)


@pytest.mark.parametrize("outcome", ["gives", "fails"])
def test_every_tool_has_a_case_with_this_outcome(outcome):
    covered_tools = {
        tool for _, step, tool, options in STEPS if step == "call" and outcome in options
    }
    assert TOOLS.keys() - covered_tools == set()


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("capability", SCHEMA["x-band"]["capabilities"])
def test_every_capability_has_an_enabled_and_a_disabled_case(capability, language):
    tools = {name for name, tool in TOOLS.items() if tool["x-band"].get("capability") == capability}
    turn_inputs = [
        resolve_language(turn_input, language)
        for _, step, turn_input, _ in STEPS
        if step == "turn" and turn_input
    ]
    assert any(tools <= set(turn_input.get("tools", ())) for turn_input in turn_inputs)
    expected_errors = [options.get("fails") for _, _, _, options in STEPS]
    assert any(f"Unknown tool: {name}" in expected_errors for name in tools)


def test_every_platform_flag_has_a_disabled_case():
    capabilities = SCHEMA["x-band"]["capabilities"].values()
    platform_flags = {capability["flag"] for capability in capabilities if "flag" in capability}
    assert platform_flags == {
        platform_flag for case in CASES for platform_flag in case.data.get("platform", ())
    }


@pytest.mark.parametrize(
    ("data", "expected_text"),
    [
        ({"steps": [{"end": "Hi"}], "messages": ["to You: Bye"]}, "+- 'to You: Hi'"),
        ({"steps": [{"end": "Hi"}], "messages": []}, "+- 'to You: Hi'"),
        ({"steps": [{"band_fly": {}}]}, "+fails: 'Unknown tool: band_fly'"),
        ({"steps": [{"band_no_reply": {}, "gives": {"status": "ok"}}]}, "+  status: no_reply"),
        ({"steps": [{"band_get_participants": {}, "requests": []}]}, "+- GET /chats/<room>/"),
        ({"steps": [{"say": "Hello"}]}, "unexpected turn that no step consumes"),
    ],
)
def test_incorrect_case_fails_in_every_language_with_a_diff(collect_failures, data, expected_text):
    failures = collect_failures(Case("wrong", "on purpose", {"agent": {}, **data}))
    for language in LANGUAGES:
        assert expected_text in "\n".join(failures[language])


def test_reports_sdk_differences_in_unspecified_values():
    record_by_language = {
        "one": RunRecord(observed={"result": 1}),
        "other": RunRecord(observed={"result": True}),
    }
    assert list(find_disagreements(record_by_language)) == [
        "result\n  --- one\n  +++ other\n  -1\n  +true"
    ]
