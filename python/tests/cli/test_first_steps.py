"""Test the README's commands and platform discovery."""

import json
from pathlib import Path

import pytest

from band.config import load_agent_entry

REPOSITORY_ROOT = Path(__file__).parents[3]


async def test_quickstart_gets_a_reply_with_no_configuration(shell):
    dev_process = await shell.spawn_band("dev", "--port=0")
    await shell.read_until(dev_process.stdout, "Your user key")

    register_result = await shell.run_band("agents", "register", "echo")
    await shell.spawn_python(REPOSITORY_ROOT / "examples/echo.py")
    result = await shell.run_band("chat", "echo", "hello")

    assert (result.code, result.stdout) == (0, "You said: hello\n")
    assert "band_local_" not in register_result.stdout + register_result.stderr
    assert (shell.directory / "agent_config.yaml").stat().st_mode & 0o777 == 0o600

    shell.env["BAND_REST_URL"] = "http://127.0.0.1:1"
    assert (
        "No user API key is set for http://127.0.0.1:1"
        in (await shell.run_band("agents", "list")).get_error()
    )

    del shell.env["BAND_REST_URL"]
    dev_process.terminate()
    assert await dev_process.wait() == 0
    assert "Start `band dev`" in (await shell.run_band("agents", "list")).get_error()


async def test_register_appends_to_config_and_is_idempotent(shell, lab):
    shell.sign_in(lab)
    original_bytes = b"\xef\xbb\xbf# Mine\r\nold:\r\n  agent_id: 0123\r\n  api_key: k"
    shell.write_file("agent_config.yaml", original_bytes)

    first_output = (await shell.run_band("agents", "register", "Zoë: no", "--json")).parse_json()
    second_output = (await shell.run_band("agents", "register", "Zoë: no", "--json")).parse_json()
    [listed_agent] = (await shell.run_band("agents", "list", "--json")).parse_json()

    path = shell.directory / "agent_config.yaml"
    entry = load_agent_entry("Zoë: no", config_path=path)
    assert path.read_bytes().startswith(original_bytes)
    assert load_agent_entry("old", config_path=path).api_key == "k"
    assert (entry.rest_url, entry.ws_url) == (lab.platform.rest_url, lab.platform.ws_url)
    assert first_output == [{"id": entry.agent_id, "name": "Zoë: no", "is_new": True}]
    assert second_output == [{**first_output[0], "is_new": False}]
    assert listed_agent["id"] == entry.agent_id


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"bot: {agent_id: a, api_key: b}", "line 1: 'bot' already exists"),
        (b"agent_id: a\napi_key: b", "one agent with no name"),
        ("old: {agent_id: a, api_key: b}".encode("utf-16"), "Use UTF-8"),
    ],
)
async def test_register_creates_no_agent_if_key_cannot_be_saved(shell, lab, content, cause):
    shell.sign_in(lab)
    shell.write_file("agent_config.yaml", content)

    assert cause in (await shell.run_band("agents", "register", "bot")).get_error()
    assert await lab.client().list_agents() == []
    assert (shell.directory / "agent_config.yaml").read_bytes() == content


async def test_loads_env_file_with_bom_and_crlf(shell, lab):
    lab.register("bot")
    api_key, url = lab.platform.user_api_key, lab.platform.rest_url
    shell.write_file(".env", f'\ufeffBAND_REST_URL={url}\r\nBAND_USER_API_KEY = "{api_key}" \r\n')

    assert "@you/bot" in (await shell.run_band("agents", "list")).stdout


async def test_init_writes_a_project_whose_test_passes_and_overwrites_no_file(shell):
    shell.write_file(".gitignore", "mine")

    init_output = (await shell.run_band("init", "--json")).parse_json()
    pytest_result = await shell.wait_for_exit(await shell.spawn_python("-m", "pytest", "-q"))

    assert "1 passed" in pytest_result.stdout, pytest_result
    assert init_output["commands"][-1].endswith("band dev team.yaml")
    requirements_text = (shell.directory / "requirements.txt").read_text()
    assert requirements_text == f"band-sdk[testing] @ {(REPOSITORY_ROOT / 'python').as_uri()}\n"
    assert (shell.directory / ".python-version").read_text() == "3.15\n"
    ignore_patterns = set((shell.directory / ".gitignore").read_text().splitlines())
    assert {"mine", ".env", "agent_config.yaml", ".band/"} <= ignore_patterns
    assert "already contains" in (await shell.run_band("init")).get_error()


async def test_init_depends_on_a_git_url_and_never_on_a_registry_name(shell):
    url = "https://git.example/band.git#v1"
    await shell.run_band("init", "py", "--sdk", url)
    await shell.run_band("init", "ts", "--sdk", url, "--language", "typescript")

    requirements_text = (shell.directory / "py/requirements.txt").read_text()
    package_manifest = json.loads((shell.directory / "ts/package.json").read_text())
    assert requirements_text.endswith("@ git+https://git.example/band.git@v1#subdirectory=python\n")
    assert package_manifest["dependencies"]["@band-ai/sdk"] == f"git+{url}"
    assert (
        "band-sdk does not exist"
        in (await shell.run_band("init", "x", "--sdk", "band-sdk")).get_error()
    )
    error_output = (
        await shell.run_band("init", "x", "--sdk", "https://me:s3@git.example/b")
    ).get_error()
    assert "password" in error_output
    assert not (shell.directory / "x").exists()
