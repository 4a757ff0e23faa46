"""Reads a config model's fields from environment variables."""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from types import UnionType
from typing import Any, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo


def add_variables(model: type[BaseModel], prefix: str, explicit_fields: Any) -> Any:
    """Return `explicit_fields` plus each other field of `model` set by `<prefix><FIELD>`."""
    if not isinstance(explicit_fields, dict):
        return explicit_fields
    field_values = dict(explicit_fields)
    for name, field in model.model_fields.items():
        variable_name = prefix + name.upper().removeprefix(prefix)
        if name not in field_values and (text := os.environ.get(variable_name)):
            field_values[name] = _decode_variable(variable_name, text, field)
    return field_values


def _decode_variable(variable_name: str, text: str, field: FieldInfo) -> object:
    """Parse `text` as JSON for a list or mapping `field`. Pydantic converts it for other fields."""
    # A validator's `json_schema_input_type` lists types accepted besides `field.annotation`.
    input_types = [
        getattr(constraint, "json_schema_input_type", None) for constraint in field.metadata
    ]
    accepted_types = {
        member_type
        for constraint in (field.annotation, *input_types)
        for member_type in _list_types(constraint)
    }
    if not any(issubclass(member_type, Collection) for member_type in accepted_types - {str}):
        return text
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), list | dict):
            return value
    if str in accepted_types:
        return text
    json_type = "object" if dict in accepted_types else "array"
    raise ValueError(f"{variable_name} must be a JSON {json_type}, with strings in double quotes.")


def _list_types(annotation: object) -> list[type]:
    """Return the classes in `annotation`, flattening unions and dropping type arguments."""
    origin_type = get_origin(annotation) or annotation
    if origin_type in (Union, UnionType):
        return [
            member_type
            for type_argument in get_args(annotation)
            for member_type in _list_types(type_argument)
        ]
    return [origin_type] if isinstance(origin_type, type) else []
