"""List the agents in `agent_config.yaml`, and append entries without changing existing ones."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from band.config import AgentEntry, load_agent_entry
from band.config.yaml_file import format_location, get_fields, read_yaml
from band.errors import BandConfigError, ConfigValueError

_CREDENTIAL_FIELDS = {"agent_id", "api_key"}


def list_entry_names(path: Path) -> list[str]:
    """Return the names of the sections with credentials, or `["agent"]` for a single-agent file."""
    nodes_by_name = get_fields(read_yaml(path))
    entry_names = [
        name for name, node in nodes_by_name.items() if _CREDENTIAL_FIELDS & get_fields(node).keys()
    ]
    return entry_names or (["agent"] if _CREDENTIAL_FIELDS & nodes_by_name.keys() else [])


def load_named_entries(path: Path, names: Collection[str]) -> dict[str, AgentEntry]:
    """Return the valid entries in `path` whose section names are in `names`."""
    entries = {}
    with suppress(BandConfigError):
        for name in set(list_entry_names(path)).intersection(names):
            with suppress(BandConfigError):
                entries[name] = load_agent_entry(name, config_path=path)
    return entries


def check_can_add(path: Path, names: Collection[str]) -> None:
    """Raise if `names` cannot be appended to `path`. The platform returns a key only once."""
    if path.exists():
        nodes_by_name = get_fields(read_yaml(path))
        if name := next((name for name in names if name in nodes_by_name), None):
            raise ConfigValueError(
                f"{format_location(nodes_by_name[name])}: '{name}' already exists, but is not "
                "one of your agents on this platform. Remove that section, or pass another file as "
                "--config."
            )
        if _CREDENTIAL_FIELDS & nodes_by_name.keys():
            raise ConfigValueError(
                f"{path} contains one agent with no name. Indent its fields under a name first."
            )
    with TemporaryDirectory() as directory:
        trial_path = Path(directory, path.name)
        trial_path.write_bytes(_prepare_for_append(path))
        for name in names:
            add_entry(trial_path, name, AgentEntry("id", "key"))
        if len(load_named_entries(trial_path, names)) < len(names):
            raise ConfigValueError(
                f"Cannot append to {path}. Use UTF-8, with each agent's name at the start "
                "of a line, or pass another file as --config."
            )


def add_entry(path: Path, name: str, entry: AgentEntry) -> None:
    entry_fields = {field_name: value for field_name, value in vars(entry).items() if value}
    section_bytes = yaml.safe_dump(
        {name: entry_fields}, allow_unicode=True, sort_keys=False
    ).encode()
    existing_bytes = _prepare_for_append(path)
    newline = b"\r\n" if b"\r\n" in existing_bytes else b"\n"
    with path.open("ab") as file:
        file.write(
            (b"\n" + section_bytes if existing_bytes else section_bytes).replace(b"\n", newline)
        )


def _prepare_for_append(path: Path) -> bytes:
    """Create `path` with mode 0o600 if missing, check that it is writable and return its bytes."""
    path.touch(mode=0o600)
    with path.open("r+b") as file:
        return file.read()
