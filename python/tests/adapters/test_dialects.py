from datetime import date
from typing import Annotated, Any, Literal

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel, Field, HttpUrl

from band.generated.tools import TOOLS
from band.tools.dialects import ANTHROPIC, GEMINI, OPENAI, to_openai_strict


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = Field(9, gt=0, description="What is left.")


class Dog(BaseModel):
    kind: Literal["dog"]
    born: date


class Home(BaseModel):
    pet: Annotated[Cat | Dog, Field(discriminator="kind")]
    site: HttpUrl | None = None
    # These field names are also JSON Schema keywords.
    title: set[str] = set()
    const: int = 0


class Tree(BaseModel):
    children: list["Tree"]


def test_gemini_schema_omits_references_and_unsupported_keywords():
    schema = GEMINI.translate_schema(Home.model_json_schema())
    assert list(schema["properties"]) == ["pet", "site", "title", "const"]
    assert schema["properties"]["pet"]["anyOf"][0]["properties"] == {
        "kind": {"type": "string", "enum": ["cat"]},
        "lives": {"type": "integer", "default": 9, "description": "What is left."},
    }
    for schema_keyword in "$ref", "$defs", "uniqueItems", "discriminator", "uri":
        assert f"'{schema_keyword}'" not in str(schema)


def test_strict_schema_requires_every_key_and_accepts_null_for_an_optional_one():
    validator = Draft202012Validator(to_openai_strict(Home.model_json_schema()))
    home_instance = {
        "pet": {"kind": "cat", "lives": None},
        "site": None,
        "title": None,
        "const": None,
    }
    assert validator.is_valid(home_instance)
    for pet in (
        None,
        {"kind": "cat"},
        {"kind": "cat", "lives": 0},
        home_instance["pet"] | {"name": "Tom"},
    ):
        assert not validator.is_valid(home_instance | {"pet": pet})


@pytest.mark.parametrize("annotation", [dict[str, int], Any, list[Any], tuple[int, str], Tree])
def test_openai_strict_returns_none_for_unsupported_types(annotation):
    class Arguments(BaseModel):
        value: annotation

    assert to_openai_strict(Arguments.model_json_schema()) is None


@pytest.mark.parametrize("dialect", [ANTHROPIC, OPENAI, GEMINI])
def test_recursive_model_has_an_object_root_and_validates_nested_values(dialect):
    schema = dialect.translate_schema(Tree.model_json_schema())
    assert list(schema["properties"]) == ["children"]
    validator = Draft202012Validator(schema)
    assert validator.is_valid({"children": [{"children": [{"children": []}]}]})
    assert not validator.is_valid({"children": [1]})


@pytest.mark.parametrize("dialect", [ANTHROPIC, OPENAI, GEMINI])
def test_platform_tools_preserve_every_argument(dialect):
    for tool_spec in TOOLS.values():
        assert (
            dialect.translate_schema(tool_spec.parameters)["properties"].keys()
            == tool_spec.arguments.keys()
        )
