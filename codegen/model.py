"""The emitters' data model: the validated schemas, with references resolved."""

from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

NOTICE = "Generated from schema/ by `make codegen`. Do not edit."

# The JSON Schema keywords that every model provider accepts.
MODEL_VISIBLE_KEYWORDS = ("type", "description", "enum", "items", "minItems", "minimum", "maximum")


class CodegenError(Exception):
    """Code generation failed. The message includes the location of the error."""


def to_pascal_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def to_camel_case(name: str) -> str:
    first_word, _, remaining_words = name.partition("_")
    return first_word + to_pascal_case(remaining_words)


def get_referenced_name(schema: Json) -> str:
    return str(schema["$ref"]).removeprefix("#/$defs/")


@dataclass(frozen=True)
class Argument:
    """The name, schema and validation metadata of a tool argument."""

    name: str
    required: bool
    schema: Json
    enum_name: str | None
    pattern: str | None
    aliases: tuple[str, ...]
    max_bytes: int | None
    expected: str

    @property
    def visible_schema(self) -> Json:
        """The subset of `schema` that is sent to a model."""
        visible_schema = {
            keyword: self.schema[keyword]
            for keyword in MODEL_VISIBLE_KEYWORDS
            if keyword in self.schema
        }
        if self.schema.get("default", "") != "":
            visible_schema["description"] += f" Default: {self.schema['default']}."
        return visible_schema


@dataclass(frozen=True)
class CountRule:
    """Requires at least one of the arguments in `names`, and at most `at_most`."""

    names: tuple[str, ...]
    at_most: int

    @property
    def error_message(self) -> str:
        quantifier = "exactly" if self.at_most == 1 else "at least"
        return f"{' or '.join(self.names)}: {quantifier} one is required"


@dataclass(frozen=True)
class WhenRule:
    """If `when` is in `values`, `name` is required or, if `allowed` is set, must be in it."""

    when: str
    values: tuple[str, ...]
    name: str
    allowed: tuple[str, ...] | None

    @property
    def error_message(self) -> str:
        requirement = f"must be {' or '.join(self.allowed)}" if self.allowed else "is required"
        return f"{self.name}: {requirement} when {self.when} is {' or '.join(self.values)}"


@dataclass(frozen=True)
class Tool:
    """The definition of a platform tool: its arguments, capability and rules."""

    name: str
    description: str
    category: str
    capability: str | None
    effect: str
    writes: bool
    room_scoped: bool
    arguments: tuple[Argument, ...]
    rules: tuple[CountRule | WhenRule, ...]

    @property
    def method(self) -> str:
        return self.name.removeprefix("band_")

    @property
    def input_name(self) -> str:
        return to_pascal_case(self.method) + "Input"

    @property
    def required(self) -> list[str]:
        return [argument.name for argument in self.arguments if argument.required]

    @property
    def visible_properties(self) -> Json:
        return {argument.name: argument.visible_schema for argument in self.arguments}


@dataclass(frozen=True)
class Text:
    """A prompt template. `parts` pairs each literal with the placeholder that follows it."""

    name: str
    parts: tuple[tuple[str, str | None], ...]

    @property
    def placeholders(self) -> list[str]:
        return list(dict.fromkeys(name for _, name in self.parts if name))


@dataclass(frozen=True)
class Source:
    """The parsed schema data from which the emitters generate code."""

    version: str
    settings: Json
    enums: dict[str, list[str]]
    tools: tuple[Tool, ...]
    shapes: Json
    limits: Json
    texts: tuple[Text, ...]

    @property
    def name_sets(self) -> dict[str, list[str]]:
        categories_by_group = {
            name.removesuffix("s").upper(): [name] for name in self.settings["categories"]
        }
        categories_by_group["BASE"] = self.settings["baseCategories"]
        categories_by_group["ALL"] = self.settings["categories"]
        return {
            f"{group_name}_TOOL_NAMES": [
                tool.name for tool in self.tools if tool.category in categories
            ]
            for group_name, categories in categories_by_group.items()
        }

    @property
    def capability_flags(self) -> dict[str, str]:
        capabilities = self.settings["capabilities"].items()
        return {name: entry["flag"] for name, entry in capabilities if "flag" in entry}

    def get_capability_defaults(self, language: str) -> dict[str, list[str]]:
        capability_defaults = self.settings["defaults"]
        return {**capability_defaults, "adapter": capability_defaults["adapter"][language]}
