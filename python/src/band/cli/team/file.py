"""Parse `team.yaml` without importing or running user code. Every error has a line number."""

import re
import shlex
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from band.config.yaml_file import format_location, get_fields, read_yaml
from band.core.features import Capability, Emit
from band.errors import ConfigFileNotFoundError, ConfigValueError
from band.generated.tools import TOOLS

MAX_AGENTS = 100

FEATURES: dict[str, Collection[str]] = {
    "emit": [*Emit],
    "capabilities": [*Capability],
    "include_tools": TOOLS,
    "exclude_tools": TOOLS,
    "include_categories": sorted({spec.category for spec in TOOLS.values()}),
}
_ADAPTER_FIELDS = ("adapter", "config", "arguments", "tools", *FEATURES)
_MEMBER_FIELDS = ("description", "command", "env", *_ADAPTER_FIELDS)
_SHELL_OPERATORS = {"&&", "||", "|", ";", ">", ">>", "<", "&"}
_VARIABLE_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


# `repr` is disabled, because a node's `repr` includes its value, which may be a secret.
@dataclass(frozen=True, repr=False)
class Member:
    """An agent entry in a team file, with either `adapter` or `command` set."""

    name: str
    section: Node
    description: str = ""
    adapter: ScalarNode | None = None
    config: Node | None = None
    arguments: dict[str, ScalarNode] = field(default_factory=dict)
    tools: list[ScalarNode] = field(default_factory=list)
    features: dict[str, list[str]] = field(default_factory=dict)
    command: list[str] = field(default_factory=list)
    env: dict[str, ScalarNode] = field(default_factory=dict)

    def create_error(self, name: str, text: str, node: Node | None = None) -> ConfigValueError:
        """Return an error for the field `name`, at the line of `node` or else of the field."""
        node = node or get_fields(self.section).get(name) or self.section
        return _create_error(node, f"agents.{self.name}.{name}", text)


@dataclass(frozen=True)
class Team:
    path: Path
    members: dict[str, Member]

    @property
    def directory(self) -> Path:
        """The import root and working directory of the team's agents."""
        return self.path.resolve().parent


def load_team(path: Path) -> Team:
    try:
        root_node = read_yaml(path)
    except ConfigFileNotFoundError as error:
        raise ConfigFileNotFoundError(f"{error} Run `band init` to create a team file.") from None
    agents_node = get_fields(root_node).get("agents")
    if not agents_node or not get_fields(agents_node):
        layout_hint = "write `agents:`, and indent a `name:` under it for each agent, with no dash."
        raise _create_error(agents_node or root_node, "agents", layout_hint)
    for name, node in get_fields(root_node).items():
        if name != "agents" and not name.startswith("x-"):
            fix_hint = "only `agents` and names that start with x- are top-level keys. Indent it."
            raise _create_error(node, name, fix_hint)
    if len(get_fields(agents_node)) > MAX_AGENTS:
        raise _create_error(agents_node, "agents", f"exceeds the limit of {MAX_AGENTS} agents.")

    members: dict[str, Member] = {}
    for raw_text, node in get_fields(agents_node).items():
        name = unicodedata.normalize("NFC", " ".join(raw_text.split()))
        if not name[:1].isalnum() or not name.isprintable():
            fix_hint = "a name must start with a letter or digit, with no unprintable characters."
            raise _create_error(node, f"agents.{name!r}", fix_hint)
        if name.casefold() in map(str.casefold, members):
            raise _create_error(
                node, f"agents.{name}", "duplicate name (names are case-insensitive)."
            )
        members[name] = _parse_member(name, node)
    return Team(path, members)


def format_unknown_name(name: str, valid_names: Collection[str]) -> str:
    """Return an error message with the closest match to `name`, or all of `valid_names`."""
    if close_matches := get_close_matches(
        name.lower(), [str(valid_name) for valid_name in valid_names], n=1
    ):
        return f"'{name}' is unknown. Did you mean {close_matches[0]}?"
    return f"'{name}' is unknown. Choose from: {', '.join(valid_names)}."


