"""Validates arguments with jsonschema directly, sharing no code with codegen or the SDKs."""

import json
import re
import unicodedata

from jsonschema import Draft202012Validator, ValidationError, validators

from tests.conformance.arguments.drivers import CHECKOUT

SCHEMA = json.loads((CHECKOUT / "schema/tools.schema.json").read_bytes())
LIMITS = json.loads((CHECKOUT / "schema/platform.schema.json").read_bytes())["x-band"]["limits"]
TOOLS = {name: tool for name, tool in SCHEMA["$defs"].items() if name.startswith("band_")}


def check_pattern(validator, pattern, value, schema):
    # In JSON Schema, `$` matches only at the end. In Python it also matches before a final newline.
    if isinstance(value, str) and not re.search(pattern.replace("$", r"\Z"), value):
        yield ValidationError(f"does not match pattern {pattern!r}")


def check_annotations(validator, annotations, value, schema):
    if "unicodePattern" in annotations and isinstance(value, str):
        unicode_categories = tuple(re.findall(r"\\p\{(\w+)\}", annotations["unicodePattern"]))
        if not any(
            unicodedata.category(character).startswith(unicode_categories) for character in value
        ):
            yield ValidationError(
                f"has no character in the Unicode categories {unicode_categories}"
            )
    if "maxBytes" in annotations:
        compact_json = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        size_bytes = len((value if isinstance(value, str) else compact_json).encode())
        if size_bytes > LIMITS[annotations["maxBytes"]]["value"]:
            yield ValidationError(
                f"has {size_bytes} bytes, which exceeds {annotations['maxBytes']}"
            )


ReferenceValidator = validators.extend(
    Draft202012Validator, {"pattern": check_pattern, "x-band": check_annotations}
)


def is_valid(tool, arguments):
    return ReferenceValidator({"$defs": SCHEMA["$defs"], "$ref": f"#/$defs/{tool}"}).is_valid(
        arguments
    )


def get_fields(tool):
    """Return the schema of each argument of `tool`, with its `$ref` merged in."""
    return {
        name: SCHEMA["$defs"].get(field_schema.get("$ref", "").rpartition("/")[2], {})
        | field_schema
        for name, field_schema in TOOLS[tool]["properties"].items()
    }
