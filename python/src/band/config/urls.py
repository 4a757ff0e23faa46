"""Validates the platform's REST and WebSocket URLs, and derives either one from the other."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import SplitResult, unquote, urlsplit

from band.errors import ConfigValueError
from band.generated.limits import HOSTED_REST_URL

_API_PATH = "/api/v1"
_SOCKET_PATH = f"{_API_PATH}/socket/websocket"
_SOCKET_SCHEMES = {"http": "ws", "https": "wss"}
_REST_SCHEMES = {ws_scheme: rest_scheme for rest_scheme, ws_scheme in _SOCKET_SCHEMES.items()}
_SWAPPED_HINT = " Are the REST and socket URLs swapped?"


@dataclass(frozen=True)
class PlatformSettings:
    """The resolved URLs. The fields are named after the environment variables that set them."""

    BAND_REST_URL: str = ""
    BAND_WS_URL: str = ""

    def __post_init__(self) -> None:
        rest_url, ws_url = resolve_urls(self.BAND_REST_URL, self.BAND_WS_URL)
        object.__setattr__(self, "BAND_REST_URL", rest_url)
        object.__setattr__(self, "BAND_WS_URL", ws_url)


def resolve_urls(rest_url: str | None = None, ws_url: str | None = None) -> tuple[str, str]:
    """Resolve the REST and socket URLs. Precedence: arguments, environment, hosted defaults.

    Both URLs use the same source, so that an agent never connects to two platforms by accident.
    """
    rest_name, ws_name = "rest_url", "ws_url"
    if is_unset(rest_url) and is_unset(ws_url):
        rest_name, ws_name = "BAND_REST_URL", "BAND_WS_URL"
        rest_url, ws_url = os.environ.get(rest_name), os.environ.get(ws_name)

    clean_rest = None if is_unset(rest_url) else clean_rest_url(str(rest_url), rest_name)
    clean_ws = None if is_unset(ws_url) else clean_ws_url(str(ws_url), ws_name)
    if clean_ws is not None:
        return clean_rest or _derive_rest_url(clean_ws), clean_ws
    clean_rest = clean_rest or HOSTED_REST_URL
    return clean_rest, _derive_ws_url(clean_rest)


def is_unset(value: object) -> bool:
    """Whether the setting `value` is absent or contains only whitespace."""
    return value is None or not str(value).strip()


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def is_hosted(url: str) -> bool:
    """Whether the host of `url` is that of the hosted service."""
    host = unquote(urlsplit(url).hostname or "")
    if not host.isascii():  # IDNA maps characters such as a full-width dot to ASCII.
        with suppress(UnicodeError):
            host = host.encode("idna").decode()
    return host.lower().rstrip(".") == urlsplit(HOSTED_REST_URL).hostname


def clean_rest_url(url: str, name: str) -> str:
    """Validate a REST `url` and return it as a base for API paths. Errors refer to it as `name`."""
    url_parts = _parse_url(url, name)
    if url_parts.scheme not in _SOCKET_SCHEMES:
        error_hint = _SWAPPED_HINT if url_parts.scheme in _REST_SCHEMES else ""
        raise ConfigValueError(f"{name} must start with http:// or https://.{error_hint}")
    _check_address(url_parts, name)
    return url_parts._replace(path=url_parts.path.rstrip("/").removesuffix(_API_PATH)).geturl()


def clean_ws_url(url: str, name: str) -> str:
    """Validate a socket `url` and return it with its full path. Errors refer to it as `name`."""
    url_parts = _parse_url(url, name)
    if url_parts.scheme not in _REST_SCHEMES:
        error_hint = _SWAPPED_HINT if url_parts.scheme in _SOCKET_SCHEMES else ""
        raise ConfigValueError(f"{name} must start with ws:// or wss://.{error_hint}")
    _check_address(url_parts, name)
    path = url_parts.path.rstrip("/")
    if not path or path.endswith(_API_PATH):
        path = path.removesuffix(_API_PATH) + _SOCKET_PATH
    return url_parts._replace(path=path.removesuffix("/websocket") + "/websocket").geturl()


def _parse_url(url: str, name: str) -> SplitResult:
    # Errors omit `url`: it may contain a password, or be an API key in the wrong field.
    try:
        url_parts = urlsplit(url.strip())
        _ = url_parts.port
    except ValueError:
        raise ConfigValueError(f"{name} has an invalid host or port.") from None
    if re.search(r"\s", url.strip()):
        raise ConfigValueError(f"{name} must not contain a space or a line break.")
    return url_parts


def _check_address(url_parts: SplitResult, name: str) -> None:
    if not url_parts.hostname:
        raise ConfigValueError(f"{name} has no host. Example: {url_parts.scheme}://127.0.0.1:4000.")
    if "@" in url_parts.netloc or url_parts.query or url_parts.fragment:
        raise ConfigValueError(
            f"{name} must not contain a username, a password, a query or a fragment. "
            "Pass the key as api_key."
        )


def _derive_ws_url(rest_url: str) -> str:
    url_parts = urlsplit(rest_url)
    return url_parts._replace(scheme=_SOCKET_SCHEMES[url_parts.scheme]).geturl() + _SOCKET_PATH


def _derive_rest_url(ws_url: str) -> str:
    url_parts = urlsplit(ws_url)
    base_path, _, _ = url_parts.path.rpartition(_SOCKET_PATH)
    return url_parts._replace(scheme=_REST_SCHEMES[url_parts.scheme], path=base_path).geturl()
