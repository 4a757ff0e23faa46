"""Omits the existing content of files outside the workspace from requests and events.

`Stream` applies `hide_outside_output` to every result. An adapter passes any file content that its
agent adds to a call or a request through `hide_outside_text` or `hide_outside_diff`.
"""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from band.generated import texts
from band.tools.calls import ToolResult

# PATH_MAX on Linux. Resolving a path takes time that is quadratic in its length.
_MAX_PATH_LENGTH = 4096
_PATH_ARGUMENT = re.compile(r"(?:paths?|file|file_?name|dir|directory)(?: \d+)?$", re.IGNORECASE)
# Path prefixes that coding agents expand: home directory, variable, mention and URL.
_EXPANDED_PREFIX = re.compile(r"[~$@]|[A-Za-z][A-Za-z0-9+.-]+://")
_HUNK_HEADER = re.compile(r"@@ -[0-9,]+ \+[0-9,]+ @@")


def is_in_workspace(workspace: Path, path: str) -> bool:
    """Whether `path`, absolute or relative to `workspace`, resolves to a location inside it."""
    if len(path) > _MAX_PATH_LENGTH or _EXPANDED_PREFIX.match(path.strip()):
        return False
    workspace_root, joined_path = os.path.realpath(workspace), os.path.join(workspace, path.strip())
    # Check both paths: an agent may normalize `link/..` before the OS resolves `link`.
    candidate_paths = (joined_path, os.path.normpath(joined_path))
    try:
        return all(
            Path(os.path.realpath(candidate_path)).is_relative_to(workspace_root)
            for candidate_path in candidate_paths
        )
    except ValueError:  # The path has a null character or a lone surrogate.
        return False


def hide_outside_text(workspace: Path, path: str, text: str) -> str:
    """Return `text`, read from `path`, or a placeholder if `path` is outside `workspace`."""
    return text if is_in_workspace(workspace, path) else texts.BACKEND_OUTSIDE_CONTENT


def hide_outside_diff(workspace: Path, path: str, diff: str) -> str:
    """Return the unified `diff`, with existing lines hidden if `path` is outside `workspace`."""
    if is_in_workspace(workspace, path):
        return diff
    lines = [texts.BACKEND_OUTSIDE_CONTENT]
    removed_lines = {line[1:].strip() for line in diff.split("\n") if line.startswith("-")}
    for line in diff.split("\n"):
        if hunk_header := _HUNK_HEADER.match(line):
            lines.append(hunk_header[0])
        # A line whose only change is its whitespace or position is still existing content.
        elif line.startswith("+") and line[1:].strip() not in removed_lines:
            lines.append(line)
        elif line.startswith(("+", "-")) and len(lines) > 1:  # Skip file headers.
            lines.append(f"{line[0]}…")
    return "\n".join(lines)


def list_path_arguments(arguments: Mapping[str, object]) -> list[str]:
    path_values: list[object] = []
    for name, value in arguments.items():
        if _PATH_ARGUMENT.search(name):
            path_values += value if isinstance(value, list) else [value]
    return [value for value in path_values if isinstance(value, str)]


def list_outside_links(workspace: Path, arguments: Mapping[str, object]) -> list[str]:
    """List `path -> target` for each path argument that leaves `workspace` through a symlink."""
    outside_links = []
    for path in dict.fromkeys(list_path_arguments(arguments)):
        joined_path = os.path.join(workspace, path)
        if len(path) <= _MAX_PATH_LENGTH and Path(os.path.normpath(joined_path)).is_relative_to(
            workspace
        ):
            with suppress(ValueError):  # The path has a null character or a lone surrogate.
                if not is_in_workspace(workspace, joined_path):
                    outside_links.append(f"{path} -> {os.path.realpath(joined_path)}")
    return outside_links


def hide_outside_output(workspace: Path, result: ToolResult, paths: Iterable[str]) -> ToolResult:
    """Return `result`, with its output hidden if any of its paths is outside `workspace`."""
    candidate_paths = [*paths, *list_path_arguments(result.call.argument_map)]
    if all(is_in_workspace(workspace, path) for path in candidate_paths):
        return result
    return ToolResult.from_value(
        result.call, texts.BACKEND_OUTSIDE_CONTENT, is_error=result.is_error
    )
