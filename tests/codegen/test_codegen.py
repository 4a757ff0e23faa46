import json
import os
import runpy
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from codegen.model import CodegenError
from codegen.read import read_source
from tests.conformance.arguments.drivers import CHECKOUT, start_drivers

OUTPUT_GLOBS = ["python/src/band/generated/*.py", "typescript/src/generated/*.ts", "docs/tools.md"]

PIN_MESSAGE = {
    "description": "Pin a message.",
    "x-band": {"category": "chat", "effect": "act", "writes": True, "roomScoped": True},
    "type": "object",
    "properties": {
        "message_id": {"$ref": "#/$defs/Id", "description": "Which one."},
        "days": {"type": "integer", "description": "For how long.", "default": 7},
        "quietly": {"type": "boolean", "description": "Tell nobody."},
    },
    "required": ["message_id"],
}


@pytest.fixture
def project(tmp_path):
    project_root = tmp_path / "project"
    ignore_patterns = shutil.ignore_patterns("__pycache__", "dist")
    for directory in ("schema", "python/src", "typescript"):
        shutil.copytree(CHECKOUT / directory, project_root / directory, ignore=ignore_patterns)
    shutil.copy(CHECKOUT / "package.json", project_root)
    (project_root / "docs").mkdir()
    shutil.copy(CHECKOUT / "docs/approvals.md", project_root / "docs")
    (project_root / "node_modules").symlink_to(CHECKOUT / "node_modules")
    return project_root


def run_codegen(root, *options, hash_seed="0"):
    return subprocess.run(
        [sys.executable, "-m", "codegen", "--root", root, *options],
        cwd=CHECKOUT,
        env={**os.environ, "PYTHONHASHSEED": hash_seed},
        capture_output=True,
        text=True,
    )


def read_output(root):
    return {
        path: path.read_bytes() for glob_pattern in OUTPUT_GLOBS for path in root.glob(glob_pattern)
    }


@contextmanager
def edit_tools_schema(root):
    path = root / "schema/tools.schema.json"
    schema = json.loads(path.read_bytes())
    yield schema
    path.write_text(json.dumps(schema))


def test_new_tool_and_changed_defaults_are_generated_for_both_languages(project, tmp_path):
    with edit_tools_schema(project) as schema:
        schema["$defs"]["band_pin_message"] = PIN_MESSAGE
        schema["$defs"]["PageSize"]["default"] = 25
        schema["x-band"]["defaults"]["link"] = ["tasks"]
    special_text = "`a` ${b} \\n 'c' \"d\"\r\né\n"
    yaml_entry = json.dumps(special_text.replace("{", "{{").replace("}", "}}"))
    (project / "schema/prompts/extra.yaml").write_text(f"awkward: {yaml_entry}")
    assert run_codegen(project).stderr == ""

    with start_drivers(project, tmp_path) as drivers:
        for driver in drivers.values():
            generated_api = driver.send_request()
            assert "band_pin_message" in generated_api["sets"]["CHAT_TOOL_NAMES"]
            assert generated_api["defaults"]["link"] == ["tasks"]
            assert generated_api["texts"]["AWKWARD"] == special_text
            pin_result = driver.send_request(tool="band_pin_message", arguments={"message_id": "m"})
            assert pin_result == {"value": {"message_id": "m", "days": 7}}
            assert (
                driver.send_request(tool="band_lookup_peers", arguments={})["value"]["page_size"]
                == 25
            )
    assert "band_pin_message" in (project / "docs/tools.md").read_text()
    assert "async def pin_message(" in (project / "python/src/band/generated/tools.py").read_text()
    assert "pinMessage(input" in (project / "typescript/src/generated/tools.ts").read_text()


