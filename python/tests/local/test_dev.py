"""Tests of `band dev` as a subprocess, and of its data directory."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import httpx
import pytest

from band.errors import BandConfigError
from band.local import LocalPlatform

BAND_COMMAND = [sys.executable, "-m", "band.cli"]


@pytest.fixture
def start_dev(tmp_path):
    processes = []

    def start_dev():
        command = [*BAND_COMMAND, "dev", "--port", "0", "--json"]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE))
        return processes[-1], json.loads(processes[-1].stdout.readline())

    yield start_dev
    for process in processes:
        process.kill()
        process.communicate()


def create_client(startup_info):
    headers = {"x-api-key": startup_info["user_api_key"]}
    return httpx.Client(
        base_url=f"{startup_info['rest_url']}/api/v1/me", headers=headers, timeout=30
    )


def run_failing_command(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    return line


def test_acknowledged_writes_survive_sigkill(start_dev, tmp_path):
    process, first_startup = start_dev()
    with create_client(first_startup) as user_client:
        body = {"agent": {"name": "Bot", "description": ""}}
        agent_registration = user_client.post("/agents/register", json=body).json()["data"]
        room = user_client.post("/chats", json={"chat": {}}).json()["data"]["id"]
        participant = {"participant_id": agent_registration["agent"]["id"]}
        user_client.post(f"/chats/{room}/participants", json={"participant": participant})
        message = {"content": "Keep me", "mentions": [{"handle": "you/bot"}]}
        user_client.post(f"/chats/{room}/messages", json={"message": message}).raise_for_status()
    process.kill()
    process.wait()

    process, second_startup = start_dev()
    api_key = agent_registration["credentials"]["api_key"]
    inbox_url = f"{second_startup['rest_url']}/api/v1/agent/chats/{room}/messages/next"
    assert (
        httpx.get(inbox_url, headers={"x-api-key": api_key})
        .json()["data"]["content"]
        .endswith("Keep me")
    )
    assert list(second_startup) == ["rest_url", "ws_url", "user_api_key"]
    assert second_startup["user_api_key"] == first_startup["user_api_key"]

    process.terminate()
    assert process.wait(30) == 0
    path_by_name = {path.name: path for path in (tmp_path / ".band").iterdir()}
    assert path_by_name.pop(".gitignore").read_text() == "*\n"
    assert {path.stat().st_mode & 0o777 for path in path_by_name.values()} == {0o600}
    files_with_keys = [
        name for name, path in path_by_name.items() if b"band_local_" in path.read_bytes()
    ]
    assert files_with_keys == ["user_api_key"]


def test_port_or_directory_in_use_prints_one_error_line(start_dev, tmp_path):
    _, startup_info = start_dev()
    port = startup_info["rest_url"].rpartition(":")[2]
    error_line = run_failing_command(
        *BAND_COMMAND, "dev", "--port", port, "--data", tmp_path / "other"
    )
    assert f"port {port}: it is in use" in error_line
    assert "is in use by another" in run_failing_command(
        *BAND_COMMAND, "dev", "--port=0", "--data", tmp_path / ".band"
    )


def test_missing_extra_error_names_the_extra(tmp_path):
    script = "import sys, band.cli; sys.modules['httptools'] = None; sys.exit(band.cli.main())"
    line = run_failing_command(sys.executable, "-c", script, "dev", "--port=0", "--data", tmp_path)
    assert "'local' extra" in line


def test_help_does_not_import_commands():
    command = [sys.executable, "-X", "importtime", "-m", "band.cli", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "dev" in result.stdout
    assert "asyncio" not in result.stderr


async def test_existing_database_is_locked(tmp_path):
    async with LocalPlatform(tmp_path):
        pass
    async with LocalPlatform(tmp_path):
        with pytest.raises(BandConfigError, match="in use"):
            await LocalPlatform(tmp_path).start()


async def test_rejects_newer_or_invalid_database_without_modifying_it(tmp_path):
    path = tmp_path / "band.sqlite3"
    with closing(sqlite3.connect(path)) as database_connection:
        database_connection.execute("PRAGMA user_version = 2")
    for content, expected_error in (
        (path.read_bytes(), "has format 2"),
        (b"?" * 999, "not a database"),
    ):
        path.write_bytes(content)
        with pytest.raises(BandConfigError, match=expected_error):
            await LocalPlatform(tmp_path).start()
        assert path.read_bytes() == content


async def test_deleting_key_file_rotates_the_key(start_platform, tmp_path):
    first_run = await start_platform(data_dir=tmp_path)
    await first_run.platform.stop()
    (tmp_path / "user_api_key").unlink()
    second_run = await start_platform(data_dir=tmp_path)

    assert (await second_run.user.get("/profile"))["id"] == first_run.user.id
    await second_run.user.assert_rejected(
        401, "GET", "/profile", headers={"x-api-key": first_run.user.key}
    )
