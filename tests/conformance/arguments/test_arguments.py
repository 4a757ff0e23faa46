import json
import random

import pytest

from tests.conformance.arguments import reference_validator
from tests.conformance.arguments.catalogue import CASES

EDGE_VALUES = [
    *("", " ", "\u00a0", "\u200b", "\ufeff", "\u0301", "a\n", "é", "😀", "#", "#1", "2", "null"),
    *(True, False, 0, -1, 1, 1.0, 1.5, 50, 51, 100, 101, 2**53, 1e30),
    *([], [""], [1], [None], ["a", ["b"]], {}, {"a": None}, {"a": [{"b": 1.5}]}),
]
MALFORMED_VALUES = [None, "[]", '["a"]', '{"a": 1}', '{"a": 1e999}', "[", "\ud800", '["\\udc00"]']
VALID_VALUES = {"string": "a-1", "integer": 7, "array": ["ana"], "object": {"tags": ["a"]}}


@pytest.fixture
def parse_arguments(argument_drivers):
    """Return a function that parses arguments in both SDKs and asserts equal responses."""

    def parse_in_both_sdks(tool, arguments):
        python_response, typescript_response = (
            driver.send_request(tool=tool, arguments=arguments)
            for driver in argument_drivers.values()
        )
        assert python_response == typescript_response, f"The SDKs disagree on {arguments!r}"
        return python_response

    return parse_in_both_sdks


def generate_arguments(tool, edge_values):
    rng = random.Random(tool)
    required_names = reference_validator.TOOLS[tool].get("required", [])
    for _ in range(150):
        yield {
            name: rng.choice(
                edge_values
                if rng.random() < 0.2
                else field_schema.get("enum") or [VALID_VALUES[field_schema["type"]]]
            )
            for name, field_schema in reference_validator.get_fields(tool).items()
            if rng.random() < (0.95 if name in required_names else 0.5)
        }


def test_every_tool_has_an_accepted_and_a_rejected_case():
    covered_outcomes = {(case.tool, "error" in case.expected) for case in CASES}
    assert covered_outcomes == {
        (tool, is_rejected) for tool in reference_validator.TOOLS for is_rejected in (True, False)
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.title)
def test_both_sdks_and_the_schema_return_the_expected_result(parse_arguments, case):
    assert parse_arguments(case.tool, case.arguments) == case.expected
    if "error" in case.expected:
        assert not reference_validator.is_valid(case.tool, case.arguments)
    else:
        assert reference_validator.is_valid(case.tool, case.expected["value"])


@pytest.mark.parametrize("tool", reference_validator.TOOLS)
def test_sdks_validate_generated_arguments_like_the_schema(parse_arguments, tool):
    field_schemas = reference_validator.get_fields(tool)
    default_by_field = {
        name: field_schema["default"]
        for name, field_schema in field_schemas.items()
        if "default" in field_schema
    }
    accepted_count = 0
    for arguments in generate_arguments(tool, EDGE_VALUES):
        expected = (
            default_by_field | arguments if reference_validator.is_valid(tool, arguments) else None
        )
        assert parse_arguments(tool, arguments).get("value") == expected, arguments
        accepted_count += expected is not None
    assert accepted_count


@pytest.mark.parametrize("tool", reference_validator.TOOLS)
def test_coerced_malformed_arguments_match_the_schema(parse_arguments, tool):
    accepted_count = 0
    for index, arguments in enumerate(generate_arguments(tool, MALFORMED_VALUES)):
        response = parse_arguments(tool, json.dumps(arguments) if index % 2 else arguments)
        assert "error" in response or reference_validator.is_valid(tool, response["value"]), (
            arguments
        )
        accepted_count += "value" in response
    assert accepted_count


@pytest.mark.parametrize(
    ("tool", "limit"),
    [("band_send_message", "MAX_MESSAGE_BYTES"), ("band_send_room_file", "MAX_TEXT_FILE_BYTES")],
)
def test_sizes_count_utf8_bytes(parse_arguments, tool, limit):
    max_content = "😀" * (reference_validator.LIMITS[limit]["value"] // 4)
    for content, is_accepted in [
        (max_content, True),
        (max_content + "a", False),
        ("a" * 5 * len(max_content), False),
    ]:
        arguments = {"content": content, "filename": "a.txt", "mentions": ["ana"]}
        assert (
            ("value" in parse_arguments(tool, arguments))
            == reference_validator.is_valid(tool, arguments)
            == is_accepted
        )


@pytest.mark.parametrize(("depth", "is_accepted"), [(32, True), (33, False), (5000, False)])
def test_nesting_is_limited(parse_arguments, depth, is_accepted):
    metadata = '{"a":' * depth + "1" + "}" * depth
    arguments = {"content": "x", "message_type": "task", "metadata": metadata}
    assert ("value" in parse_arguments("band_send_event", arguments)) == is_accepted


def test_rejects_lone_surrogate(parse_arguments):
    response = parse_arguments("band_send_message", {"content": "half \ud83d", "mentions": ["ana"]})
    assert "content: must be valid Unicode" in response["error"]
