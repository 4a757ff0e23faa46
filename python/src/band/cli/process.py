"""Shared command setup: `.env` loading, one-line errors, signals and sanitized output."""

import re
import signal
import sys
from collections.abc import Callable
from io import TextIOWrapper
from pathlib import Path

from band.config.env_file import load_env_file
from band.errors import BandError

EXIT_FAILURE, EXIT_TIMEOUT, EXIT_INTERRUPTED = 1, 3, 130

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def run_command(
    command: Callable[[], int], error_prefix: str, team_path: Path | None = None
) -> int:
    """Run a command with `.env` loaded, and return its exit code."""

    def load_and_run() -> int:
        if warning := load_env_file(team_path):
            print_stderr(warning)
        return command()

    return run_with_error_handling(load_and_run, error_prefix)


def run_with_error_handling(command: Callable[[], int], error_prefix: str) -> int:
    """Return the exit code of `command`. Print a `BandError` or `OSError` with no traceback."""
    if isinstance(sys.stdout, TextIOWrapper):
        # Some encodings, such as a Windows pipe's, cannot represent every character.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return command()
    except (BandError, OSError) as error:
        print_stderr(f"{error_prefix}: {error}")
        return EXIT_FAILURE
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED


def on_stop_signal(callback: Callable[[], object]) -> None:
    """Call `callback` on the running loop on SIGINT, SIGTERM or SIGHUP."""
    import asyncio

    loop = asyncio.get_running_loop()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        signal_number = getattr(signal, name, None)
        is_under_nohup = (
            name == "SIGHUP" and signal_number and signal.getsignal(signal_number) == signal.SIG_IGN
        )
        if signal_number and not is_under_nohup:
            signal.signal(
                signal_number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(callback)
            )


def print_stdout(text: str) -> None:
    """Print the possibly untrusted `text` to stdout, with control characters removed."""
    print(_CONTROL_CHARACTERS.sub("", text), flush=True)


def print_stderr(text: str) -> None:
    """Print the diagnostic `text` to stderr, with control characters removed."""
    print(_CONTROL_CHARACTERS.sub("", text), file=sys.stderr, flush=True)
