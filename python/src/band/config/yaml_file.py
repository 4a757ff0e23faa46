"""Reads handwritten YAML as PyYAML's nodes, in which every scalar is a string with a line number.

Scalars are not coerced: `0123` and `no` are strings. Errors never quote a value, as it may be
a secret. A node's `repr` includes the value.
"""

from __future__ import annotations

from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from band.errors import BandConfigError, ConfigFileNotFoundError, ConfigSyntaxError

if TYPE_CHECKING:
    from yaml import Mark, MarkedYAMLError, Node

MAX_BYTES = 1024 * 1024


def read_yaml(path: Path) -> Node:
    """Return the root node of the YAML document at `path`. An empty file yields an empty scalar."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise ConfigFileNotFoundError(f"{path.absolute()} does not exist.") from None
    except OSError as error:
        raise BandConfigError(f"{path} cannot be read: {error.strerror}.") from error
    if len(content) > MAX_BYTES:
        raise ConfigSyntaxError(f"{path} exceeds the limit of {MAX_BYTES:,} bytes.")
    return _compose_root(str(path), content)


def get_fields(node: Node | None) -> dict[str, Node]:
    """Return a mapping's values by key, or an empty dict for any other `node`."""
    return node.value if node and isinstance(node.value, dict) else {}


def format_location(node: Node) -> str:
    """Return the file and line of the key of `node`, or of its anchor if it is an alias."""
    return _format_mark(node.start_mark)


def _format_mark(source_mark: Mark) -> str:
    return f"{source_mark.name}, line {source_mark.line + 1}"


# The cache avoids parsing the file again for each agent that is loaded from it.
@lru_cache(maxsize=1)
def _compose_root(path: str, content: bytes) -> Node:
    import yaml

    from band.config.yaml_loader import StrictLoader

    stream = BytesIO(content)
    stream.name = path
    try:
        root_nodes = [
            root_node
            for root_node in yaml.compose_all(stream, StrictLoader)
            if root_node.value != ""
        ]
    except yaml.MarkedYAMLError as error:
        # PyYAML's message can quote the source line, so it is neither included nor chained.
        raise ConfigSyntaxError(_format_error(error)) from None
    except yaml.YAMLError:
        raise ConfigSyntaxError(f"{path} cannot be decoded. Save it as UTF-8 text.") from None
    if len(root_nodes) > 1:
        source_location = format_location(root_nodes[1])
        raise ConfigSyntaxError(
            f"{source_location}: unexpected second document. Remove the `---` above."
        )
    return (
        root_nodes[0] if root_nodes else yaml.ScalarNode("", "", yaml.Mark(path, 0, 0, 0, None, 0))
    )


def _format_error(error: MarkedYAMLError) -> str:
    from band.config.yaml_loader import MAX_DEPTH

    context = error.context or ""
    # An unclosed key, quote or bracket is detected later than the line that opened it.
    is_unclosed = any(
        context_keyword in context for context_keyword in ("simple key", "quoted", "flow")
    )
    source_mark = error.context_mark if is_unclosed else error.problem_mark
    assert source_mark
    if "increasing" in context:  # Raised at libyaml's nesting limit.
        fix_hint = f"The limit is {MAX_DEPTH} levels."
    elif "next token" in context:
        fix_hint = (
            "Indent with spaces, not tabs, and quote a value that starts with a symbol. "
            "Remove the ``` lines of a copied code block."
        )
    elif "quoted" in context:
        fix_hint = "Close the quote, and use single quotes around a backslash."
    else:
        fix_hint = (
            "Here and on the line above, write `name: value` with a space (not a no-break space), "
            "and align the indents with spaces, not tabs."
        )
    return f"{_format_mark(source_mark)}: {error.problem}. {error.note or fix_hint}"
