"""The `band-trigger` command: create a room with a peer and mention it, non-interactively."""

import argparse
import asyncio
import os
from collections.abc import Sequence

from band.cli import options
from band.cli.deployment import Deployment, find_deployment, resolve_deployment
from band.cli.process import print_stderr, run_command
from band.config.env_file import check_key_source, describe_variable
from band.errors import BandError, ConfigValueError

DEFAULT_TIMEOUT_SECONDS = 120
API_ROOTS = {"agent": "/agent", "user": "/me"}
SETTINGS_BY_FLAG = {
    "--api-key": ("BAND_API_KEY", "sender's API key; visible to other users in process lists"),
    "--target-handle": ("BAND_TARGET_HANDLE", "the peer to mention, such as @ana/reviewer"),
    "--message": ("BAND_MESSAGE", "what to say"),
    "--auth-mode": ("BAND_AUTH_MODE", "API key type: agent (the default) or user"),
    "--timeout": ("BAND_TRIGGER_TIMEOUT", f"total seconds (default: {DEFAULT_TIMEOUT_SECONDS})"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Print the new room's id, and return the exit code."""
    parser = argparse.ArgumentParser(
        prog="band-trigger",
        description="Create a room with a peer, mention it, and print the room's id.",
        epilog="Without an API key, authenticates as the user of this directory's `band dev`.",
    )
    for flag, (variable_name, description) in SETTINGS_BY_FLAG.items():
        parser.add_argument(flag, help=f"{description} (env: {variable_name})")
    parser.add_argument("--rest-url", help="REST API URL (env: BAND_REST_URL)")
    parser.add_argument("--verbose", action="store_true", help="report each step")
    arguments = parser.parse_args(argv)
    return run_command(lambda: _run_trigger(arguments), "Error")


def _run_trigger(arguments: argparse.Namespace) -> int:
    def get_setting(flag: str, default: str | None = None) -> str:
        variable_name, _ = SETTINGS_BY_FLAG[flag]
        value = getattr(arguments, flag[2:].replace("-", "_")) or os.environ.get(variable_name, "")
        if not value.strip() and default is None:
            raise ConfigValueError(f"Pass {flag}, or set {variable_name}.")
        return value.strip() or default or ""

    handle, message = get_setting("--target-handle"), get_setting("--message")
    auth_mode = get_setting("--auth-mode", "").lower()
    if auth_mode and auth_mode not in API_ROOTS:
        raise ConfigValueError("--auth-mode must be agent or user.")
    try:
        timeout = options.seconds(get_setting("--timeout", str(DEFAULT_TIMEOUT_SECONDS)))
    except ValueError:
        raise ConfigValueError("--timeout must be a number of seconds greater than 0.") from None

    if auth_mode == "agent" or get_setting("--api-key", ""):
        api_key = get_setting("--api-key")
        key_source = "--api-key" if arguments.api_key else describe_variable("BAND_API_KEY")
        check_key_source(api_key, key_source, arguments.rest_url)
        deployment = resolve_deployment(
            api_key, "The API key", arguments.rest_url, options.DATA_DIR
        )
        api_root = API_ROOTS[auth_mode or "agent"]
    else:
        try:
            deployment = find_deployment(arguments.rest_url, options.DATA_DIR)
        except ConfigValueError as error:
            raise ConfigValueError(f"Pass --api-key, or set BAND_API_KEY. {error}") from None
        api_root = API_ROOTS["user"]
    print(
        asyncio.run(
            _send_trigger(deployment, api_root, handle, message, timeout, arguments.verbose)
        )
    )
    return 0


async def _send_trigger(
    deployment: Deployment, api_root: str, handle: str, text: str, timeout: float, is_verbose: bool
) -> str:
    from band.generated.platform import Peer
    from band.platform.rest import AsyncRestClient
    from band.protocol.mentions import find_participant, get_mention_label, list_handles
    from band.protocol.truncation import truncate_middle

    log_progress = print_stderr if is_verbose else lambda text: None
    room_id = None
    try:
        rest_client = AsyncRestClient(
            deployment.api_key, deployment.rest_url, retry_timeout=timeout
        )
        async with rest_client, asyncio.timeout(timeout):
            peers = [
                Peer.model_validate(row) for row in await rest_client.list_all(f"{api_root}/peers")
            ]
            rest_client.retry_proxy_errors = True
            if (peer := find_participant(handle, peers)) is None:
                available_handles = truncate_middle(list_handles(peers), 1000)
                raise BandError(f"No peer matches {handle}. Available peers: {available_handles}")
            log_progress(f"Found @{get_mention_label(peer)}.")
            room_id = str((await rest_client.post(f"{api_root}/chats", {"chat": {}}))["id"])
            log_progress(f"Made room {room_id}.")
            participant = {"participant_id": peer.id, "role": "member"}
            await rest_client.post(
                f"{api_root}/chats/{room_id}/participants", {"participant": participant}
            )
            message = {"content": text, "mentions": [{"id": peer.id}]}
            await rest_client.post(f"{api_root}/chats/{room_id}/messages", {"message": message})
            log_progress("Sent the message.")
            return room_id
    except (BandError, TimeoutError) as error:
        reason = str(error) or f"Timed out after {timeout:g} s."
        room_detail = f" Room {room_id} was created and has not been deleted." if room_id else ""
        raise BandError(reason + room_detail) from error