def test_template_with_placeholders_generates_function_in_both_languages(project):
    (project / "schema/prompts/extra.yaml").write_text('echo: "{{{first_word}}} ${n} `{n}`"')
    assert run_codegen(project).stderr == ""
    generated_texts = runpy.run_path(str(project / "python/src/band/generated/texts.py"))
    assert generated_texts["echo"](first_word="a", n=1) == "{a} $1 `1`"

    subprocess.run(["npm", "run", "--silent", "build"], cwd=project, check=True)
    node_script = """
        import { echo } from "./typescript/dist/generated/texts.js";
        console.log(echo({ firstWord: "a", n: 1 }));
    """
    command = ["node", "--input-type=module", "--eval", node_script]
    assert subprocess.check_output(command, cwd=project, text=True) == "{a} $1 `1`\n"


def test_output_is_deterministic(project):
    assert run_codegen(project, hash_seed="1").returncode == 0
    first_output = read_output(project)
    for path in first_output:
        path.unlink()
    assert run_codegen(project, hash_seed="2").returncode == 0
    assert read_output(project) == first_output


def test_check_fails_only_when_output_is_stale_and_writes_nothing(project):
    run_codegen(project)
    assert run_codegen(project, "--check").returncode == 0
    (project / "typescript/src/generated/tools.ts").write_text("// edited")
    original_output = read_output(project)
    codegen_result = run_codegen(project, "--check")
    assert codegen_result.returncode == 1
    assert "stale generated files: typescript/src/generated/tools.ts. Run" in codegen_result.stderr
    assert read_output(project) == original_output


def test_invalid_schema_reports_one_error_and_preserves_output(project):
    original_output = read_output(project)
    with edit_tools_schema(project) as schema:
        schema["$defs"]["band_send_message"]["description"] = "A change that must not land."
        schema["$defs"]["band_no_reply"]["properties"]["reason"]["type"] = "strin"
    codegen_result = run_codegen(project)
    assert codegen_result.returncode == 1
    (line,) = codegen_result.stderr.splitlines()
    assert "band_no_reply.reason.type: 'strin' is not one of" in line
    assert read_output(project) == original_output


def build_field_override(**keywords):
    return {"properties": {"message_id": {"description": "Which one.", **keywords}}}


@pytest.mark.parametrize(
    ("change", "expected_error"),
    [
        ({"required": ["mesage_id"]}, "required: 'mesage_id'"),
        ({"x-band": PIN_MESSAGE["x-band"] | {"effect": "jump"}}, "effect: 'jump'"),
        ({"x-band": PIN_MESSAGE["x-band"] | {"capability": "pins"}}, "capability: 'pins'"),
        ({"oneOf": [{"required": ["days"]}, {"required": ["weeks"]}]}, "oneOf: 'weeks'"),
        (build_field_override(), "message_id: 'type' is missing"),
        (build_field_override(**{"$ref": "#/$defs/Nothing"}), "message_id: 'Nothing'"),
        (build_field_override(type="string", format="uuid"), "message_id: .*'format'"),
        (build_field_override(type="string", minimum=1), "message_id: 'minimum'"),
        (build_field_override(type="string", pattern="("), "message_id.pattern"),
        (build_field_override(type="integer", maximum=5, default=6), "message_id.default"),
    ],
)
def test_schema_error_names_tool_and_field(project, change, expected_error):
    with edit_tools_schema(project) as schema:
        schema["$defs"]["band_pin_message"] = PIN_MESSAGE | change
    with pytest.raises(CodegenError, match=f"band_pin_message.*{expected_error}"):
        read_source(project)


@pytest.mark.parametrize(
    ("entries", "error"),
    [
        ("one: a\none: b", "one: duplicate key, already defined in extra.yaml"),
        (
            "invalid_arguments: a",
            "invalid_arguments: duplicate key, already defined in arguments.yaml",
        ),
        ("one: [a]", "one: must be a string"),
        ("one: a {b.c}", "one: invalid placeholder {b.c}"),
        ("one: a {", "one: .* for a brace"),
    ],
)
def test_invalid_template_error_names_its_key(project, entries, error):
    (project / "schema/prompts/extra.yaml").write_text(entries)
    with pytest.raises(CodegenError, match=f"prompts/extra.yaml: {error}"):
        read_source(project)
