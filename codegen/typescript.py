"""Generate typescript/src/generated. Biome formats the code afterwards."""

import json
from dataclasses import asdict

from codegen.model import (
    NOTICE,
    Argument,
    Json,
    Source,
    Text,
    Tool,
    get_referenced_name,
    to_camel_case,
)

TYPESCRIPT_TYPE_BY_JSON_TYPE = {
    "string": "string",
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "object": "Record<string, unknown>",
    "null": "null",
}

VALIDATOR_BY_JSON_TYPE = {
    "string": "z.string()",
    "integer": "z.int()",
    "number": "z.number()",
    "boolean": "z.boolean()",
    "array": "z.array(z.string())",
    "object": "z.record(z.string(), z.unknown())",
}


def emit_files(source: Source) -> dict[str, str]:
    """Return the text of each generated file by path."""
    blocks_by_module = {
        "inputs": _render_inputs(source),
        "limits": [_render_limit(name, limit) for name, limit in source.limits.items()],
        "platform": [_render_interface(name, shape) for name, shape in source.shapes.items()],
        "texts": [_render_text(text) for text in source.texts],
        "tools": _render_tools(source),
        "validators": _render_validators(source),
        "version": [f"export const VERSION = {_render_literal(source.version)};"],
    }
    return {
        f"typescript/src/generated/{name}.ts": "\n\n".join([f"// {NOTICE}", *code_blocks]) + "\n"
        for name, code_blocks in blocks_by_module.items()
    }


def _render_literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _render_comment(text: str) -> str:
    return "/** " + text.replace("*/", "* /") + " */\n"


def _render_union(literal_values: list[str]) -> str:
    return " | ".join(map(_render_literal, literal_values))


def _render_block(lines: list[str]) -> str:
    return "{\n" + "\n".join(lines) + "\n}"


def _render_type(schema: Json) -> str:
    if "$ref" in schema:
        return get_referenced_name(schema)
    if "enum" in schema:
        return _render_union(schema["enum"])
    if "anyOf" in schema:
        return " | ".join(map(_render_type, schema["anyOf"]))
    if isinstance(schema["type"], list):
        return " | ".join(
            _render_type({**schema, "type": type_name}) for type_name in schema["type"]
        )
    return (
        f"({_render_type(schema['items'])})[]"
        if schema["type"] == "array"
        else TYPESCRIPT_TYPE_BY_JSON_TYPE[schema["type"]]
    )


def _render_inputs(source: Source) -> list[str]:
    return [
        *(
            f"export type {name} = {_render_union(literal_values)};"
            for name, literal_values in source.enums.items()
        ),
        *map(_render_input, source.tools),
        _render_comment("Each tool's arguments, by the tool's name.")
        + "export interface ToolInputs "
        + _render_block([f"{tool.name}: {tool.input_name};" for tool in source.tools]),
    ]


def _render_input(tool: Tool) -> str:
    field_declarations = [
        _render_comment(argument.visible_schema["description"])
        + f"{argument.name}{'' if argument.required else '?'}: "
        + f"{argument.enum_name or _render_type(argument.schema)};"
        for argument in tool.arguments
    ]
    body = _render_block(field_declarations) if field_declarations else "Record<string, never>"
    return f"{_render_comment(tool.description)}export type {tool.input_name} = {body};"


def _render_validators(source: Source) -> list[str]:
    entries = [
        f"{tool.name}: () => z.object({{"
        + ", ".join(
            f"{argument.name}: {_render_validator(argument)}" for argument in tool.arguments
        )
        + "}),"
        for tool in source.tools
    ]
    return [
        'import * as z from "zod";\nimport type { ToolInputs } from "./inputs.js";',
        _render_comment(
            "A validator factory for each tool, so that no validator is built on import."
        )
        + "export const VALIDATORS: "
        + "{ [Name in keyof ToolInputs]: () => z.ZodType<ToolInputs[Name]> } = "
        + _render_block(entries),
    ]


def _render_validator(argument: Argument) -> str:
    schema = argument.schema
    code = (
        f"z.enum({_render_literal(schema['enum'])})"
        if "enum" in schema
        else VALIDATOR_BY_JSON_TYPE[schema["type"]]
    )
    method_by_keyword = {"minLength": "min", "minItems": "min", "minimum": "min", "maximum": "max"}
    code += "".join(
        f".{method}({schema[keyword]})"
        for keyword, method in method_by_keyword.items()
        if keyword in schema
    )
    if argument.pattern:
        code += ".regex(/" + argument.pattern.replace("/", r"\/") + "/u)"
    if argument.required:
        return code
    if "default" in schema:
        return f"{code}.default({_render_literal(schema['default'])})"
    return f"{code}.optional()"


