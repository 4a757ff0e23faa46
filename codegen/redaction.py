"""Generate both languages' secret patterns from schema/redaction.yaml."""

import json
import re
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import yaml

from codegen.model import NOTICE, CodegenError, Json

_FRAGMENT_PATTERN = re.compile(r"<<(\w+)>>")
_ESCAPE_CLASS_OR_WHITESPACE = re.compile(r"(\\.|\[(?:\\.|[^\]\\])*\])|\s+")
# V8 overflows its stack on megabytes of `X{n,}`, but not on the equivalent `X{n}X*`.
_OPEN_REPETITION = re.compile(r"(\[(?:\\.|[^\]\\])*\]|\\w)\{(\d+),\}")
# Matches Python-only syntax: possessive quantifiers, atomic groups, named groups and anchors.
_PYTHON_ONLY_SYNTAX = re.compile(r"(?<!\\)[*+}]\+|\(\?[>P]|(?<!\\)\\[AZz]")


def emit_files(root: Path) -> dict[str, str]:
    """Return the generated module of each language by path."""
    try:
        constants = _build_constants(yaml.safe_load((root / "schema/redaction.yaml").read_bytes()))
    except yaml.YAMLError as error:
        raise CodegenError(f"redaction.yaml: {error}") from error
    python_lines = [
        f"# {NOTICE}\n# ruff: noqa: E501",
        '"""Regular expressions that match secrets."""',
    ]
    typescript_lines = [f"// {NOTICE}"]
    for name, value in constants.items():
        python_lines.append(f"{name} = {value!r}")
        suffix = "" if isinstance(value, str) else " as const"
        typescript_lines.append(f"export const {name} = {json.dumps(value)}{suffix};")
    return {
        "python/src/band/generated/redaction.py": "\n\n".join(python_lines) + "\n",
        "typescript/src/generated/redaction.ts": "\n\n".join(typescript_lines) + "\n",
    }


def _build_constants(redaction_config: Json) -> Json:
    fragments_by_name = redaction_config["fragments"] | redaction_config["patterns"]

    def expand_pattern(pattern_source: str) -> str:
        return _expand_pattern(pattern_source, fragments_by_name)

    token_groups = tuple(
        (
            expand_pattern(token_group["body"]),
            tuple(name for row in token_group["prefixes"].values() for name in row),
        )
        for token_group in redaction_config["tokens"]
    )
    prefix_trie = _build_trie(prefix for _, prefixes in token_groups for prefix in prefixes)
    shape_rules = redaction_config["shapes"].values()
    assignment_rule = redaction_config["assignment"]
    keywords = {
        keyword for entry in (*shape_rules, assignment_rule) for keyword in entry["keywords"]
    }
    return {
        "TOKEN_PREFIX": f"{expand_pattern(redaction_config['token_boundary'])}({prefix_trie})",
        "TOKENS": token_groups,
        "KEYWORDS": tuple(sorted(keywords)),
        "SHAPES": tuple(
            (keyword, expand_pattern(shape_rule["pattern"]))
            for shape_rule in shape_rules
            for keyword in shape_rule["keywords"]
        ),
        "NAME_KEYWORDS": tuple(assignment_rule["keywords"]),
        "NAME_END": expand_pattern(assignment_rule["name_end"]),
        "ASSIGNED_VALUE": expand_pattern(assignment_rule["value"]),
        "FLAG_VALUE": expand_pattern(assignment_rule["flag_value"]),
        "NAME_RULES": tuple(
            (expand_pattern(rule["name"]), expand_pattern(rule.get("value", "")))
            for rule in redaction_config["names"]
        ),
        **{
            name.upper(): expand_pattern(pattern_source)
            for name, pattern_source in redaction_config["patterns"].items()
        },
    }


def _expand_pattern(pattern_source: str, fragments_by_name: dict[str, str]) -> str:
    """Return `pattern_source` with fragments inserted and insignificant whitespace removed."""

    def insert_fragment(match: re.Match[str]) -> str:
        if match[1] not in fragments_by_name:
            raise CodegenError(f"redaction.yaml: unknown fragment {match[0]}")
        return _expand_pattern(fragments_by_name[match[1]], fragments_by_name)

    pattern = _ESCAPE_CLASS_OR_WHITESPACE.sub(
        r"\1", _FRAGMENT_PATTERN.sub(insert_fragment, pattern_source)
    )
    pattern = _OPEN_REPETITION.sub(r"\1{\2}\1*", pattern)
    try:
        re.compile(pattern)
    except re.error as error:
        raise CodegenError(f"redaction.yaml: {error} in {pattern_source!r}") from error
    if _PYTHON_ONLY_SYNTAX.search(re.sub(r"\[(?:\\.|[^\]\\])*\]", "_", pattern)):
        raise CodegenError(
            f"redaction.yaml: {pattern_source!r} uses syntax unsupported in JavaScript"
        )
    return pattern


def _build_trie(prefixes: Iterable[str]) -> str:
    """Return a regex for the longest of `prefixes`. `re` scans a flat alternation linearly."""
    branches = [
        re.escape(first_character) + _build_trie(prefix[1:] for prefix in prefix_group)
        if first_character
        else ""
        for first_character, prefix_group in groupby(
            sorted(prefixes, reverse=True), lambda prefix: prefix[:1]
        )
    ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
