"""Formats the file changes of an ACP tool call for approval requests and room events."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from band.engines.backend.outside_content import hide_outside_diff, is_in_workspace
from band.engines.jsonrpc import Json
from band.generated import texts

CONTEXT_LINE_COUNT = 3
# The minimum length of a masked substring. A changed line can repeat parts of the old line.
MASKED_RUN_LENGTH = 6

_DIFF_ARGUMENT = re.compile(r"diff|patch|^text$", re.IGNORECASE)
_HUNK_HEADER = re.compile(r"^@@ -[0-9]", re.MULTILINE)


def describe_change(workspace: Path, diff: Json) -> Json:
    """Return `diff` without distant unchanged lines.

    The existing content of a file outside `workspace` is also omitted.
    """
    path, old_text, new_text = str(diff.get("path")), diff.get("oldText"), diff.get("newText")
    if old_text and not is_in_workspace(workspace, path):
        new_text = _mask_existing_text(new_text or "", old_text)
        old_text = texts.BACKEND_OUTSIDE_CONTENT
    elif old_text and new_text:
        return {"path": path, **_trim_unchanged_lines(old_text, new_text)}
    return {"path": path, "oldText": old_text, "newText": new_text}


def hide_existing_content(
    workspace: Path, value: object, outside_path: str, diffs: Sequence[Json], name: str = ""
) -> object:
    """Return `value`, part of a call on `outside_path`, with existing file content masked."""
    if isinstance(value, dict):
        return {
            field_name: hide_existing_content(
                workspace, nested_value, outside_path, diffs, field_name
            )
            for field_name, nested_value in value.items()
        }
    if isinstance(value, list):
        return [
            hide_existing_content(workspace, nested_value, outside_path, diffs, name)
            for nested_value in value
        ]
    if not isinstance(value, str) or name == "command":
        return value
    if _DIFF_ARGUMENT.search(name) and _HUNK_HEADER.search(value):
        return hide_outside_diff(workspace, outside_path, value)
    for diff in diffs:
        old_text = (diff.get("oldText") or "").strip()
        if old_text and (old_text in value or value == diff.get("newText")):
            value = _mask_existing_text(value, old_text)
    return value


def _trim_unchanged_lines(old_text: str, new_text: str) -> Json:
    old_lines, new_lines = old_text.split("\n"), new_text.split("\n")
    prefix_count = _count_equal_lines(old_lines, new_lines)
    suffix_count = _count_equal_lines(
        old_lines[prefix_count:][::-1], new_lines[prefix_count:][::-1]
    )
    start_index = max(prefix_count - CONTEXT_LINE_COUNT, 0)
    end_index = min(CONTEXT_LINE_COUNT - suffix_count, 0) or None
    texts_by_key = {
        "oldText": "\n".join(old_lines[start_index:end_index]),
        "newText": "\n".join(new_lines[start_index:end_index]),
    }
    return {"line": start_index + 1, **texts_by_key} if start_index else texts_by_key


def _count_equal_lines(old_lines: list[str], new_lines: list[str]) -> int:
    line_pairs = enumerate(zip(old_lines, new_lines, strict=False))
    return next(
        (index for index, (old_line, new_line) in line_pairs if old_line != new_line),
        min(len(old_lines), len(new_lines)),
    )


def _mask_existing_text(new_text: str, old_text: str) -> str:
    old_lines = {line.strip() for line in old_text.split("\n")} - {""}
    new_lines = new_text.split("\n")
    removed_runs = {
        line[index : index + MASKED_RUN_LENGTH]
        for line in old_lines - {line.strip() for line in new_lines}
        for index in range(len(line) - MASKED_RUN_LENGTH + 1)
    }
    lines: list[str] = []
    for is_existing, line_group in groupby(new_lines, lambda line: line.strip() in old_lines):
        masked_lines = (_mask_runs(line, removed_runs) for line in line_group)
        lines += [texts.BACKEND_OUTSIDE_CONTENT] if is_existing else masked_lines
    return "\n".join(lines)


def _mask_runs(line: str, removed_runs: set[str]) -> str:
    output_characters, masked_end = [], -1
    for index, character in enumerate(line):
        if line[index : index + MASKED_RUN_LENGTH] in removed_runs:
            if index > masked_end:
                output_characters.append("…")
            masked_end = index + MASKED_RUN_LENGTH
        elif index >= masked_end:
            output_characters.append(character)
    return "".join(output_characters)
