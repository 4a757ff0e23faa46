"""Child processes that inherit no Band key and are terminated when the agent exits."""

import asyncio
import os
import re
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib import resources
from secrets import token_hex

from band.errors import require_extra
from band.protocol.held_secrets import hold_provider_key

with require_extra("coding"):
    import psutil  # noqa: F401  (`watchdog.py` needs it)

Environment = dict[str, str]

_BAND_VARIABLE = re.compile(r"(BAND|THENVOI)_", re.IGNORECASE)
_BAND_KEY = re.compile(r"\b(band_(local_)?|thnv_)[au]_[\w-]{12}")
_CREDENTIAL_VARIABLE = re.compile(r"(API_KEY|TOKEN|SECRET)$")


def build_child_environment(
    extra_variables: Mapping[str, str] | None = None, *, api_key: str | None = None
) -> Environment:
    """Return `os.environ` minus Band variables and Band key values, plus `extra_variables`."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not (_BAND_VARIABLE.match(name) or _BAND_KEY.search(value))
        and not (api_key and api_key in value)
    }
    environment.update(extra_variables or {})
    for name, value in environment.items():
        if _CREDENTIAL_VARIABLE.search(name):
            hold_provider_key(value)  # The child process may print this secret.
    return environment


def to_environment_overrides(environment: Environment) -> Environment:
    """Return overrides for an SDK that merges `env` into `os.environ`. Removed names are empty."""
    changed_variables = {
        name: value for name, value in environment.items() if os.environ.get(name) != value
    }
    return dict.fromkeys(os.environ.keys() - environment.keys(), "") | changed_variables


@asynccontextmanager
async def process_tree(environment: Environment) -> AsyncIterator[Environment]:
    """Yield `environment` plus a marker variable. Marked processes are terminated on exit.

    Their descendants are terminated too, even if this process is killed.
    """
    marker_variable = f"BAND_PROCESS_TREE_{token_hex(16).upper()}"
    with resources.path("band.engines", "watchdog.py") as script_path:
        watchdog_process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", script_path, marker_variable),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.DEVNULL,
            env=build_child_environment(),
            start_new_session=True,  # Isolate the watchdog from process group signals.
        )
        try:
            yield {**environment, marker_variable: "1"}
        finally:
            await watchdog_process.communicate(b".")
