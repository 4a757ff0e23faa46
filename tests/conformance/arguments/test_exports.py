import json
import subprocess

import pytest
from jsonschema import Draft202012Validator

from tests.conformance.arguments.drivers import CHECKOUT, build_package


@pytest.fixture(params=["python", "typescript"])
def language(request):
    return request.param


@pytest.fixture
def exports(argument_drivers, language):
    return argument_drivers[language].send_request()


@pytest.mark.parametrize("name", ["tools", "platform", "meta"])
def test_each_schema_is_a_valid_json_schema(name):
    schema = json.loads((CHECKOUT / f"schema/{name}.schema.json").read_bytes())
    Draft202012Validator.check_schema(schema)


def test_sdk_exports_differ_only_in_default_adapter_capabilities(argument_drivers):
    python_exports, typescript_exports = (
        driver.send_request() for driver in argument_drivers.values()
    )
    assert python_exports["defaults"].pop("adapter") == ["peers"]
    assert typescript_exports["defaults"].pop("adapter") == ["contacts", "files", "peers", "tasks"]
    assert python_exports == typescript_exports


def test_names_prefix_and_defaults_match_the_docs(exports):
    assert (exports["server"], exports["prefix"]) == ("band", "mcp__band__")
    assert exports["flags"] == {"files": "ff_file_transfer", "tasks": "ff_room_tasks"}
    assert exports["defaults"]["link"] == ["contacts", "memory", "peers"]
    assert exports["defaults"]["accessor"] == ["contacts", "peers"]
    tool_counts = {name.partition("_")[0]: len(tools) for name, tools in exports["sets"].items()}
    expected = {"CHAT": 8, "CONTACT": 5, "MEMORY": 5, "FILE": 3, "TASK": 7, "BASE": 13, "ALL": 28}
    assert tool_counts == expected


def test_chat_tool_schemas_are_under_3000_bytes(exports):
    tool_schemas = [
        {field_name: tool[field_name] for field_name in ("name", "description", "input_schema")}
        for tool in exports["tools"]
        if tool["name"] in exports["sets"]["CHAT_TOOL_NAMES"]
    ]
    assert len(json.dumps(tool_schemas)) < 3000


def test_commonjs_can_require_the_package(tmp_path):
    build_package(CHECKOUT, tmp_path)
    script_path = tmp_path / "program.cjs"
    script_path.write_text('console.log(require("@band-ai/sdk").MCP_TOOL_PREFIX);')
    assert subprocess.check_output(["node", script_path], text=True) == "mcp__band__\n"
