"""Validates an agent's credentials and URLs before any request is sent."""

import re
from dataclasses import dataclass, field

from band.config.urls import is_hosted, is_unset, resolve_urls
from band.errors import ConfigValueError
from band.generated.limits import LOCAL_KEY_PREFIX

_KEY_PREFIXES = ("band_a_", "band_u_", "thnv_a_", LOCAL_KEY_PREFIX)
_UUID_PATTERN = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_VISIBLE_ASCII = re.compile(r"[!-~]+")
_PLACEHOLDER_PATTERN = re.compile(
    r"""
      (band_[a-z]+_)? (<.*> | your[-_ ].* | x{3,}(-x+)*)
    | \$\{.*\} | \$[a-z_]+ | \{\{.*\}\}
    | .*(\.\.\.|…)
    | (change|replace)[-_ ]?me | todo
    """,
    re.IGNORECASE | re.VERBOSE,
)

# `load_agent_config` returns only the id and the key, so their URLs are cached here.
_urls_from_files: dict[tuple[str, str], tuple[str | None, str | None]] = {}


@dataclass(frozen=True)
class PlatformConnection:
    """An agent's credentials and its platform's URLs."""

    agent_id: str
    api_key: str = field(repr=False)
    rest_url: str
    ws_url: str


def resolve_connection(
    agent_id: str, api_key: str, rest_url: str | None = None, ws_url: str | None = None
) -> PlatformConnection:
    """Validate the credentials and resolve the platform's URLs.

    The order of precedence is: the arguments, the file that these credentials were loaded from,
    the environment, the hosted service.
    """
    agent_id = clean_agent_id(agent_id)
    api_key = clean_api_key(api_key, agent_id=agent_id)
    if is_unset(rest_url) and is_unset(ws_url):
        rest_url, ws_url = _urls_from_files.get((agent_id, api_key), (None, None))
    rest_url, ws_url = resolve_urls(rest_url, ws_url)
    check_local_key(api_key, rest_url, ws_url)
    return PlatformConnection(agent_id, api_key, rest_url, ws_url)


def check_local_key(api_key: str, *urls: str) -> None:
    """Reject a local platform's `api_key` if any of `urls` is the hosted service's."""
    if api_key.strip().startswith(LOCAL_KEY_PREFIX) and any(map(is_hosted, urls)):
        raise ConfigValueError(
            "api_key is from a local platform, so it is not sent to the hosted service. "
            "Set rest_url or BAND_REST_URL to the address that `band dev` printed."
        )


def cache_urls(agent_id: str, api_key: str, rest_url: str | None, ws_url: str | None) -> None:
    """Cache the URLs that `resolve_connection` uses by default for these credentials."""
    _urls_from_files[agent_id, api_key] = (rest_url, ws_url)


def clean_agent_id(agent_id: object, name: str = "agent_id") -> str:
    """Validate and trim `agent_id`. Errors refer to it as `name` and omit its value."""
    text = _clean_credential(agent_id, name)
    if text.startswith(_KEY_PREFIXES):
        raise ConfigValueError(f"{name} contains an API key. Are agent_id and api_key swapped?")
    return text


def clean_api_key(api_key: object, name: str = "api_key", *, agent_id: str) -> str:
    """Validate and trim `api_key`. Errors refer to it as `name` and omit its value."""
    text = _clean_credential(api_key, name)
    if _UUID_PATTERN.fullmatch(text) and (
        text == agent_id or not _UUID_PATTERN.fullmatch(agent_id)
    ):
        raise ConfigValueError(f"{name} contains an agent id. Are agent_id and api_key swapped?")
    return text


def _clean_credential(value: object, name: str) -> str:
    if is_unset(value):
        raise ConfigValueError(f"{name} is empty. Use the value issued at agent registration.")
    text = value.strip() if isinstance(value, str) else str(value)
    # An id may be a `uuid.UUID`. Any other non-string value is rejected.
    if not isinstance(value, str) and not _UUID_PATTERN.fullmatch(text):
        raise ConfigValueError(f"{name} must be a string, not {type(value).__name__}.")
    if _PLACEHOLDER_PATTERN.fullmatch(text):
        raise ConfigValueError(
            f"{name} is a placeholder. Replace it with the value issued at agent registration."
        )
    if not _VISIBLE_ASCII.fullmatch(text):
        raise ConfigValueError(
            f"{name} contains a space, a line break or a non-ASCII character (such as a curly "
            "quote), so it cannot be sent in a request. Remove that character."
        )
    return text
