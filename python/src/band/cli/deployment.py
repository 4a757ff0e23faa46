"""Resolve the platform URLs and the user API key for a command."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from band.cli.options import USER_KEY_VARIABLE
from band.config import resolve_urls
from band.config.connection import clean_api_key
from band.config.env_file import check_key_source, describe_variable
from band.config.urls import is_hosted, is_unset
from band.errors import ConfigValueError
from band.generated.limits import LOCAL_KEY_PREFIX

ADDRESS_FILE = "rest_url"
KEY_FILE = "user_api_key"


@dataclass(frozen=True)
class Deployment:
    rest_url: str
    ws_url: str
    api_key: str = field(repr=False)


@contextmanager
def publish_address(data_dir: Path, rest_url: str) -> Iterator[None]:
    """Write `rest_url` to `data_dir` while the context is open, for other commands to read."""
    path = data_dir / ADDRESS_FILE
    path.touch(mode=0o600)
    path.write_text(f"{rest_url}\n")
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def read_local_address(data_dir: Path) -> str | None:
    path = data_dir / ADDRESS_FILE
    if not path.is_file():
        return None
    local_url = path.read_text().strip()
    # Require loopback: a cloned repository can contain `path`, and API keys are sent to its URL.
    if not re.fullmatch(r"http://127\.0\.0\.1:\d+", local_url):
        raise ConfigValueError(
            f"{path} must contain a 127.0.0.1 URL written by `band dev`. Delete the file."
        )
    return local_url


def find_deployment(rest_url: str | None, data_dir: Path) -> Deployment:
    """Return the deployment for `BAND_USER_API_KEY` if set, else the `band dev` in `data_dir`."""
    if not is_unset(api_key := os.environ.get(USER_KEY_VARIABLE, "")):
        check_key_source(api_key, describe_variable(USER_KEY_VARIABLE), rest_url)
        return resolve_deployment(api_key, USER_KEY_VARIABLE, rest_url, data_dir)
    return load_local_deployment(rest_url, data_dir)


def resolve_deployment(
    api_key: str | None, name: str, rest_url: str | None, data_dir: Path
) -> Deployment:
    """Resolve the URLs for `key` (`name` in errors). Reject a local key for the hosted service."""
    api_key = clean_api_key(api_key, name, agent_id="")
    urls = resolve_urls(rest_url)
    if api_key.startswith(LOCAL_KEY_PREFIX) and any(map(is_hosted, urls)):
        local_url = read_local_address(data_dir)
        if local_url is None or _has_explicit_url(rest_url):
            raise ConfigValueError(
                f"{name} is from a local platform, so it is not sent to the hosted service. "
                "Set BAND_REST_URL to the URL that `band dev` printed."
            )
        urls = resolve_urls(local_url)
    return Deployment(*urls, api_key)


def load_local_deployment(rest_url: str | None, data_dir: Path) -> Deployment:
    local_url = read_local_address(data_dir)
    if _has_explicit_url(rest_url):
        requested_url = resolve_urls(rest_url)[0]
        if requested_url.replace("//localhost:", "//127.0.0.1:") != local_url:
            raise ConfigValueError(
                f"No user API key is set for {requested_url}. Set {USER_KEY_VARIABLE}, or leave "
                "--rest-url, BAND_REST_URL and BAND_WS_URL unset to use the local `band dev`."
            )
    if local_url is None:
        raise ConfigValueError(
            "No platform is running in this directory. Start `band dev` in another terminal, "
            f"or set {USER_KEY_VARIABLE} to your user key on another platform."
        )
    return Deployment(*resolve_urls(local_url), (data_dir / KEY_FILE).read_text().strip())


def _has_explicit_url(rest_url: str | None) -> bool:
    urls = (rest_url, os.environ.get("BAND_REST_URL"), os.environ.get("BAND_WS_URL"))
    return not all(map(is_unset, urls))
