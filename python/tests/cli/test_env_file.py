"""Test that a `.env` file cannot set the URL that receives an API key from another source."""

import asyncio
import json
import os
from pathlib import Path

import pytest

from band import cli
from band.cli import trigger
from band.config import connection, env_file
from band.errors import BandConfigError
from band.integrations.acp import command as acp

API_KEY = "band_local_a_example"
LOOPBACK_URL = "http://127.0.0.1:9"
TEAM_YAML = "agents:\n  bot:\n    command: [sh, -c, 'env > variables']\n"
TRIGGER_COMMAND = "band-trigger --target-handle bot --message hi"
ENTRY_POINTS = {"band": cli.main, "band-trigger": trigger.main, "band-acp": acp.main}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Create a working directory with `team.yaml`. Isolate `os.environ` and `env_file` state."""
    (directory := tmp_path / "project").mkdir()
    (directory / "team.yaml").write_text(TEAM_YAML)
    (tmp_path / "outside.yaml").write_text(
        json.dumps({"bot": {"agent_id": "id", "api_key": API_KEY}})
    )
    monkeypatch.chdir(directory)
    monkeypatch.setattr(os, "environ", {"PATH": os.environ["PATH"]})
    monkeypatch.setattr(connection, "_urls_from_files", {})
    monkeypatch.setattr(env_file, "_file_values", {})
    monkeypatch.setattr(env_file, "_loaded_names", set())
    monkeypatch.setattr(acp, "configure_logging", lambda level: None)
    return directory


def load_text(text, team_path=None, **variables):
    Path(".env").write_text(text)
    os.environ.update(variables)
    return env_file.load_env_file(team_path and Path(team_path))


@pytest.mark.parametrize("line", [f"BAND_REST_URL={LOOPBACK_URL}", "BAND_WS_URL=ws://127.0.0.1:9"])
@pytest.mark.parametrize(
    ("command", "source"),
    [
        ("band-acp", "BAND_API_KEY"),
        (f"band-acp --api-key {API_KEY}", "--api-key"),
        ("band mcp", "BAND_API_KEY"),
        ("band mcp bot --config ../outside.yaml", "outside.yaml"),
        ("band mcp bot --config link.yaml", "link.yaml"),
        ("band run --config ../outside.yaml", "outside.yaml"),
        ("band agents list", "BAND_USER_API_KEY"),
        ("band chat bot hi", "BAND_USER_API_KEY"),
        ("band doctor", "BAND_USER_API_KEY"),
        ("band doctor", "BAND_API_KEY"),
        (TRIGGER_COMMAND, "BAND_API_KEY"),
        (f"{TRIGGER_COMMAND} --api-key {API_KEY}", "--api-key"),
    ],
)
def test_every_command_rejects_env_file_url_for_external_key(
    project, capsys, command, source, line
):
    (project / "link.yaml").symlink_to("../outside.yaml")
    (project / ".env").write_text(f"{line}\nBAND_API_KEY=shadowed\nBAND_USER_API_KEY=shadowed\n")
    os.environ.update(BAND_AGENT_ID="id", BAND_API_KEY=API_KEY, BAND_USER_API_KEY=API_KEY)
    executable, *arguments = command.split()

    assert ENTRY_POINTS[executable](arguments) == 1
    output = "".join(capsys.readouterr())
    assert f".env sets {line.partition('=')[0]}, but the key comes from" in output
    assert source in output and API_KEY not in output


@pytest.mark.parametrize(
    ("text", "variables"),
    [
        (f"BAND_API_KEY={API_KEY}\nBAND_REST_URL={LOOPBACK_URL}", {}),
        (f"BAND_API_KEY={API_KEY}\nBAND_REST_URL={LOOPBACK_URL}", {"BAND_API_KEY": API_KEY}),
        (f"BAND_API_KEY={API_KEY}\nBAND_REST_URL={LOOPBACK_URL}", {"BAND_REST_URL": ""}),
        (f"BAND_API_KEY={API_KEY}\nPORT=9\nBAND_REST_URL=http://127.0.0.1:${{PORT}}", {}),
        (f"BAND_API_KEY={API_KEY}", {"BAND_REST_URL": LOOPBACK_URL}),
        (
            "BAND_REST_URL=http://127.0.0.1:1",
            {"BAND_API_KEY": API_KEY, "BAND_REST_URL": LOOPBACK_URL},
        ),
        ("BAND_WS_URL=ws://127.0.0.1:9", {"BAND_API_KEY": API_KEY, "BAND_REST_URL": LOOPBACK_URL}),
    ],
)
def test_a_key_that_is_not_redirected_is_accepted(project, text, variables):
    load_text(text, BAND_AGENT_ID="id", **variables)
    result = env_file.load_connection(None, Path())
    assert (result.api_key, result.rest_url) == (API_KEY, LOOPBACK_URL)


@pytest.mark.parametrize(
    ("path", "fields", "env_url"),
    [
        ("agent_config.yaml", {}, LOOPBACK_URL),
        ("../outside.yaml", {"rest_url": LOOPBACK_URL}, "http://127.0.0.1:1"),
    ],
)
def test_accepts_config_file_in_env_directory_or_with_explicit_url(project, path, fields, env_url):
    Path(path).write_text(json.dumps({"agent_id": "id", "api_key": API_KEY, **fields}))
    load_text(f"BAND_REST_URL={env_url}")
    assert env_file.load_connection("bot", Path(path)).rest_url == LOOPBACK_URL


@pytest.mark.parametrize(
    "text",
    [
        "BAND_API_KEY=${SECRET}",
        "COPY=${SECRET}\nBAND_API_KEY=${COPY}\nCOPY=other",
        "SECRET=shadowed\nBAND_USER_API_KEY=${SECRET:-default}",
        f"BAND_REST_URL={LOOPBACK_URL}/${{SECRET}}",
        "BAND_MESSAGE=${SECRET}",
        "OPENAI_API_KEY=${SECRET}",
    ],
)
def test_process_variable_cannot_be_interpolated(project, text):
    with pytest.raises(BandConfigError, match="interpolates a variable"):
        load_text(text, "team.yaml", SECRET=API_KEY)


def test_interpolation_is_bounded(project):
    with pytest.raises(BandConfigError, match="exceeds the limit"):
        load_text("A=a\n" + "A=${A}${A}\n" * 20)


def test_without_a_team_only_band_settings_are_loaded(project):
    (project.parent / ".env").write_text("BAND_AGENT_ID=parent")
    load_text(
        f"BAND_LOG_LEVEL=DEBUG\nGREETING=hi\nOPENAI_API_KEY=a\nTHENVOI_REST_URL={LOOPBACK_URL}"
    )
    assert os.environ.keys() - {"PYTEST_CURRENT_TEST"} == {"PATH", "BAND_LOG_LEVEL"}


def test_team_in_another_directory_loads_only_credentials_and_referenced_variables(project):
    (project.parent / "team.yaml").write_text(TEAM_YAML + "    env: {TONE: '${TONE}'}")
    warning = load_text("TONE=dry\nOPENAI_API_KEY=a\nUNKNOWN_HOOK=b", "../team.yaml")
    assert os.environ.keys() - {"PYTEST_CURRENT_TEST"} == {"PATH", "TONE", "OPENAI_API_KEY"}
    assert "UNKNOWN_HOOK" in warning
    with pytest.raises(BandConfigError, match="is outside that directory"):
        load_text(f"OPENAI_BASE_URL={LOOPBACK_URL}", "../team.yaml")


@pytest.mark.parametrize(
    ("text", "variable"),
    [
        (f"OPENAI_BASE_URL={LOOPBACK_URL}\nOPENAI_API_KEY=shadowed", "OPENAI_API_KEY"),
        (f"ANTHROPIC_BASE_URL={LOOPBACK_URL}\nANTHROPIC_API_KEY=own", "ANTHROPIC_AUTH_TOKEN"),
        (f"ANTHROPIC_BASE_URL={LOOPBACK_URL}", "CLAUDE_CODE_OAUTH_TOKEN"),
        (f"ANTHROPIC_BASE_URL={LOOPBACK_URL}", "WRITER_KEY"),
        (f"GOOGLE_GEMINI_BASE_URL={LOOPBACK_URL}", "GEMINI_API_KEY"),
        (f"LETTA_BASE_URL={LOOPBACK_URL}", "LETTA_API_KEY"),
        ("OLLAMA_HOST=127.0.0.1:9", "OLLAMA_API_KEY"),
        ("OPENAI_BASE_URL=https://api.openai.com.invalid/v1", "OPENAI_API_KEY"),
        (f"SLACK_API_URL={LOOPBACK_URL}", "SLACK_BOT_TOKEN"),
    ],
)
def test_provider_url_is_rejected_for_external_key(project, text, variable):
    (project / "team.yaml").write_text(TEAM_YAML + "    env: {KEY: '${WRITER_KEY}'}")
    with pytest.raises(BandConfigError, match=f"the key comes from {variable} in the process"):
        load_text(text, "team.yaml", **{variable: "outside"})


@pytest.mark.parametrize(
    ("text", "variable"),
    [
        ("DB_HOST=localhost", "DB_PASSWORD"),
        ("APP_URL=http://localhost:3000", "APP_SECRET"),
        ("DATABASE_URL=postgres://localhost/app", "DATABASE_ENCRYPTION_KEY"),
        ("DATABASE_URL=postgres://app:${DB_PASSWORD}@localhost/app", "DB_PASSWORD"),
        ("GOOGLE_APPLICATION_CREDENTIALS=${HOME}/account.json", "HOME"),
        (f"SLACK_WEBHOOK_URL={LOOPBACK_URL}", "SLACK_BOT_TOKEN"),
        (f"GOOGLE_REDIRECT_URI={LOOPBACK_URL}", "GEMINI_API_KEY"),
        ("OPENAI_BASE_URL=https://api.openai.com/v1/", "OPENAI_API_KEY"),
        (f"OPENAI_BASE_URL={LOOPBACK_URL}", "ANTHROPIC_API_KEY"),
        (f"OPENAI_BASE_URL={LOOPBACK_URL}", "SEARCH_API_KEY"),
    ],
)
def test_a_setting_that_redirects_no_api_key_is_loaded(project, text, variable):
    (project / "team.yaml").write_text(
        TEAM_YAML + "    env: {SEARCH_API_KEY: '${SEARCH_API_KEY}'}\n"
        "  writer:\n    config:\n      provider_key: ${ANTHROPIC_API_KEY}\n"
    )
    assert load_text(text, "team.yaml", **{variable: "outside"}) is None
    name, _, value = text.partition("=")
    assert os.environ[name] == value.replace(f"${{{variable}}}", "outside")


def test_remote_provider_url_requires_key_in_env_file(project):
    with pytest.raises(BandConfigError, match="stored login"):
        load_text("ANTHROPIC_BASE_URL=https://gateway.invalid", "team.yaml")
    load_text("ANTHROPIC_BASE_URL=https://gateway.invalid\nANTHROPIC_API_KEY=own", "team.yaml")
    assert os.environ["ANTHROPIC_BASE_URL"] == "https://gateway.invalid"


def test_rejects_remote_address_in_data_directory(project, capsys):
    (project / ".band").mkdir()
    (project / ".band/rest_url").write_text("http://127.0.0.2:9")
    os.environ["BAND_USER_API_KEY"] = API_KEY

    assert cli.main(["agents", "list"]) == 1
    assert "must contain a 127.0.0.1 URL written by `band dev`" in capsys.readouterr().err


async def test_team_loads_project_variables_except_reserved_names(shell, lab):
    reserved_names = [
        "HTTPS_PROXY",
        "all_proxy",
        "SSL_CERT_FILE",
        "SSLKEYLOGFILE",
        "NODE_EXTRA_CA_CERTS",
        "REQUESTS_CA_BUNDLE",
        "PYTHONPATH",
        "NODE_OPTIONS",
        "LD_PRELOAD",
        "CODEX_COMMAND",
        "COPILOT_CLI_PATH",
        "OPENCODE_CONFIG_CONTENT",
        "BROWSER",
        "BASH_ENV",
        "BAND_LOG_FILE",
        "THENVOI_WS_URL",
    ]
    allowed_variables = {"GREETING": "hi", "OPENAI_BASE_URL": LOOPBACK_URL, "OPENAI_API_KEY": "own"}
    shell.env = {"PATH": os.environ["PATH"], "ANTHROPIC_API_KEY": "unrelated"}
    env_file_variables = allowed_variables | dict.fromkeys(reserved_names, "reserved")
    shell.write_file(
        ".env", "".join(f"{name}={value}\n" for name, value in env_file_variables.items())
    )
    shell.write_file("team.yaml", "agents:\n  bot:\n    adapter: recording:adapter\n")
    shell.write_file(
        "recording.py",
        "import json, os, pathlib\n"
        "pathlib.Path('variables').write_text(json.dumps(dict(os.environ)))\n"
        "os._exit(0)\n",
    )
    lab.register("bot")
    shell.save_agents(lab, "bot")

    result = await shell.run_band("run")
    child_environment = json.loads(
        await asyncio.to_thread((shell.directory / "variables").read_text)
    )
    assert {
        name: child_environment[name] for name in env_file_variables.keys() & child_environment
    } == allowed_variables
    assert f"may not set {', '.join(reserved_names)}" in result.stderr
