"""Gemini's function declarations, and the two schema dialects that they may use."""

import re

from band.testing.model.request import Json, Tool
from band.testing.model.wires.base import (
    find_duplicates,
    require_condition,
    require_match,
    walk_subschemas,
)

# `parameters` is a protobuf message, so any other keyword is an unknown field.
_PROTO_FIELDS = {
    *("type", "format", "title", "description", "nullable", "enum", "default", "example", "anyOf"),
    *("properties", "required", "propertyOrdering", "minProperties", "maxProperties"),
    *("items", "minItems", "maxItems", "minLength", "maxLength", "pattern", "minimum", "maximum"),
}
# `parametersJsonSchema` accepts a subset of JSON Schema that excludes the following keywords.
_UNSUPPORTED_KEYWORDS = {"exclusiveMinimum", "exclusiveMaximum", "propertyNames", "uniqueItems"}


def convert_keys_to_camel_case(message: Json) -> Json:
    """Convert top-level keys to camelCase. The API also accepts snake_case, and SDKs mix both."""
    return {
        re.sub(r"_([a-z])", lambda match: match[1].upper(), field_name): value
        for field_name, value in message.items()
        if value is not None
    }


def read_tools(tool_groups: list[Json]) -> list[Tool]:
    """Parse and validate every function declaration in a request's `tools`."""
    tools = [
        _read_declaration(
            convert_keys_to_camel_case(declaration),
            f"tools[{group_index}].function_declarations[{index}]",
        )
        for group_index, tool_group in enumerate(map(convert_keys_to_camel_case, tool_groups))
        for index, declaration in enumerate(tool_group.get("functionDeclarations", []))
    ]
    duplicate_names = find_duplicates(tool.name for tool in tools)
    require_condition(
        not duplicate_names, f"Duplicate function declaration found: {', '.join(duplicate_names)}"
    )
    return tools


def _read_declaration(declaration: Json, location: str) -> Tool:
    require_match(r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}", declaration["name"], f"{location}.name")
    proto_schema, json_schema = (
        declaration.get("parameters"),
        declaration.get("parametersJsonSchema"),
    )
    require_condition(
        not (proto_schema and json_schema),
        f"{location}: give parameters or parameters_json_schema.",
    )
    for path, subschema in walk_subschemas(proto_schema or {}, f"{location}.parameters"):
        _validate_proto_schema(convert_keys_to_camel_case(subschema), path)
    for path, subschema in walk_subschemas(json_schema or {}, f"{location}.parameters_json_schema"):
        for keyword in subschema:
            require_condition(
                keyword not in _UNSUPPORTED_KEYWORDS,
                f"Unsupported keyword \"{keyword}\" at '{path}'.",
            )
    return Tool(
        declaration["name"], declaration.get("description", ""), proto_schema or json_schema or {}
    )


def _validate_proto_schema(subschema: Json, path: str) -> None:
    for keyword in subschema:
        require_condition(
            keyword in _PROTO_FIELDS,
            f"Invalid JSON payload received. Unknown name \"{keyword}\" at '{path}': "
            "Cannot find field.",
        )
    schema_type = subschema.get("type", "")
    require_condition(
        isinstance(schema_type, str),
        f"{path}.type: Proto field is not repeating, cannot start list.",
    )
    require_condition(
        schema_type.lower() != "array" or "items" in subschema, f"{path}.items: missing field."
    )
    has_only_strings = all(isinstance(value, str) for value in subschema.get("enum", []))
    require_condition(has_only_strings, f"Invalid value at '{path}.enum' (TYPE_STRING)")
    for name in subschema.get("required", []):
        require_condition(
            name in subschema.get("properties", {}), f"{path}.required: '{name}' is not defined"
        )
