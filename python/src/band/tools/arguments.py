"""Normalises and validates tool call arguments, and corrects common model formatting errors."""

import json
import sys
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ValidationError

from band.errors import ToolArgumentsError
from band.generated import texts
from band.generated.limits import MAX_ARGUMENT_DEPTH
from band.generated.tools import CountRule, ToolSpec, WhenRule

Schema = Mapping[str, Any]


def parse_arguments(spec: ToolSpec, raw_arguments: object) -> BaseModel:
    """Parse a platform tool's input. Raise `ToolArgumentsError` with each invalid field."""
    arguments = _read_object(spec.name, raw_arguments)
    argument_values: dict[str, Any] = {}
    error_by_argument: dict[str, str] = {}
    for name, argument_spec in spec.arguments.items():
        candidate_values = (arguments.get(key) for key in (name, *argument_spec.aliases))
        value = next(
            (
                candidate_value
                for candidate_value in candidate_values
                if candidate_value is not None
            ),
            None,
        )
        if value is None:
            continue
        schema, max_bytes = spec.parameters["properties"][name], argument_spec.max_bytes
        if (
            max_bytes
            and schema["type"] == "string"
            and isinstance(value, str)
            and len(value) > max_bytes
        ):
            is_too_large = True  # The length already exceeds `max_bytes`, so skip encoding.
        elif _is_json_safe(value):
            argument_values[name] = _normalise_value(value, schema, spec.parameters)
            is_too_large = max_bytes is not None and _count_bytes(argument_values[name]) > max_bytes
        else:
            error_by_argument[name] = texts.argument_not_valid_json(
                name=name, depth=MAX_ARGUMENT_DEPTH
            )
            continue
        if is_too_large:
            error_by_argument[name] = texts.argument_must_be(
                name=name, expected=argument_spec.expected
            )

    try:
        # Lax mode would accept "2" or true as a number, which the schema does not allow.
        parsed_arguments = spec.input_model.model_validate(argument_values, strict=True)
    except ValidationError as error:
        for name in {
            str(error_detail["loc"][0]) for error_detail in error.errors()
        } - error_by_argument.keys():
            error_by_argument[name] = (
                texts.argument_must_be(name=name, expected=spec.arguments[name].expected)
                if name in argument_values
                else texts.argument_required(name=name)
            )
    if error_by_argument:
        raise _create_arguments_error(
            spec.name,
            [error_by_argument[name] for name in spec.arguments if name in error_by_argument],
        )
    if rule_errors := [
        rule.error_message for rule in spec.rules if not _is_rule_satisfied(rule, argument_values)
    ]:
        raise _create_arguments_error(spec.name, rule_errors)
    return parsed_arguments


def parse_custom_arguments[Model: BaseModel](
    name: str, model: type[Model], raw_arguments: object
) -> Model:
    """Parse a custom tool's input with `model`. Raise `ToolArgumentsError` if it is invalid."""
    arguments = _read_object(name, raw_arguments)
    if invalid_keys := [key for key, value in arguments.items() if not _is_json_safe(value)]:
        error_messages = [
            texts.argument_not_valid_json(name=key, depth=MAX_ARGUMENT_DEPTH)
            for key in invalid_keys
        ]
        raise _create_arguments_error(name, error_messages)
    schema = _get_json_schema(model)
    try:
        return model.model_validate(_normalise_value(arguments, schema, schema))
    except ValidationError as error:
        error_messages = []
        for error_detail in error.errors():
            field = ".".join(map(str, error_detail["loc"])) or "arguments"
            is_missing = error_detail["type"] == "missing"
            error_messages.append(
                texts.argument_required(name=field)
                if is_missing
                else f"{field}: {error_detail['msg']}"
            )
        # Pydantic's error includes the input values, which may be secret.
        raise _create_arguments_error(name, error_messages) from None


@lru_cache(maxsize=1024)
def _get_json_schema(model: type[BaseModel]) -> Schema:
    return model.model_json_schema()


def _create_arguments_error(tool_name: str, error_messages: list[str]) -> ToolArgumentsError:
    return ToolArgumentsError(
        texts.invalid_arguments(tool=tool_name, problems=", ".join(error_messages))
    )


