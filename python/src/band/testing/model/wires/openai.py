"""Code shared by both OpenAI APIs: errors, function tools and strict schema validation."""

from band.testing.model.request import Image, Json, Tool
from band.testing.model.response import ModelResponse
from band.testing.model.steps import Fail, Say
from band.testing.model.wires.base import (
    Wire,
    find_duplicates,
    require_condition,
    require_match,
    walk_subschemas,
)

NAME_PATTERN = r"[a-zA-Z0-9_-]{1,64}"

_INVALID_REQUEST_ERROR = "invalid_request_error"
_ERROR_BY_FAIL_KIND = {
    "overloaded": (503, "server_error", "server_is_overloaded", "The engine is overloaded."),
    "rate_limited": (429, "requests", "rate_limit_exceeded", "Rate limit reached."),
    "out_of_credit": (429, "insufficient_quota", "insufficient_quota", "You exceeded your quota."),
    "bad_key": (401, _INVALID_REQUEST_ERROR, "invalid_api_key", "Incorrect API key provided."),
    "unknown_model": (404, _INVALID_REQUEST_ERROR, "model_not_found", "The model does not exist."),
    "context_too_long": (
        400,
        _INVALID_REQUEST_ERROR,
        "context_length_exceeded",
        "The input is too long.",
    ),
    "server_error": (500, "server_error", None, "The server had an error."),
    "bad_request": (400, _INVALID_REQUEST_ERROR, None, "Invalid request."),
}
_UNSUPPORTED_STRICT_KEYWORDS = {
    *("allOf", "oneOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas"),
    *("propertyNames", "unevaluatedProperties", "minProperties", "maxProperties"),
    *("uniqueItems", "contains", "minContains", "maxContains", "unevaluatedItems"),
}
_STRICT_FORMATS = {
    *("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
}


class OpenAIWire(Wire):
    provider = "openai"

    def build_error(self, failure: Fail) -> tuple[int, Json]:
        status, error_type, code, message = _ERROR_BY_FAIL_KIND[failure.kind]
        error = {
            "message": failure.message or message,
            "type": error_type,
            "param": None,
            "code": code,
        }
        return status, {"error": error}

    def format_context_overflow(self, token_count: int, limit: int) -> str:
        return (
            f"This model's maximum context length is {limit} tokens. "
            f"However, your messages resulted in {token_count} tokens."
        )


def read_tool(tool_type: str, definition: Json, namespace: str | None = None) -> Tool:
    """Parse and validate the `definition` of a `function` or `custom` tool."""
    name = definition["name"]
    require_match(NAME_PATTERN, name, "Invalid tool name")
    schema = definition.get("parameters") or {}
    is_strict = bool(definition.get("strict"))
    error_prefix = f"Invalid schema for function '{name}'"
    require_condition(
        not schema or schema.get("type") == "object", f"{error_prefix}: type must be 'object'."
    )
    require_condition(
        schema.keys().isdisjoint(["oneOf", "anyOf", "allOf", "enum", "not"]),
        f"{error_prefix}: oneOf, anyOf, allOf, enum and not are not allowed at the top level.",
    )
    for path, subschema in walk_subschemas(schema, "parameters") if schema else ():
        location = f"{error_prefix}: In context={path}"
        has_items = subschema.get("type") != "array" or "items" in subschema
        require_condition(has_items, f"{location}, array schema missing items.")
        if is_strict:
            _validate_strict_schema(subschema, location)
    description = definition.get("description") or ""
    return Tool(name, description, schema, is_strict, namespace, freeform=tool_type == "custom")


def require_unique_tools(tools: list[Tool]) -> None:
    """Reject the request if two `tools` have the same name and namespace."""
    duplicate_names = [
        name for _, name in find_duplicates((tool.namespace, tool.name) for tool in tools)
    ]
    require_condition(
        not duplicate_names, f"Tool names must be unique: {', '.join(duplicate_names)}"
    )


def read_image(url: str) -> Image:
    """Parse `url`, a remote URL or a data URL, into an `Image`."""
    if not url.startswith("data:"):
        return Image(url=url)
    media_type, _, base64_data = url.removeprefix("data:").partition(";base64,")
    return Image(media_type, base64_data)


def get_refusal_text(model_response: ModelResponse) -> str | None:
    """Return the refusal text, which replaces the response text, or None if not a refusal."""
    if model_response.stop != "refusal":
        return None
    return model_response.get_text(Say) or "I can't help with that."


def _validate_strict_schema(subschema: Json, location: str) -> None:
    for keyword in subschema:
        require_condition(
            keyword not in _UNSUPPORTED_STRICT_KEYWORDS,
            f"{location}, '{keyword}' is not permitted.",
        )
    require_condition(
        subschema.keys() & {"type", "anyOf", "$ref"}, f"{location}, schema must have a 'type' key."
    )
    require_condition(
        "$ref" not in subschema or len(subschema) == 1,
        f"{location}, $ref cannot have other keywords.",
    )
    if "format" in subschema:
        require_condition(
            subschema["format"] in _STRICT_FORMATS,
            f"{location}, '{subschema['format']}' is not a format.",
        )
    schema_types = subschema.get("type", [])
    if "object" in ([schema_types] if isinstance(schema_types, str) else schema_types):
        require_condition(
            subschema.get("additionalProperties") is False,
            f"{location}, 'additionalProperties' is required to be supplied and to be false.",
        )
        mismatched_keys = set(subschema.get("properties", {})) ^ set(subschema.get("required", []))
        require_condition(
            not mismatched_keys,
            f"{location}, 'required' must list exactly the keys in properties: "
            f"{sorted(mismatched_keys)}.",
        )
