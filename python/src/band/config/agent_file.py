"""Loads one agent's credentials and URLs from `agent_config.yaml`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from band.config.connection import cache_urls, clean_agent_id, clean_api_key
from band.config.urls import clean_rest_url, clean_ws_url
from band.config.yaml_file import format_location, get_fields, read_yaml
from band.errors import ConfigFileNotFoundError, ConfigValueError

if TYPE_CHECKING:
    from yaml import Node

DEFAULT_PATH = "agent_config.yaml"

_CREDENTIAL_FIELDS = ("agent_id", "api_key")
_URL_FIELDS = ("rest_url", "ws_url")
_URL_LOOKALIKE = re.compile(r"(band_?)?(rest|ws|base|api|socket|websocket)?[-_ ]?ur[li]", re.I)
_LAYOUT_HINT = "Write `agent_id: ...` and `api_key: ...`, each with a space after the colon"


@dataclass(frozen=True)
class AgentEntry:
    """One agent's entry in the config file. A URL that the file omits is None."""

    agent_id: str
    api_key: str = field(repr=False)
    rest_url: str | None = None
    ws_url: str | None = None


def load_agent_config(
    agent_key: str, *, config_path: str | os.PathLike[str] | None = None
) -> tuple[str, str]:
    """Return an agent's id and key. An agent created with them uses any URLs in the file."""
    entry = load_agent_entry(agent_key, config_path=config_path)
    return entry.agent_id, entry.api_key


def load_agent_entry(
    agent_key: str, *, config_path: str | os.PathLike[str] | None = None
) -> AgentEntry:
    """Return an agent's credentials, with its section's URLs or else the file's top-level ones."""
    root_node = _read_root(Path(config_path or DEFAULT_PATH).expanduser(), agent_key)
    try:
        section_node = _find_section(root_node, agent_key)
        agent_id = clean_agent_id(*_get_credential(section_node, "agent_id", agent_key))
        api_key = clean_api_key(
            *_get_credential(section_node, "api_key", agent_key), agent_id=agent_id
        )
        rest_url, ws_url = _get_urls(section_node) or _get_urls(root_node) or (None, None)
    except ConfigValueError as error:
        agent_names = ", ".join(_list_agent_names(root_node)) or "none"
        raise ConfigValueError(f"{error} Agents found: {agent_names}.") from None
    cache_urls(agent_id, api_key, rest_url, ws_url)
    return AgentEntry(agent_id, api_key, rest_url, ws_url)


def _read_root(path: Path, agent_key: str) -> Node:
    layout_hint = f"{_LAYOUT_HINT}, indented under `{agent_key}:`."
    try:
        root_node = read_yaml(path)
    except ConfigFileNotFoundError as error:
        raise ConfigFileNotFoundError(
            f"{error} Pass config_path, or create it. {layout_hint}"
        ) from None
    if not get_fields(root_node):
        raise ConfigValueError(
            f"{format_location(root_node)}: the file defines no agents. {layout_hint}"
        )
    return root_node


def _find_section(root_node: Node, agent_key: str) -> Node:
    section_node = get_fields(root_node).get(agent_key)
    if section_node and get_fields(section_node):
        return section_node
    if section_node is not None:
        raise ConfigValueError(
            f"{format_location(section_node)}: '{agent_key}' has no fields. "
            f"{_LAYOUT_HINT}, indented under it."
        )
    # If the file has named agents, top-level credentials would match any misspelt `agent_key`.
    if not _list_agent_names(root_node) and any(
        name in get_fields(root_node) for name in _CREDENTIAL_FIELDS
    ):
        return root_node
    raise ConfigValueError(
        f"{root_node.start_mark.name} has no agent named '{agent_key}'. "
        "Add it, or use another name."
    )


def _list_agent_names(root_node: Node) -> list[str]:
    return [
        name
        for name, field_node in get_fields(root_node).items()
        if any(field in get_fields(field_node) for field in _CREDENTIAL_FIELDS)
    ]


def _get_credential(section_node: Node, name: str, agent_key: str) -> tuple[str, str]:
    """Return the value of the field `name`, and its label for error messages."""
    field_node = get_fields(section_node).get(name)
    if field_node is None:
        raise ConfigValueError(
            f"{format_location(section_node)}: '{agent_key}' has no {name}. "
            f"Add `{name}: ...` (case-sensitive)."
        )
    error_label = f"{format_location(field_node)}: {name} of '{agent_key}'"
    return _get_scalar(field_node, error_label), error_label


def _get_urls(section_node: Node) -> tuple[str | None, str | None] | None:
    # Reject a misspelt URL field: ignoring it would send the API key to the hosted service.
    if not any(name in get_fields(section_node) for name in _URL_FIELDS):
        for name, field_node in get_fields(section_node).items():
            if (
                _URL_LOOKALIKE.fullmatch(name)
                and isinstance(field_node.value, str)
                and field_node.value
            ):
                raise ConfigValueError(
                    f"{format_location(field_node)}: '{name}' is not a valid field. "
                    "The REST URL field is called rest_url, and the WebSocket URL field ws_url."
                )
    platform_urls = (
        _get_url(section_node, "rest_url", clean_rest_url),
        _get_url(section_node, "ws_url", clean_ws_url),
    )
    return platform_urls if any(platform_urls) else None


def _get_url(section_node: Node, name: str, clean_url: Callable[[str, str], str]) -> str | None:
    field_node = get_fields(section_node).get(name)
    if field_node is None:
        return None
    error_label = f"{format_location(field_node)}: {name}"
    url = _get_scalar(field_node, error_label)
    return clean_url(url, error_label) if url else None


def _get_scalar(field_node: Node, error_label: str) -> str:
    if not isinstance(field_node.value, str):
        raise ConfigValueError(f"{error_label} must be a scalar, not a list or a mapping.")
    return field_node.value