def _read_object(tool_name: str, raw_arguments: object) -> Mapping[str, object]:
    if raw_arguments is None or (
        isinstance(raw_arguments, str) and not raw_arguments.strip(" \t\r\n")
    ):
        return {}
    # Add 1 to `MAX_ARGUMENT_DEPTH` for the JSON object that encloses the arguments.
    value = (
        _decode_json(raw_arguments, MAX_ARGUMENT_DEPTH + 1)
        if isinstance(raw_arguments, str)
        else raw_arguments
    )
    if not isinstance(value, Mapping):
        raise _create_arguments_error(tool_name, [texts.ARGUMENTS_NOT_AN_OBJECT])
    return value


def _decode_json(text: str, max_depth: int = MAX_ARGUMENT_DEPTH) -> object:
    """Return the list or object that `text` encodes as JSON, or else `text` unchanged."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, list | dict) and _is_json_safe(value, max_depth) else text


def _is_json_safe(value: object, max_depth: int = MAX_ARGUMENT_DEPTH) -> bool:
    """Whether `value` can be encoded as UTF-8 JSON and is nested at most `max_depth` levels."""
    if isinstance(value, str):
        return value.isascii() or _is_unicode(value)
    if isinstance(value, int | float):
        return abs(value) <= sys.float_info.max
    if isinstance(value, Mapping):
        value = [*value.keys(), *value.values()]
    if isinstance(value, list | tuple):
        return max_depth > 0 and all(
            _is_json_safe(nested_value, max_depth - 1) for nested_value in value
        )
    return True


def _is_unicode(text: str) -> bool:
    try:
        text.encode("utf-16")  # This check is faster than UTF-8 encoding or a regex.
    except UnicodeEncodeError:  # The text contains a lone surrogate.
        return False
    return True


def _normalise_value(value: object, schema: Schema, root_schema: Schema) -> object:
    """Decode lists and objects passed as JSON text, and drop nulls in optional fields."""
    alternative_schemas = _list_alternatives(schema, root_schema)
    allowed_types = {alternative_schema.get("type") for alternative_schema in alternative_schemas}
    if (
        isinstance(value, str)
        and allowed_types & {"array", "object"}
        and not allowed_types & {"string", None}
    ):
        value = _decode_json(value)
    if isinstance(value, float) and "integer" in allowed_types and value.is_integer():
        return int(value)
    if isinstance(value, list | tuple):
        item_schema: Schema = next(
            (
                alternative_schema["items"]
                for alternative_schema in alternative_schemas
                if "items" in alternative_schema
            ),
            {},
        )
        return [_normalise_value(nested_value, item_schema, root_schema) for nested_value in value]
    if not isinstance(value, Mapping):
        return value

    object_schemas = [
        alternative_schema
        for alternative_schema in alternative_schemas
        if "properties" in alternative_schema
    ]
    if not object_schemas:
        return dict(value)
    object_schema = max(
        object_schemas,
        key=lambda alternative_schema: len(alternative_schema["properties"].keys() & value.keys()),
    )
    property_schemas = object_schema["properties"]
    normalised_object = {}
    for key, nested_value in value.items():
        if key not in property_schemas:
            normalised_object[key] = nested_value
        elif nested_value is not None or key in object_schema.get("required", ()):
            normalised_object[key] = _normalise_value(
                nested_value, property_schemas[key], root_schema
            )
    return normalised_object


def _list_alternatives(schema: Schema, root_schema: Schema) -> list[Schema]:
    """Return the alternatives that `schema` allows, with `$ref` resolved."""
    if not isinstance(schema, Mapping):  # JSON Schema allows a boolean as a schema.
        return [{}]
    if "$ref" in schema:
        return _list_alternatives(
            root_schema.get("$defs", {}).get(schema["$ref"].rpartition("/")[2], {}), root_schema
        )
    if alternatives := schema.get("anyOf") or schema.get("oneOf"):
        return [
            alternative_schema
            for subschema in alternatives
            for alternative_schema in _list_alternatives(subschema, root_schema)
        ]
    if isinstance(schema.get("type"), list):
        return [{**schema, "type": type_name} for type_name in schema["type"]]
    return [schema]


def _count_bytes(value: object) -> int:
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    return len(value.encode())


def _is_rule_satisfied(rule: CountRule | WhenRule, argument_values: Mapping[str, object]) -> bool:
    if isinstance(rule, CountRule):
        return 1 <= sum(name in argument_values for name in rule.names) <= rule.at_most
    if argument_values.get(rule.when) not in rule.values:
        return True
    if rule.name not in argument_values:
        return rule.allowed is not None
    return rule.allowed is None or argument_values[rule.name] in rule.allowed
