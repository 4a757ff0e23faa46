"""The `band-acp` command."""

import argparse
import asyncio
import logging
import os
import stat
import sys
from collections.abc import Sequence

from band.config.env_file import check_key_source, describe_variable, load_env_file
from band.errors import BandError, ConfigValueError
from band.logging_config import configure_logging

logger = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    """Serve an editor on standard input and output, and return the exit code."""
    try:
        warning = load_env_file()
        arguments = _build_parser().parse_args(argv)
        configure_logging(arguments.log_level)
        if warning:
            logger.warning("%s", warning)
        if arguments.api_key:
            logger.warning(
                "--api-key is visible to other users in process lists. Set BAND_API_KEY."
            )
        key_source = "--api-key" if arguments.api_key else describe_variable("BAND_API_KEY")
        arguments.api_key = arguments.api_key or os.getenv("BAND_API_KEY")
        if not arguments.agent_id:
            raise ConfigValueError("Set BAND_AGENT_ID, or pass --agent-id.")
        if not arguments.api_key:
            raise ConfigValueError("BAND_API_KEY is not set. Set it to the agent's API key.")
        check_key_source(arguments.api_key, key_source, arguments.rest_url, arguments.ws_url)
        if not all(map(_is_stream, (sys.stdin.fileno(), sys.stdout.fileno()))):
            raise ConfigValueError(
                "Standard input and output must be pipes. Run `band-acp` as an editor subprocess."
            )
        # Imported lazily, so that --help is fast and a missing extra is reported in one line.
        from band.integrations.acp.process import serve

        asyncio.run(serve(arguments))
    except (BandError, OSError) as error:
        print(f"band-acp: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _is_stream(descriptor: int) -> bool:
    """Return whether an event loop can poll `descriptor` (not a file or the null device)."""
    file_mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(file_mode) or stat.S_ISSOCK(file_mode) or os.isatty(descriptor)


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="band-acp", description="Connect an editor to Band agents over ACP."
    )
    add_argument = parser.add_argument
    add_argument(
        "--agent-id", default=os.getenv("BAND_AGENT_ID"), help="agent id (env: BAND_AGENT_ID)"
    )
    add_argument("--api-key", help="agent API key (prefer the BAND_API_KEY variable)")
    add_argument("--rest-url", help="REST API URL (env: BAND_REST_URL)")
    add_argument("--ws-url", help="WebSocket URL (env: BAND_WS_URL)")
    add_argument("--peer", metavar="NAME", help="default recipient of prompts with no mention")
    add_argument(
        "--timeout",
        type=float,
        default=300.0,
        metavar="SECONDS",
        help="timeout for the peers' responses (default: %(default)g)",
    )
    add_argument(
        "--quiet-period",
        type=float,
        default=0.0,
        metavar="SECONDS",
        help="idle timeout for further messages after a response (default: %(default)g)",
    )
    add_argument(
        "--log-level",
        type=str.upper,
        choices=["DEBUG", "INFO", "WARNING", "ERROR"],
        default=os.getenv("BAND_LOG_LEVEL") or "INFO",
        help="level of the stderr log (env: BAND_LOG_LEVEL)",
    )
    return parser
