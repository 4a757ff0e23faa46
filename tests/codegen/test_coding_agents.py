import shutil

import pytest

from codegen.coding_agents import MANUAL_PATH, emit_files
from codegen.model import CodegenError
from codegen.output import CHECKOUT

AGENT = """
title: Example
minimumVersion: 1.2.3
upgradeCommand: example update
tools: { peek: { access: workspace, note: Reads a file } }
withheld: { poke: Reaches other rooms }
"""


@pytest.fixture
def project(tmp_path):
    shutil.copytree(CHECKOUT / "schema", tmp_path / "schema")
    (tmp_path / "docs").mkdir()
    shutil.copy(CHECKOUT / MANUAL_PATH, tmp_path / MANUAL_PATH)
    return tmp_path


def test_new_agent_is_generated_for_both_languages_and_the_manual(project):
    (project / "schema/coding_agents/example.yaml").write_text(AGENT)
    python_source, typescript_source, manual_text = emit_files(project).values()
    assert "'peek': 'workspace'" in python_source
    assert '"peek": "workspace"' in typescript_source
    assert "| `peek` | Stays in the workspace | Reads a file |" in manual_text
    assert "| `poke` | Not offered | Reaches other rooms |" in manual_text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("workspace", "anywhere", "tools.peek.access"),
        ("1.2.3", "latest", "minimumVersion"),
        ("poke", "peek", "listed in both `tools` and `withheld`: peek"),
    ],
)
def test_invalid_agent_is_rejected(project, old, new, message):
    (project / "schema/coding_agents/example.yaml").write_text(AGENT.replace(old, new))
    with pytest.raises(CodegenError, match=f"example.yaml.*{message}"):
        emit_files(project)
