"""Loads the argument validation cases from cases.yaml."""

from dataclasses import dataclass
from pathlib import Path

import yaml


@dataclass(frozen=True)
class Case:
    title: str
    tool: str
    arguments: object
    expected: dict
    """The expected driver response: `{"value": ...}` or `{"error": ...}`."""


def parse_case(tool, case_number, case_definition):
    if "error" in case_definition:
        expected = {"error": f"Invalid arguments for {tool}: {case_definition['error']}"}
    else:
        expected = {"value": case_definition.get("value", case_definition["given"])}
    return Case(f"arguments: {tool} {case_number}", tool, case_definition["given"], expected)


CASES = [
    parse_case(tool, case_number, case_definition)
    for tool, tool_cases in yaml.safe_load(
        Path(__file__).with_name("cases.yaml").read_bytes()
    ).items()
    for case_number, case_definition in enumerate(tool_cases, 1)
]
