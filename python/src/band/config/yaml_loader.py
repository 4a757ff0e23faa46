"""Extends PyYAML's `Composer` with input limits and validation."""

from typing import IO, Any

import yaml
from yaml.composer import Composer, ComposerError

MAX_DEPTH = 32
# Limit merged fields, because a chain of `<<` merge keys copies a quadratic number of them.
MAX_MERGED_FIELDS = 1_000_000

_NULL_LITERALS = ("~", "null", "Null", "NULL")
# libyaml accepts the tabs after a value that the standard allows; the Python parser does not.
_Parser: Any = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader


class StrictLoader(_Parser, Composer):  # type: ignore[misc]
    """A scalar is trimmed, a null is empty, and a mapping's `value` is a dict of nodes by key."""

    # Use the Python `Composer`: libyaml's has no hook, and rejects valid redefined anchors.
    check_node, get_node = Composer.check_node, Composer.get_node

    def __init__(self, stream: IO[bytes]) -> None:
        _Parser.__init__(self, stream)
        self.anchors = {}
        self._nesting_depth = self._merged_field_count = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()
        if isinstance(event, yaml.AliasEvent):
            # A node has no `end_mark` until it is complete, so this also rejects a cycle.
            if event.anchor not in self.anchors or not self.anchors[event.anchor].end_mark:
                raise _create_error(event, "undefined alias", "Quote a value that starts with *.")
            return super().compose_node(parent, index)
        if self._nesting_depth > MAX_DEPTH:
            raise _create_error(event, "nested too deeply", f"The limit is {MAX_DEPTH} levels.")
        self.anchors.pop(event.anchor, None)
        self._nesting_depth += 1
        node = super().compose_node(parent, index)
        self._nesting_depth -= 1
        if isinstance(index, yaml.Node):
            node.start_mark = index.start_mark  # Report errors at the key's line number.
        if isinstance(node, yaml.ScalarNode):
            node.value = (
                "" if not node.style and node.value in _NULL_LITERALS else node.value.strip()
            )
        elif isinstance(node, yaml.MappingNode):
            node.value = self._merge_fields(node)
        return node

    def _merge_fields(self, mapping_node: yaml.MappingNode) -> dict[str, yaml.Node]:
        """Apply `<<: *defaults`. The mapping's own keys take precedence, then earlier sources."""
        line_number_by_key: dict[str, int] = {}
        for key_node, _ in mapping_node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                fix_hint = "If it is a {{ placeholder }}, replace it."
                raise _create_error(key_node, "a mapping key must be a scalar", fix_hint)
            if key_node.value in line_number_by_key:
                line_number = line_number_by_key[key_node.value]
                error_description = f"'{key_node.value}' is already set on line {line_number}"
                raise _create_error(key_node, error_description, "Remove or rename one of them.")
            line_number_by_key[key_node.value] = key_node.start_mark.line + 1
        nodes_by_key = {key_node.value: value for key_node, value in mapping_node.value}
        merge_node = nodes_by_key.pop("<<", yaml.SequenceNode("", []))
        for merged_mapping in (
            merge_node.value if isinstance(merge_node, yaml.SequenceNode) else [merge_node]
        ):
            if not isinstance(merged_mapping, yaml.MappingNode):
                raise _create_error(
                    merge_node, "`<<` requires a mapping", "Write it as `<<: *defaults`."
                )
            self._merged_field_count += len(merged_mapping.value) + len(nodes_by_key)
            if self._merged_field_count > MAX_MERGED_FIELDS:
                fix_hint = f"The limit is {MAX_MERGED_FIELDS:,}."
                raise _create_error(mapping_node, "`<<` merges too many fields", fix_hint)
            nodes_by_key = merged_mapping.value | nodes_by_key
        return nodes_by_key


def _create_error(node_or_event: Any, error_description: str, fix_hint: str) -> ComposerError:
    return ComposerError(
        problem=error_description, problem_mark=node_or_event.start_mark, note=fix_hint
    )
