"""Creates a `COPILOT_HOME` that inherits only the owner's login, model and provider settings.

Copilot has no option to disable the owner's hooks or, over ACP, their saved approvals and plugins.
"""

import json
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from band.adapters import copilot_edits
from band.engines.jsonrpc import Json
from band.errors import TurnError
from band.generated import texts
from band.generated.coding_agents import LAUNCHES

_LAUNCH_SETTINGS = LAUNCHES["copilot"].settings
# Copilot's files are JSON with comments and trailing commas. Group 1 is a string, which is kept.
_STRING_OR_COMMENT_PATTERN = re.compile(
    r'("(?:[^"\\]|\\.)*+")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL
)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*[\]}])')
_HOOK_TIMEOUT_SECONDS = 3600  # Copilot allows a tool call if its hook times out.


def get_owner_home(environment: Mapping[str, str]) -> Path:
    default_home = Path(environment.get("HOME") or Path.home(), ".copilot")
    return Path(environment.get("COPILOT_HOME") or default_home)


def create_home(home: Path, owner_home: Path, *, provider: str) -> None:
    (home / "hooks").mkdir(parents=True)
    copilot_settings = (
        _read_inherited_settings(owner_home / "settings.json", provider)
        | _LAUNCH_SETTINGS["overrides"]
    )
    (home / "settings.json").write_text(json.dumps(copilot_settings))
    config = _read_inherited_settings(owner_home / "config.json", provider)
    (home / "config.json").write_text(json.dumps(config))
    # Sessions must persist after `home` is removed. Access to other sessions requires approval.
    (owner_home / "session-state").mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in ("session-state", "providers.json"):
        if (owner_home / name).exists():
            (home / name).symlink_to(owner_home / name)


def add_edit_hook(home: Path, workspace: Path) -> None:
    command = [sys.executable, "-m", copilot_edits.__name__, str(workspace)]
    hook_definition = {
        "type": "command",
        "matcher": "|".join(_LAUNCH_SETTINGS["editTools"]),
        "bash": shlex.join(command),
        "powershell": "& "
        + " ".join("'" + argument.replace("'", "''") + "'" for argument in command),
        # With the workspace as `cwd`, Python would import modules from the workspace.
        "cwd": str(home),
        "timeoutSec": _HOOK_TIMEOUT_SECONDS,
    }
    (home / "hooks/band.json").write_text(
        json.dumps({"version": 1, "hooks": {"preToolUse": [hook_definition]}})
    )


def _read_inherited_settings(path: Path, provider: str) -> Json:
    try:
        text = _TRAILING_COMMA.sub(
            r"\1", _STRING_OR_COMMENT_PATTERN.sub(r"\1", path.read_text("utf-8-sig"))
        )
        owner_settings = json.loads(text.strip() or "{}")
        return {
            setting_name: value
            for setting_name, value in owner_settings.items()
            if setting_name in _LAUNCH_SETTINGS["inheritedKeys"]
        }
    except FileNotFoundError:
        return {}
    except (ValueError, AttributeError) as error:
        message = texts.copilot_invalid_settings(file=path.name)
        raise TurnError(message, provider=provider, code="backend_start") from error
