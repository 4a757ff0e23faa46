"""Test `team.yaml` encodings and validation errors. `main` is called in-process for speed."""

import json
import sys
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from band.cli import main

VALID_TEAM = """agents:
  zoë:
    description: Écrit
    adapter: anthropic
    config:
      max_tokens: 100
    tools: [measuring:count]
    capabilities: [memory, tasks]
  js:
    command: sh "my agent.sh"
"""


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    tool = 'def count(text: str) -> int:\n    """Count letters."""\n    return len(text)\n'
    (tmp_path / "measuring.py").write_text(tool)

    def check_team_file(content):
        content_bytes = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "team.yaml").write_bytes(content_bytes)
        code = main(["run", "--check", "--json"])
        stdout, stderr = capsys.readouterr()
        return json.loads(stdout) if code == 0 else stderr

    return check_team_file


@pytest.mark.parametrize(
    "content",
    [
        VALID_TEAM,
        "\ufeff" + VALID_TEAM.replace("\n", " \r\n"),
        VALID_TEAM.encode("utf-16"),
        unicodedata.normalize("NFD", VALID_TEAM),
        VALID_TEAM.replace("[memory, tasks]", "Memory, tasks").replace("anthropic", "'Anthropic '"),
        VALID_TEAM.replace('sh "my agent.sh"', "[sh, my agent.sh]").replace("100", '"100"'),
    ],
    ids=["clean", "windows", "utf-16", "decomposed", "typed", "quoted"],
)
def test_equivalent_encodings_and_syntax_parse_identically(check, content):
    team = check(content)

    assert team["js"]["command"] == ["sh", "my agent.sh"]
    assert team["zoë"] == {
        "description": "Écrit",
        "env": [],
        "adapter": "AnthropicAdapter",
        "tools": ["measuring:count"],
        "capabilities": ["memory", "tasks"],
    }


@pytest.mark.parametrize(
    ("old_text", "new_text", "error"),
    [
        ("agents:", "agent:", "line 1: agents: write `agents:`"),
        ("  js:", "js:", "line 9: js: only `agents`"),
        ("  js:", "  ZOË:", "line 9: agents.ZOË: duplicate name (names are"),
        ("anthropic", "antropic", "line 4: agents.zoë.adapter: 'antropic' is unknown. Did you"),
        ("anthropic", "measuring:count", "agents.zoë.config: measuring:count has no pydantic"),
        ("100", "lots", "line 6: agents.zoë.config.max_tokens: Input should be a valid integer"),
        ("100", "${NOT_SET}", "line 6: agents.zoë.config: NOT_SET is not set"),
        ("max_tokens", "max_token", "line 6: agents.zoë.config.max_token: 'max_token' is unk"),
        ("measuring:count", "tools.py", "line 7: agents.zoë.tools: write an import path"),
        ("measuring:count", "nowhere:x", "line 7: agents.zoë.tools: ModuleNotFoundError"),
        ("[memory, tasks]", "[memroy]", "line 8: agents.zoë.capabilities: 'memroy' is unknown"),
        ("[memory, tasks]", "", "line 8: agents.zoë.capabilities: is blank"),
        ('agent.sh"', "agent.sh", "line 10: agents.js.command: unterminated quote"),
        ('"my agent.sh"', "“my agent.sh”", "line 10: agents.js.command: has a curly quote"),
        ('"my agent.sh"', "a\xa0--fast", "line 10: agents.js.command: has a curly quote or a no-"),
        (
            '"my agent.sh"',
            "a && b",
            "line 10: agents.js.command: shell operators are not supported",
        ),
        ('"my agent.sh"', "src\\a.sh", "line 10: agents.js.command: a backslash"),
        ("  js:", "  js:\n    emit: usage", "line 10: agents.js.emit: an agent with a command"),
    ],
)
def test_error_includes_file_line_and_field(check, old_text, new_text, error):
    message = check(VALID_TEAM.replace(old_text, new_text))

    assert message.startswith("band run: team.yaml, line ")
    assert error in message


def test_random_edit_parses_or_reports_the_file_name(check):
    result_types = set()

    @settings(
        max_examples=60,
        derandomize=True,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(
        st.integers(0, len(VALID_TEAM)),
        st.integers(0, 12),
        st.text(" \n\t:-[]{}#\"'&*x", max_size=3),
    )
    def check_edit(start_index, deleted_length, inserted_text):
        result = check(
            VALID_TEAM[:start_index] + inserted_text + VALID_TEAM[start_index + deleted_length :]
        )
        assert isinstance(result, dict) or result.startswith("band run: team.yaml")
        result_types.add(type(result))

    check_edit()
    assert result_types == {dict, str}
