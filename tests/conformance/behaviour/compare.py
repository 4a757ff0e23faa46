"""Compares actual values with a case's expected values, and formats the diff."""

import difflib
import json
import re

import yaml

WILDCARD = "..."
MAX_DIFF_LINES = 60
MAX_LINE_CHARACTERS = 400


def mask_unspecified(actual, expected, *, exact=False):
    """Mask the parts of `actual` that `expected` omits or matches with `WILDCARD`."""
    if expected == WILDCARD:
        return expected
    if isinstance(expected, str) and isinstance(actual, str) and WILDCARD in expected:
        pattern = ".*".join(map(re.escape, expected.split(WILDCARD)))
        return expected if re.fullmatch(pattern, actual, re.DOTALL) else actual
    if isinstance(expected, dict) and isinstance(actual, dict):
        masked_items = {
            field_name: mask_unspecified(actual[field_name], expected_value, exact=exact)
            for field_name, expected_value in expected.items()
            if field_name in actual
        }
        # If an expected key is missing, keep the other keys so that the diff shows them.
        return actual | masked_items if exact or len(masked_items) < len(expected) else masked_items
    if isinstance(expected, list) and isinstance(actual, list):
        item_pairs = zip(actual, expected, strict=False)
        return [mask_unspecified(*item_pair, exact=exact) for item_pair in item_pairs] + actual[
            len(expected) :
        ]
    return actual


def is_same_json(left_value, right_value):
    # Compare as JSON, because `True == 1` in Python.
    return json.dumps(left_value, sort_keys=True) == json.dumps(right_value, sort_keys=True)


def matches_expected(actual, expected):
    return is_same_json(mask_unspecified(actual, expected), expected)


def format_yaml_lines(value):
    """Return `value` as lines of YAML."""
    # The JSON round trip prevents YAML aliases for a value that occurs twice.
    text = yaml.safe_dump(json.loads(json.dumps(value)), allow_unicode=True, width=10**6)
    return text.removesuffix("\n...\n").splitlines()


def format_diff(heading, values_by_name):
    """Return the diff of the two values in `values_by_name`, or None if they are equal."""
    if is_same_json(*values_by_name.values()):
        return None
    lines = difflib.unified_diff(
        *map(format_yaml_lines, values_by_name.values()), *values_by_name, lineterm=""
    )
    diff_lines = [line[:MAX_LINE_CHARACTERS] for line in lines if not line.startswith("@@")]
    return "\n  ".join([heading, *diff_lines[:MAX_DIFF_LINES]])
