"""Test custom tool arguments. typescript/tests/arguments.test.ts duplicates these cases."""

import json

import pytest
from pydantic import BaseModel

from band.errors import ToolArgumentsError
from band.tools.arguments import parse_custom_arguments


class Options(BaseModel):
    depth: int = 2


class Search(BaseModel):
    query: str
    after: str | None
    tags: list[str] = []
    options: Options | None = None


def test_nulls_yield_defaults_at_any_depth_and_json_text_is_decoded():
    raw_arguments = {"query": "[1]", "after": None, "tags": '["a"]', "options": '{"depth": null}'}
    assert parse_custom_arguments("search", Search, json.dumps(raw_arguments)) == Search(
        query="[1]", after=None, tags=["a"], options=Options(depth=2)
    )


def test_validation_error_names_each_field():
    error_pattern = r"^Invalid arguments for search: query: is required, tags\.0: "
    with pytest.raises(ToolArgumentsError, match=error_pattern):
        parse_custom_arguments("search", Search, {"after": None, "tags": [1]})
