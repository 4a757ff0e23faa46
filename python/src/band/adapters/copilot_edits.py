"""Copilot's `preToolUse` hook for its file-editing tools. As a module, it is the hook's command.

Copilot matches an edit against the file before it requests permission, and reports a mismatch to
the model. Repeated edits could thus read any file, one character at a time. Copilot also writes to
its session files, from which a session is resumed, without requesting permission.
"""

import json
import re
import sys
from pathlib import Path

from band.engines.backend.outside_content import is_in_workspace
from band.generated import texts
from band.generated.coding_agents import LAUNCHES

_PATCH_HEADER = re.compile(
    r"\*\*\*\s*(Update File|Add File|Delete File|Move to):(.*)", re.IGNORECASE
)


def check_edit(workspace: Path, tool_name: str, arguments: object) -> str | None:
    """Return the reason to deny the call, or None to defer to Copilot's permission request."""
    if tool_name not in LAUNCHES["copilot"].settings["editTools"]:
        return None
    try:
        is_denied = any(
            is_matched or "session-state" in f"{path} {(workspace / path).resolve()}".lower()
            for path, is_matched in _list_paths(tool_name, arguments)
            if not is_in_workspace(workspace, path)
        )
    except ValueError:  # Deny malformed JSON and invalid paths, which Copilot might still accept.
        is_denied = True
    return texts.COPILOT_EDIT_OUTSIDE if is_denied else None


def _list_paths(tool_name: str, arguments: object) -> list[tuple[str, bool]]:
    """Return each path in `arguments`, and whether Copilot matches text against that file."""
    if isinstance(arguments, str) and arguments.lstrip().startswith(("{", '"')):
        arguments = json.loads(arguments)
    parsed_arguments = arguments if isinstance(arguments, dict) else {"input": arguments}
    if tool_name != "apply_patch":
        return [(str(parsed_arguments.get("path", "/")), tool_name != "create")]
    headers = _PATCH_HEADER.findall("\n".join(map(str, parsed_arguments.values())))
    return [(path.strip(), action.lower() == "update file") for action, path in headers]


if __name__ == "__main__":  # Copilot denies the tool call if this script raises an exception.
    call = json.load(sys.stdin)
    if reason := check_edit(Path(sys.argv[1]), call["toolName"], call["toolArgs"]):
        json.dump({"permissionDecision": "deny", "permissionDecisionReason": reason}, sys.stdout)
