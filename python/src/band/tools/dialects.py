"""Each provider's subset of JSON Schema. Arguments are still validated against the full schema."""

from dataclasses import dataclass, field
from typing import Any

Schema = dict[str, Any]

_SCHEMA_LIST_KEYWORDS = ("anyOf", "oneOf", "allOf", "prefixItems")
_SUBSCHEMA_KEYWORDS = ("items", "additionalProperties")
_FORBIDDEN_ROOT_KEYWORDS = ("anyOf", "oneOf", "allOf", "enum", "not")
_PORTABLE_KEYWORDS = frozenset(
    {"type", "description", "enum", "anyOf", "properties", "required", "additionalProperties"}
    | {"items", "prefixItems", "minItems", "maxItems", "minimum", "maximum", "pattern", "format"}
)


@dataclass(frozen=True)
class Dialect:
    """A provider's subset of JSON Schema."""

    keywords: frozenset[str] | None = None
    """The supported keywords. If set, `$ref` is inlined. None allows every keyword."""
    formats: frozenset[str] = field(default_factory=frozenset)
    """The supported values of `format`. Applies only if `keywords` is set."""

    def translate_schema(self, schema: Schema) -> Schema:
        """Return a copy of a tool's `schema` that this provider accepts."""
        resolved_schema = _resolve_reference(schema, schema) if "$ref" in schema else schema
        root_node = {
            keyword: value
            for keyword, value in resolved_schema.items()
            if keyword not in _FORBIDDEN_ROOT_KEYWORDS
        }
        return {"type": "object", "properties": {}} | self._translate_node(root_node, schema, ())

    def _translate_node(
        self, schema_node: Any, root_schema: Schema, ancestor_refs: tuple[str, ...]
    ) -> Schema:
        if not isinstance(schema_node, dict):  # JSON Schema allows a boolean as a schema.
            return {}
        if self.keywords is not None:
            if schema_ref := schema_node.get("$ref"):
                if schema_ref in ancestor_refs:  # A recursive type cannot be inlined.
                    return {
                        "type": _resolve_reference(schema_node, root_schema).get("type", "object")
                    }
                return self._translate_node(
                    _resolve_reference(schema_node, root_schema),
                    root_schema,
                    (*ancestor_refs, schema_ref),
                )
            schema_node = self._filter_keywords(schema_node, self.keywords)
        translated_node = dict(schema_node)
        for keyword, value in schema_node.items():
            if keyword in ("properties", "$defs"):
                translated_node[keyword] = {
                    name: self._translate_node(subschema, root_schema, ancestor_refs)
                    for name, subschema in value.items()
                }
            elif keyword in _SCHEMA_LIST_KEYWORDS:
                translated_node[keyword] = [
                    self._translate_node(subschema, root_schema, ancestor_refs)
                    for subschema in value
                ]
            elif keyword in _SUBSCHEMA_KEYWORDS and isinstance(value, dict):
                translated_node[keyword] = self._translate_node(value, root_schema, ancestor_refs)
        if translated_node.get("type") == "array":
            translated_node.setdefault("items", {})
        return translated_node

    def _filter_keywords(self, schema_node: Schema, supported_keywords: frozenset[str]) -> Schema:
        filtered_node = {
            keyword: value
            for keyword, value in schema_node.items()
            if keyword in supported_keywords
        }
        if "const" in schema_node:
            filtered_node["enum"] = [schema_node["const"]]
        if "oneOf" in schema_node:
            filtered_node["anyOf"] = schema_node["oneOf"]
        if filtered_node.get("format") not in self.formats:
            filtered_node.pop("format", None)
        return filtered_node


def _resolve_reference(schema_node: Schema, root_schema: Schema) -> Schema:
    """Return the target of the node's `$ref`, overridden by the node's other keywords."""
    schema_ref = schema_node["$ref"]
    target_schema = root_schema
    for path_segment in schema_ref.split("/")[1:]:
        target_schema = target_schema.get(path_segment, {})
    return target_schema | {
        keyword: value for keyword, value in schema_node.items() if keyword != "$ref"
    }


ANTHROPIC = Dialect()
OPENAI = Dialect()
GEMINI = Dialect(
    _PORTABLE_KEYWORDS | {"default", "minLength", "maxLength"},
    frozenset({"date-time", "date", "time"}),
)
PORTABLE = GEMINI
"""The dialect for framework adapters, whose model may be from any provider."""
_OPENAI_STRICT = Dialect(
    _PORTABLE_KEYWORDS | {"exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
    frozenset(
        {"date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
    ),
)


class _NotStrictError(Exception):
    """The schema cannot be expressed in strict mode."""


def to_openai_strict(schema: Schema) -> Schema | None:
    """Convert `schema` for OpenAI's strict mode. Return None if that mode cannot express it.

    Objects allow no additional properties and require every key. Optional keys become nullable.
    """
    try:
        return _make_strict(_OPENAI_STRICT.translate_schema(schema))
    except _NotStrictError:
        return None


def _make_strict(schema_node: Schema) -> Schema:
    if "anyOf" in schema_node:
        return schema_node | {
            "anyOf": [_make_strict(subschema) for subschema in schema_node["anyOf"]]
        }
    if "type" not in schema_node or "prefixItems" in schema_node:
        raise _NotStrictError
    if "array" in schema_node["type"]:
        return schema_node | {"items": _make_strict(schema_node.get("items", {}))}
    if "object" not in schema_node["type"]:
        return schema_node
    if (
        "properties" not in schema_node
        or schema_node.get("additionalProperties", False) is not False
    ):
        raise _NotStrictError
    property_schemas = {
        name: _make_strict(subschema)
        if name in schema_node.get("required", ())
        else _make_nullable(_make_strict(subschema))
        for name, subschema in schema_node["properties"].items()
    }
    return schema_node | {
        "properties": property_schemas,
        "required": list(property_schemas),
        "additionalProperties": False,
    }


def _make_nullable(schema_node: Schema) -> Schema:
    null_schema = {"type": "null"}
    if null_schema in schema_node.get("anyOf", ()):
        return schema_node
    description_fields = {
        keyword: value for keyword, value in schema_node.items() if keyword == "description"
    }
    value = {keyword: value for keyword, value in schema_node.items() if keyword != "description"}
    return description_fields | {"anyOf": [*value.get("anyOf", [value]), null_schema]}