def _parse_member(name: str, section: Node) -> Member:
    field_path = f"agents.{name}"
    fields = get_fields(section)
    for field_name, node in fields.items():
        if field_name not in _MEMBER_FIELDS:
            raise _create_error(node, field_path, format_unknown_name(field_name, _MEMBER_FIELDS))
    if not fields.keys() & {"adapter", "command"}:
        raise _create_error(
            section, field_path, "indent `adapter: ...` or `command: ...` under it."
        )
    if "command" in fields and (
        adapter_keys := [field_name for field_name in fields if field_name in _ADAPTER_FIELDS]
    ):
        reason = "an agent with a command sets up its own adapter. Remove one of the two."
        raise _create_error(fields[adapter_keys[0]], f"{field_path}.{adapter_keys[0]}", reason)

    reader = _FieldReader(field_path, fields)
    description = reader.read_scalar("description").value if "description" in fields else ""
    return Member(
        name,
        section,
        description=unicodedata.normalize("NFC", description),
        adapter=reader.read_scalar("adapter") if "adapter" in fields else None,
        config=fields.get("config"),
        arguments=reader.read_mapping("arguments"),
        tools=reader.read_list("tools") if "tools" in fields else [],
        features={
            field_name: reader.read_choices(field_name)
            for field_name in FEATURES
            if field_name in fields
        },
        command=reader.read_command() if "command" in fields else [],
        env=reader.read_mapping("env"),
    )


@dataclass(frozen=True, repr=False)
class _FieldReader:
    label: str
    fields: dict[str, Node]

    def read_scalar(self, key: str, node: Node | None = None) -> ScalarNode:
        node = node or self.fields[key]
        if not isinstance(node, ScalarNode):
            fix_hint = "must be a scalar. Quote it if it contains a colon and a space, or brackets."
            raise self._create_error(key, fix_hint, node)
        if "\0" in node.value:
            raise self._create_error(key, "contains a null character. Remove it.", node)
        return node

    def read_list(self, key: str) -> list[ScalarNode]:
        """Return the items of `key`, which is a YAML sequence or a comma-separated string."""
        node = self.fields[key]
        if isinstance(node, SequenceNode):
            return [self.read_scalar(key, item_node) for item_node in node.value]
        if not (raw_text := self.read_scalar(key).value):
            raise self._create_error(
                key, "is blank. Write [] for none, or remove it for the default."
            )
        names = map(str.strip, raw_text.split(","))
        return [ScalarNode(node.tag, name, node.start_mark) for name in names if name]

    def read_choices(self, key: str) -> list[str]:
        for name in self.read_list(key):
            if name.value.lower() not in FEATURES[key]:
                raise self._create_error(key, format_unknown_name(name.value, FEATURES[key]), name)
        return [name.value.lower() for name in self.read_list(key)]

    def read_mapping(self, key: str) -> dict[str, ScalarNode]:
        node = self.fields.get(key)
        if node is None:
            return {}
        if not isinstance(node, MappingNode):
            raise self._create_error(key, "indent `name: value` lines under it.")
        for name, value in get_fields(node).items():
            if not _VARIABLE_NAME.fullmatch(name):
                raise self._create_error(
                    key, "a name must contain only letters, digits and _.", value
                )
        return {
            name: self.read_scalar(f"{key}.{name}", value)
            for name, value in get_fields(node).items()
        }

    def read_command(self) -> list[str]:
        if isinstance(self.fields["command"], SequenceNode):
            arguments = [argument.value for argument in self.read_list("command")]
        else:
            raw_text = self.read_scalar("command").value
            if "\\" in raw_text:
                fix_hint = "a backslash could be an escape or a path. Use /, or an argument list."
                raise self._create_error("command", fix_hint)
            if re.search(r"(^|\s)[“‘„]|\xa0", raw_text):
                fix_hint = "has a curly quote or a no-break space. Use the ASCII character."
                raise self._create_error("command", fix_hint)
            try:
                arguments = shlex.split(raw_text)
            except ValueError:
                raise self._create_error(
                    "command", "unterminated quote. Add the closing quote."
                ) from None
            if _SHELL_OPERATORS & set(arguments):
                raise self._create_error(
                    "command", "shell operators are not supported. Use [sh, -c, '...']."
                )
        if not arguments or not arguments[0]:
            raise self._create_error(
                "command", "is blank. Specify an executable and its arguments."
            )
        return arguments

    def _create_error(self, key: str, text: str, node: Node | None = None) -> ConfigValueError:
        return _create_error(node or self.fields[key], f"{self.label}.{key}", text)


def _create_error(node: Node, field_path: str, text: str) -> ConfigValueError:
    return ConfigValueError(f"{format_location(node)}: {field_path}: {text}")