def _render_tools(source: Source) -> list[str]:
    settings = source.settings
    model_entries = [
        f"{tool.name}: "
        + _render_literal(
            {
                "description": tool.description,
                "properties": tool.visible_properties,
                "required": tool.required,
            }
        )
        + ","
        for tool in source.tools
    ]
    capability_defaults = source.get_capability_defaults("typescript")
    method_signatures = [
        f"{to_camel_case(tool.method)}(input: inputs.{tool.input_name}): Promise<unknown>;"
        for tool in source.tools
    ]
    return [
        'import type { GenericToolSpec, ToolModel } from "../tool-spec.js";',
        'import type * as inputs from "./inputs.js";',
        'export type * from "../tool-spec.js";',
        "export type ToolName = keyof inputs.ToolInputs;",
        f"export type ToolCategory = {_render_union(settings['categories'])};",
        f"export type Capability = {_render_union(list(settings['capabilities']))};",
        "export type ToolSpec<Name extends ToolName = ToolName> = "
        + "GenericToolSpec<Name, PlatformToolMethod, ToolCategory, Capability>;",
        _render_comment("One method per tool, so that a tool with no method fails type checking.")
        + f"export interface PlatformToolMethods {_render_block(method_signatures)}",
        "export type PlatformToolMethod = keyof PlatformToolMethods;",
        f"export const MCP_SERVER_NAME = {_render_literal(settings['mcpServerName'])};",
        f"export const MCP_TOOL_PREFIX = {_render_literal(settings['mcpToolPrefix'])};",
        "export const CAPABILITY_FLAGS: Partial<Record<Capability, string>> = "
        + _render_literal(source.capability_flags),
        "export const CAPABILITY_DEFAULTS: "
        + f"Record<{_render_union(list(capability_defaults))}, ReadonlySet<Capability>> = "
        + _render_block(
            [
                f"{name}: new Set({_render_literal(names)}),"
                for name, names in capability_defaults.items()
            ]
        ),
        f"export const TOOL_MODELS: Record<ToolName, ToolModel> = {_render_block(model_entries)}",
        "export const TOOLS: { [Name in ToolName]: ToolSpec<Name> } = "
        + _render_block(
            [f"{tool.name}: {_render_literal(_build_tool_spec(tool))}," for tool in source.tools]
        ),
        *(
            f"export const {name} = new Set<string>({_render_literal(tools)});"
            for name, tools in source.name_sets.items()
        ),
    ]


def _build_tool_spec(tool: Tool) -> Json:
    def build_argument_spec(argument: Argument) -> Json:
        options = {"aliases": argument.aliases, "maxBytes": argument.max_bytes}
        return {"expected": argument.expected} | {
            field: value for field, value in options.items() if value
        }

    return {
        "name": tool.name,
        "method": to_camel_case(tool.method),
        "category": tool.category,
        "capability": tool.capability,
        "effect": tool.effect,
        "writes": tool.writes,
        "roomScoped": tool.room_scoped,
        "arguments": {argument.name: build_argument_spec(argument) for argument in tool.arguments},
        "rules": [
            {to_camel_case(field_name): value for field_name, value in asdict(rule).items()}
            | {"errorMessage": rule.error_message}
            for rule in tool.rules
        ],
    }


def _render_interface(name: str, shape: Json) -> str:
    field_declarations = [
        f"{field}{'' if field in shape.get('required', ()) else '?'}: {_render_type(schema)};"
        for field, schema in shape["properties"].items()
    ]
    interface_body = _render_block(field_declarations)
    return f"{_render_comment(shape['description'])}export interface {name} {interface_body}"


def _render_limit(name: str, limit: Json) -> str:
    value = _render_literal(limit["value"])
    if isinstance(limit["value"], list):
        name, value = f"{name}: ReadonlySet<string>", f"new Set({value})"
    return f"{_render_comment(limit['description'])}export const {name} = {value};"


def _render_text(text: Text) -> str:
    template = "".join(
        _escape_template_literal(literal) + (f"${{{to_camel_case(name)}}}" if name else "")
        for literal, name in text.parts
    )
    if not text.placeholders:
        full_text = "".join(literal for literal, _ in text.parts)
        value = f"`{template}`" if "\n" in full_text else _render_literal(full_text)
        return f"export const {text.name.upper()} = {value};"
    placeholder_names = [to_camel_case(name) for name in text.placeholders]
    parameter = (
        f"{{ {', '.join(placeholder_names)} }}: Record<{_render_union(placeholder_names)}, unknown>"
    )
    return (
        f"export function {to_camel_case(text.name)}({parameter}): string {{return `{template}`;}}"
    )


def _escape_template_literal(literal: str) -> str:
    return literal.translate(
        {ord(character): "\\" + character for character in "\\`$"} | {ord("\r"): r"\r"}
    )
