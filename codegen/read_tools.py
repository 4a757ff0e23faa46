"""Parse tools.schema.json into `Tool` objects, validating what the meta-schema cannot."""

import keyword
import re
from collections.abc import Collection, Iterable, Iterator

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from codegen.model import (
    Argument,
    CodegenError,
    CountRule,
    Json,
    Tool,
    WhenRule,
    get_referenced_name,
)

SCHEMA_FILE_NAME = "tools.schema.json"

KEYWORDS_BY_TYPE = {
    "string": ("enum", "pattern", "minLength"),
    "integer": ("minimum", "maximum"),
    "number": ("minimum", "maximum"),
    "array": ("items", "minItems"),
    "boolean": (),
    "object": (),
}


def read_tools(schema: Json, limits: Json) -> tuple[Tool, ...]:
    """Return the tools of `schema` in order. `schema` must conform to the meta-schema."""
    settings = schema["x-band"]
    _validate_settings(settings)
    definitions = schema["$defs"]
    shared_definitions = {
        name: entry for name, entry in definitions.items() if not name.startswith("band_")
    }
    return tuple(
        _read_tool(name, definition, settings, shared_definitions, limits)
        for name, definition in definitions.items()
        if name not in shared_definitions
    )


def require_valid_names(location: str, names: Iterable[str], valid_names: Collection[str]) -> None:
    for name in names:
        if name not in valid_names:
            raise CodegenError(f"{location}: '{name}' is not one of {', '.join(valid_names)}")


def _validate_settings(settings: Json) -> None:
    location = f"{SCHEMA_FILE_NAME}: x-band"
    require_valid_names(
        f"{location}.baseCategories", settings["baseCategories"], settings["categories"]
    )
    defaults = settings["defaults"]
    default_sets = {name: defaults[name] for name in ("link", "accessor")}
    default_sets |= {
        f"adapter.{language}": names for language, names in defaults["adapter"].items()
    }
    for name, capabilities in default_sets.items():
        require_valid_names(f"{location}.defaults.{name}", capabilities, settings["capabilities"])


def _read_tool(
    name: str, definition: Json, settings: Json, shared_definitions: Json, limits: Json
) -> Tool:
    location = f"{SCHEMA_FILE_NAME}: {name}"
    band_extension = definition["x-band"]
    require_valid_names(
        f"{location}.x-band.category", [band_extension["category"]], settings["categories"]
    )
    if "capability" in band_extension:
        require_valid_names(
            f"{location}.x-band.capability",
            [band_extension["capability"]],
            settings["capabilities"],
        )
    required_names = definition.get("required", [])
    require_valid_names(f"{location}.required", required_names, definition["properties"])
    arguments = {
        field: _read_argument(
            f"{location}.{field}",
            field,
            field in required_names,
            schema,
            shared_definitions,
            limits,
        )
        for field, schema in definition["properties"].items()
    }
    return Tool(
        name=name,
        description=definition["description"],
        category=band_extension["category"],
        capability=band_extension.get("capability"),
        effect=band_extension["effect"],
        writes=band_extension["writes"],
        room_scoped=band_extension["roomScoped"],
        arguments=tuple(arguments.values()),
        rules=tuple(_read_rules(location, definition, arguments)),
    )


