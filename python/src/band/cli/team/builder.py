"""Build a team member's adapter, or find its executable."""

import inspect
import os
import re
import shutil
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from band.cli.team.file import Member, Team, format_unknown_name
from band.config.yaml_file import get_fields
from band.core.protocols import FrameworkAdapter
from band.errors import BandError

BUILT_IN = "band.adapters"
# YAML aliases can expand a small file into a very large tree.
MAX_CONFIG_VALUES = 100_000

_IMPORT_PATH = re.compile(r"([\w.]+):([\w.]+)")
_VARIABLE_PATTERN = re.compile(r"\$\{(\w+)\}")


def build_adapter(team: Team, member: Member) -> FrameworkAdapter:
    """Import and build `member.adapter`, with `team.directory` first on `sys.path`."""
    assert member.adapter
    if str(team.directory) not in sys.path:
        sys.path.insert(0, str(team.directory))
    path = member.adapter.value
    if ":" not in path and "." not in path:
        path = f"{BUILT_IN}:{_resolve_built_in_name(member, path)}"
    imported_object = _import_object(
        member, "adapter", ScalarNode(member.adapter.tag, path, member.adapter.start_mark)
    )

    adapter_kwargs: dict[str, Any] = dict(member.features)
    for name, text in member.arguments.items():
        adapter_kwargs[name] = _import_object(member, f"arguments.{name}", text)
    if member.tools:
        adapter_kwargs["additional_tools"] = [
            _import_object(member, "tools", tool) for tool in member.tools
        ]
    if config := _build_config(member, imported_object, path):
        adapter_kwargs["config"] = config

    adapter: FrameworkAdapter = imported_object
    if callable(imported_object) and not inspect.iscoroutinefunction(imported_object):
        with _wrap_errors(member, "adapter"):
            adapter = imported_object(**adapter_kwargs)
    elif adapter_kwargs:
        raise member.create_error("adapter", f"{path} is an instance, so it accepts no settings.")
    if not hasattr(adapter, "on_event"):
        error_message = (
            f"{path} is not an adapter, an adapter class or a function that returns an adapter."
        )
        raise member.create_error("adapter", error_message)
    return adapter


def find_executable(team: Team, member: Member) -> str:
    """Return the path of the executable in `member.command`."""
    executable = member.command[0]
    if path := shutil.which(
        team.directory / executable if os.path.dirname(executable) else executable
    ):
        return str(path)
    raise member.create_error(
        "command", f"cannot find executable {executable}. Install it, or fix PATH."
    )


def resolve_member_env(member: Member) -> dict[str, str]:
    return {
        name: _expand_variable(member, f"env.{name}", text) for name, text in member.env.items()
    }


def _resolve_built_in_name(member: Member, adapter_name: str) -> str:
    """Return the class name: `claude-sdk` and `claude_sdk` both resolve to `ClaudeSDKAdapter`."""
    class_names = [name for name in import_module(BUILT_IN).__all__ if name.endswith("Adapter")]
    class_by_name = {name.removesuffix("Adapter").lower(): name for name in class_names}
    normalized_name = re.sub(r"[-_ ]", "", adapter_name.lower()).removesuffix("adapter")
    if normalized_name not in class_by_name:
        hint = "For a custom adapter, use module:name."
        raise member.create_error(
            "adapter", f"{format_unknown_name(adapter_name, class_by_name)} {hint}"
        )
    return str(class_by_name[normalized_name])


def _import_object(member: Member, field: str, path: ScalarNode) -> Any:
    path_match = _IMPORT_PATH.fullmatch(path.value)
    if not path_match or path_match[1].endswith(".py"):
        fix_hint = (
            "write an import path as module:name, such as tools:search for search in tools.py."
        )
        raise member.create_error(field, fix_hint, path)
    with _wrap_errors(member, field, path):
        return reduce(getattr, path_match[2].split("."), import_module(path_match[1]))


@contextmanager
def _wrap_errors(member: Member, field: str, node: Node | None = None) -> Iterator[None]:
    """Re-raise an exception from user code as a `ConfigValueError` for `field`."""
    try:
        yield
    except BandError as error:
        raise member.create_error(field, str(error), node) from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        user_frames = [
            frame for frame in frames if Path(frame.filename).parent == Path(sys.path[0])
        ]
        location = (
            f" ({Path(user_frames[-1].filename).name}, line {user_frames[-1].lineno})"
            if user_frames
            else ""
        )
        raise member.create_error(
            field, f"{type(error).__name__}: {error}{location}", node
        ) from error


def _build_config(member: Member, imported_object: object, path: str) -> object:
    module_name, _, name = path.partition(":")
    config_class = getattr(imported_object, "config_type", None) or getattr(
        sys.modules[module_name], f"{name}Config", None
    )
    node = member.config
    if isinstance(node, ScalarNode) and node.value:
        return _import_object(member, "config", node)
    if isinstance(node, SequenceNode):
        raise member.create_error("config", "indent `name: value` lines under it, with no dashes.")
    is_model = isinstance(config_class, type) and issubclass(config_class, BaseModel)
    if not isinstance(node, MappingNode):
        if module_name != BUILT_IN or not is_model:
            return None
        node = MappingNode("", {}, member.section.start_mark)
    if not (isinstance(config_class, type) and issubclass(config_class, BaseModel)):
        raise member.create_error("config", f"{path} has no pydantic model as its config_type.")
    try:
        return config_class.model_validate(
            _convert_node(member, node, iter(range(MAX_CONFIG_VALUES)))
        )
    except ValidationError as validation_error:
        error = validation_error.errors()[0]
        field_path, reason = error["loc"], f"{error['msg']}."
        if error["type"] == "extra_forbidden" and len(field_path) == 1:
            reason = format_unknown_name(str(field_path[0]), config_class.model_fields)
        field = ".".join(["config", *map(str, field_path)])
        raise member.create_error(field, reason, _find_nearest_node(node, field_path)) from None


def _convert_node(member: Member, node: Node, value_counter: Iterator[int]) -> object:
    """Convert `node` to dicts, lists and strings. The config model converts the scalar types."""
    if next(value_counter, None) is None:
        raise member.create_error("config", f"exceeds the limit of {MAX_CONFIG_VALUES:,} values.")
    if isinstance(node, MappingNode):
        return {
            name: _convert_node(member, value, value_counter)
            for name, value in get_fields(node).items()
        }
    if isinstance(node, SequenceNode):
        return [_convert_node(member, value, value_counter) for value in node.value]
    return _expand_variable(member, "config", node) or None


def _expand_variable(member: Member, field: str, text: Node) -> str:
    """Return the value of `text`, or the environment variable if it is exactly `${NAME}`."""
    if not (variable_match := _VARIABLE_PATTERN.fullmatch(text.value)):
        return str(text.value)
    if not (value := os.environ.get(variable_match[1], "").strip()):
        raise member.create_error(
            field, f"{variable_match[1]} is not set. Define it in .env.", text
        )
    return value


def _find_nearest_node(node: Node, field_path: Sequence[int | str]) -> Node:
    for path_segment in field_path:
        if isinstance(node, MappingNode):
            node = get_fields(node).get(str(path_segment), node)
        elif (
            isinstance(node, SequenceNode)
            and isinstance(path_segment, int)
            and path_segment < len(node.value)
        ):
            node = node.value[path_segment]
    return node
