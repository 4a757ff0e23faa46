"""Generate band.generated. Ruff formats the code afterwards."""

import json
from dataclasses import asdict

from datamodel_code_generator import (
    DataModelType,
    InputFileType,
    LiteralType,
    PythonVersion,
    generate,
)

from codegen.model import NOTICE, Argument, Json, Source, Text, Tool

# JavaScript cannot represent larger integers, and both SDKs must validate identically.
SAFE_INTEGERS = {"minimum": 1 - 2**53, "maximum": 2**53 - 1}

PYTHON_TYPE_BY_JSON_TYPE = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "array": "list[str]",
    "object": "dict[str, Any]",
}

TOOL_TYPE_NAMES = ("ArgumentSpec", "CountRule", "ToolSpec", "TurnEffect", "WhenRule")


def emit_files(source: Source) -> dict[str, str]:
    """Return the text of each generated file by path."""
    modules_by_name = {
        "__init__": ("Python code generated from the schemas.", ""),
        "inputs": ("The arguments of each platform tool.", _render_inputs(source)),
        "limits": ("The platform's limits and fixed values.", _render_limits(source.limits)),
        "platform": (
            "Models of the platform's response and event payloads.",
            _render_models(source.shapes, "WireModel"),
        ),
        "texts": (
            "Prompt and error templates that are sent to models.",
            "\n\n".join(map(_render_text, source.texts)),
        ),
        "tools": ("The platform tools, their groups and the defaults.", _render_tools(source)),
        "version": ("The version of the SDK.", f"__version__ = {source.version!r}"),
    }
    return {
        f"python/src/band/generated/{name}.py": (
            f'# {NOTICE}\n# ruff: noqa: E501, RUF012\n"""{summary}"""\n\n{code}\n'
        )
        for name, (summary, code) in modules_by_name.items()
    }


def _render_models(definitions: Json, base_class: str, aliases: Json | None = None) -> str:
    code = generate(
        json.dumps({"$defs": definitions}),
        input_file_type=InputFileType.JsonSchema,
        output_model_type=DataModelType.PydanticV2BaseModel,
        target_python_version=PythonVersion.PY_313,
        base_class=f"band.model_bases.{base_class}",
        aliases=aliases,
        enum_field_as_literal=LiteralType.All,
        field_constraints=True,
        skip_root_model=True,
        strict_nullable=True,
        use_default_kwarg=True,
        use_schema_description=True,
        use_single_line_docstring=True,
        use_type_alias=True,
        disable_future_imports=True,
        custom_file_header="# The models come from datamodel-code-generator.",
        formatters=[],
    )
    return str(code)


def _render_inputs(source: Source) -> str:
    definitions: Json = {
        name: {"type": "string", "enum": enum_values} for name, enum_values in source.enums.items()
    }
    aliases = {}
    for tool in source.tools:
        definitions[tool.input_name] = {
            "type": "object",
            "description": tool.description,
            "properties": {
                argument.name: _build_field_schema(argument) for argument in tool.arguments
            },
            "required": tool.required,
        }
        for argument in tool.arguments:
            if argument.aliases:
                aliases[f"{tool.input_name}.{argument.name}"] = [argument.name, *argument.aliases]
    return _render_models(definitions, "InputModel", aliases)


def _build_field_schema(argument: Argument) -> Json:
    schema = argument.schema
    if argument.enum_name:
        schema_annotations: Json = {
            keyword: schema[keyword] for keyword in ("description", "default") if keyword in schema
        }
        return {"$ref": f"#/$defs/{argument.enum_name}", **schema_annotations}
    if argument.pattern:
        return {**schema, "pattern": argument.pattern}
    return SAFE_INTEGERS | schema if schema["type"] == "integer" else schema


