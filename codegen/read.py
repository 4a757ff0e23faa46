"""Read schema/ and reject any construct that the emitters do not support."""

import json
import keyword
import re
from collections.abc import Iterable
from pathlib import Path
from string import Formatter
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from codegen.model import CodegenError, Json, Source, Text, get_referenced_name
from codegen.read_tools import read_tools, require_valid_names

SNAKE_CASE = re.compile(r"[a-z][a-z0-9_]*")


def read_source(root: Path) -> Source:
    """Read and validate the schemas, the prompts and the version of the project at `root`."""
    meta_schema = _read_json(root / "schema/meta.schema.json")
    tools = _read_schema(root, "tools", meta_schema)
    platform = _read_schema(root, "platform", meta_schema)
    _validate_shapes(platform["$defs"])
    limits = platform["x-band"]["limits"]
    return Source(
        version=_read_json(root / "package.json")["version"],
        settings=tools["x-band"],
        enums={name: entry["enum"] for name, entry in tools["$defs"].items() if "enum" in entry},
        tools=read_tools(tools, limits),
        shapes=platform["$defs"],
        limits=limits,
        texts=_read_texts(root / "schema/prompts"),
    )


def _read_json(path: Path) -> Json:
    try:
        document: Json = json.loads(
            path.read_bytes(), object_pairs_hook=_build_dict_rejecting_duplicates
        )
    except (OSError, ValueError) as error:
        raise CodegenError(f"{path.name}: {error}") from error
    return document


def _build_dict_rejecting_duplicates(key_value_pairs: Iterable[tuple[str, Any]]) -> Json:
    result: Json = {}
    for key, value in key_value_pairs:
        if key in result:
            raise ValueError(f"Duplicate key {key!r}")
        result[key] = value
    return result


def _read_schema(root: Path, name: str, meta_schema: Json) -> Json:
    path = root / f"schema/{name}.schema.json"
    schema = _read_json(path)
    validator = Draft202012Validator({**meta_schema, "$ref": f"#/$defs/{name}"})
    if error := best_match(validator.iter_errors(schema)):
        path_segments = (
            str(path_segment)
            for path_segment in error.absolute_path
            if path_segment not in ("$defs", "properties")
        )
        raise CodegenError(
            f"{path.name}: {'.'.join(path_segments) or 'top level'}: {error.message}"
        )
    return schema


def _validate_shapes(shapes_by_name: Json) -> None:
    def validate_field(location: str, field: Json) -> None:
        if "$ref" in field:
            require_valid_names(location, [get_referenced_name(field)], shapes_by_name)
        for subschema in [field["items"]] if "items" in field else field.get("anyOf", []):
            validate_field(location, subschema)

    for name, shape in shapes_by_name.items():
        location = f"platform.schema.json: {name}"
        require_valid_names(f"{location}.required", shape.get("required", []), shape["properties"])
        for field_name, field in shape["properties"].items():
            validate_field(f"{location}.{field_name}", field)


def _read_texts(directory: Path) -> tuple[Text, ...]:
    prompt_texts = []
    file_by_name: dict[str, str] = {}
    for path in sorted(directory.glob("*.yaml")):
        for name, text in _read_entries(path):
            location = f"prompts/{path.name}: {name}"
            if name in file_by_name:
                raise CodegenError(
                    f"{location}: duplicate key, already defined in {file_by_name[name]}"
                )
            file_by_name[name] = path.name
            prompt_texts.append(_read_text(location, name, text))
    return tuple(prompt_texts)


def _read_entries(path: Path) -> list[tuple[str, str]]:
    # Use `yaml.compose`: `yaml.load` would silently keep only the last of two duplicate keys.
    try:
        document = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise CodegenError(f"prompts/{path.name}: {error}") from error
    if not isinstance(document, yaml.MappingNode):
        raise CodegenError(f"prompts/{path.name}: the top level must map keys to strings")
    for name, text in document.value:
        if not isinstance(text, yaml.ScalarNode):
            raise CodegenError(f"prompts/{path.name}: {name.value}: must be a string; quote it")
    return [(name.value, text.value) for name, text in document.value]


def _read_text(location: str, name: str, text: str) -> Text:
    if not _is_valid_name(name):
        raise CodegenError(f"{location}: the key must be snake_case and not a Python keyword")
    hint = "write {snake_case} for a placeholder, and {{ or }} for a brace"
    try:
        parsed_parts = list(Formatter().parse(text))
    except ValueError as error:
        raise CodegenError(f"{location}: {error}; {hint}") from error
    for _, field, format_spec, conversion in parsed_parts:
        if field is not None and (format_spec or conversion or not _is_valid_name(field)):
            raise CodegenError(f"{location}: invalid placeholder {{{field}}}; {hint}")
    return Text(name, tuple((literal, field) for literal, field, _, _ in parsed_parts))


def _is_valid_name(name: str) -> bool:
    return bool(SNAKE_CASE.fullmatch(name)) and not keyword.iskeyword(name)