def _read_argument(
    location: str,
    name: str,
    required: bool,
    property_schema: Json,
    shared_definitions: Json,
    limits: Json,
) -> Argument:
    if keyword.iskeyword(name):
        raise CodegenError(f"{location}: an argument name cannot be a Python keyword")
    base_schema: Json = {}
    if "$ref" in property_schema:
        require_valid_names(location, [get_referenced_name(property_schema)], shared_definitions)
        base_schema = shared_definitions[get_referenced_name(property_schema)]
        if duplicate_keys := sorted(
            base_schema.keys() & property_schema.keys() - {"description", "default", "x-band"}
        ):
            raise CodegenError(
                f"{location}: {duplicate_keys[0]} is already set by {property_schema['$ref']}"
            )
    band_extension = base_schema.get("x-band", {}) | property_schema.get("x-band", {})
    schema = {
        key: value
        for key, value in (base_schema | property_schema).items()
        if key not in ("$ref", "x-band")
    }
    pattern = band_extension.get("unicodePattern", schema.get("pattern"))
    _validate_argument(location, schema)
    if pattern and "expected" not in band_extension:
        raise CodegenError(f"{location}: `pattern` requires x-band.expected for its error message")

    value_description = band_extension.get("expected") or _describe_valid_value(schema)
    max_bytes = None
    if "maxBytes" in band_extension:
        require_valid_names(f"{location}.x-band.maxBytes", [band_extension["maxBytes"]], limits)
        max_bytes = limits[band_extension["maxBytes"]]["value"]
        value_description += f" (at most {max_bytes} bytes)"
    return Argument(
        name=name,
        required=required,
        schema=schema,
        enum_name=get_referenced_name(property_schema) if "enum" in base_schema else None,
        pattern=pattern,
        aliases=tuple(band_extension.get("aliases", ())),
        max_bytes=max_bytes,
        expected=value_description,
    )


def _validate_argument(location: str, schema: Json) -> None:
    for required_key in (
        "type",
        "description",
        *(["items"] if schema.get("type") == "array" else []),
    ):
        if required_key not in schema:
            raise CodegenError(f"{location}: '{required_key}' is missing")
    allowed_keywords = ("type", "description", "default", *KEYWORDS_BY_TYPE[schema["type"]])
    require_valid_names(location, schema, allowed_keywords)
    try:
        re.compile(schema.get("pattern", ""))
    except re.error as error:
        raise CodegenError(f"{location}.pattern: {error}") from error
    if "default" in schema and (
        validation_error := best_match(Draft202012Validator(schema).iter_errors(schema["default"]))
    ):
        raise CodegenError(f"{location}.default: {validation_error.message}")


def _describe_valid_value(schema: Json) -> str:
    """Describe a valid value of `schema`, as a phrase that completes "must be ..."."""
    if "enum" in schema:
        return " or ".join(schema["enum"])
    type_description = {
        "string": "text that is not empty" if "minLength" in schema else "text",
        "integer": "a whole number",
        "number": "a number",
        "boolean": "true or false",
        "array": "a list of strings",
        "object": "an object",
    }[schema["type"]]
    if "minItems" in schema:
        return f"a list of {schema['minItems']} or more strings"
    label_by_keyword = {"minimum": "from", "maximum": "up to"}
    return " ".join(
        [
            type_description,
            *(f"{label} {schema[key]}" for key, label in label_by_keyword.items() if key in schema),
        ]
    )


def _read_rules(
    location: str, definition: Json, arguments: dict[str, Argument]
) -> Iterator[CountRule | WhenRule]:
    for key in ("oneOf", "anyOf"):
        if names := tuple(
            alternative_schema["required"][0] for alternative_schema in definition.get(key, ())
        ):
            require_valid_names(f"{location}.{key}", names, arguments)
            yield CountRule(names, at_most=1 if key == "oneOf" else len(names))

    def read_enum(clause: Json) -> tuple[str, tuple[str, ...]]:
        ((name, schema),) = clause["properties"].items()
        require_valid_names(f"{location}.allOf", [name], arguments)
        valid_names = arguments[name].schema.get("enum", ())
        require_valid_names(f"{location}.allOf.{name}", schema["enum"], valid_names)
        return name, tuple(schema["enum"])

    for condition in definition.get("allOf", ()):
        condition_argument, condition_values = read_enum(condition["if"])
        if condition["if"]["required"] != [condition_argument]:
            raise CodegenError(
                f"{location}.allOf.{condition_argument}: 'if' must require only this argument"
            )
        then_clause = condition["then"]
        if "required" in then_clause:
            require_valid_names(f"{location}.allOf", then_clause["required"], arguments)
            yield WhenRule(
                condition_argument, condition_values, then_clause["required"][0], allowed=None
            )
        else:
            yield WhenRule(condition_argument, condition_values, *read_enum(then_clause))