def _render_tools(source: Source) -> str:
    rendered_defaults = "".join(
        f"{name!r}: {_render_frozenset(capabilities)},"
        for name, capabilities in source.get_capability_defaults("python").items()
    )
    rendered_specs = "".join(f"{tool.name!r}: {_render_tool_spec(tool)}," for tool in source.tools)
    return "\n\n".join(
        [
            "from typing import Any, Literal, Protocol",
            "from band.generated import inputs",
            *(f"from band.tool_spec import {name} as {name}" for name in TOOL_TYPE_NAMES),
            f"MCP_SERVER_NAME = {source.settings['mcpServerName']!r}",
            f"MCP_TOOL_PREFIX = {source.settings['mcpToolPrefix']!r}",
            f"CAPABILITY_FLAGS: dict[str, str] = {source.capability_flags!r}",
            f"CAPABILITY_DEFAULTS: dict[str, frozenset[str]] = {{{rendered_defaults}}}",
            f"TOOLS: dict[str, ToolSpec] = {{{rendered_specs}}}",
            "TOOL_MODELS = {name: spec.input_model for name, spec in TOOLS.items()}",
            *(f"{name} = {_render_frozenset(tools)}" for name, tools in source.name_sets.items()),
            "class PlatformToolMethods(Protocol):",
            '    """One method per tool, so that a tool with no method fails type checking."""',
            *map(_render_method, source.tools),
        ]
    )


def _render_frozenset(names: list[str]) -> str:
    return f"frozenset({{{', '.join(map(repr, names))}}})" if names else "frozenset[str]()"


def _render_tool_spec(tool: Tool) -> str:
    parameters_schema = {
        "type": "object",
        "properties": tool.visible_properties,
        "required": tool.required,
    }
    arguments = ", ".join(
        f"{argument.name!r}: {_render_argument_spec(argument)}" for argument in tool.arguments
    )
    rendered_rules = "".join(
        f"{type(rule).__name__}("
        f"{_render_keywords({**asdict(rule), 'error_message': rule.error_message})}),"
        for rule in tool.rules
    )
    return f"""ToolSpec(
        name={tool.name!r},
        method={tool.method!r},
        description={tool.description!r},
        category={tool.category!r},
        capability={tool.capability!r},
        effect=TurnEffect.{tool.effect.upper()},
        writes={tool.writes},
        room_scoped={tool.room_scoped},
        input_model=inputs.{tool.input_name},
        parameters={parameters_schema!r},
        arguments={{{arguments}}},
        rules=({rendered_rules}),
    )"""


def _render_argument_spec(argument: Argument) -> str:
    options = {"aliases": argument.aliases, "max_bytes": argument.max_bytes}
    explicit_options = {name: value for name, value in options.items() if value}
    rendered_keywords = f", {_render_keywords(explicit_options)}" if explicit_options else ""
    return f"ArgumentSpec({argument.expected!r}{rendered_keywords})"


def _render_keywords(value_by_keyword: Json) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in value_by_keyword.items())


def _render_method(tool: Tool) -> str:
    parameters = ["self"]
    is_after_default = False
    for argument in tool.arguments:
        # In Python, a required parameter after an optional parameter must be keyword-only.
        if argument.required and is_after_default and "*" not in parameters:
            parameters.append("*")
        is_after_default |= not argument.required
        parameters.append(_render_parameter(argument))
    return f"    async def {tool.method}({', '.join(parameters)}) -> object: ..."


def _render_parameter(argument: Argument) -> str:
    schema = argument.schema
    annotation = (
        f"Literal{schema['enum']!r}"
        if "enum" in schema
        else PYTHON_TYPE_BY_JSON_TYPE[schema["type"]]
    )
    if argument.enum_name:
        annotation = f"inputs.{argument.enum_name}"
    if argument.required:
        return f"{argument.name}: {annotation}"
    if "default" in schema:
        return f"{argument.name}: {annotation} = {schema['default']!r}"
    return f"{argument.name}: {annotation} | None = None"


def _render_limits(limits: Json) -> str:
    def render_value(value: object) -> str:
        return _render_frozenset(value) if isinstance(value, list) else repr(value)

    return "\n\n".join(
        f"# {limit['description']}\n{name} = {render_value(limit['value'])}"
        for name, limit in limits.items()
    )


def _render_text(text: Text) -> str:
    if not text.placeholders:
        full_text = "".join(literal for literal, _ in text.parts)
        return f"{text.name.upper()} = {_render_string_literal(full_text)}"
    template = "".join(
        literal.replace("{", "{{").replace("}", "}}") + (f"{{{name}}}" if name else "")
        for literal, name in text.parts
    )
    parameters = ", ".join(f"{name}: object" for name in text.placeholders)
    expression = _render_string_literal(template, "f")
    return f"def {text.name}(*, {parameters}) -> str:\n    return {expression}"


def _render_string_literal(text: str, prefix: str = "") -> str:
    lines = text.splitlines(keepends=True) or [""]
    return "(" + "\n".join(prefix + repr(line) for line in lines) + ")"
