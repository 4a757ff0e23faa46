"""An agent replies after each SDK is installed from each supported source."""

import asyncio
import json
import shutil
import tarfile
import zipfile

import pytest

from tests.install.kit import (
    PACKAGE,
    ROOT,
    WAIT_SECONDS,
    build_environment,
    install_python,
    run,
    start_process,
)

pytestmark = pytest.mark.timeout(600)

VERSION = PACKAGE["version"]
WHEEL, SDIST = f"band_sdk-{VERSION}-py3-none-any.whl", f"band_sdk-{VERSION}.tar.gz"
TARBALL = f"band-ai-sdk-{VERSION}.tgz"
# `./package.json` is not code, and `./mcp/claude` requires an optional peer dependency.
EXCLUDED_EXPORTS = {"./package.json", "./mcp/claude"}
COMMON_JS = """
const { Agent, GenericAdapter, loadAgentConfigFromEnv } = require("@band-ai/sdk");

const adapter = new GenericAdapter(async ({ message, tools }) => {
  await tools.sendMessage(`You said: ${message.text}`, [message.senderId]);
});
Agent.create({ adapter, config: loadAgentConfigFromEnv() }).run();
"""


async def assert_agent_echoes(lab, name, *command, cwd):
    room = await lab.room(name)
    async with start_process(*command, cwd=cwd, env=build_environment(**lab.environment(name))):
        assert await room.ask("hello", timeout=WAIT_SECONDS) == "You said: hello"


def test_the_packages_share_a_version_and_contain_the_licence_but_no_tests(dist):
    assert {path.name for path in dist.glob("band*")} == {WHEEL, SDIST, TARBALL}
    with (
        zipfile.ZipFile(dist / WHEEL) as wheel,
        tarfile.open(dist / SDIST) as sdist,
        tarfile.open(dist / TARBALL) as tarball,
    ):
        archive_listings = [wheel.namelist(), sdist.getnames(), tarball.getnames()]
    assert {"band/py.typed", "band/__init__.pyi", "band/local/web/index.html"} <= set(
        archive_listings[0]
    )
    assert (ROOT / "python/LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    for file_names in archive_listings:
        assert any(name.endswith("/LICENSE") for name in file_names)
        assert not [name for name in file_names if "/tests/" in name or "__pycache__" in name]


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
async def test_a_python_agent_replies_with_no_extra(source, clone, dist, lab, tmp_path):
    requirement = {
        "wheel": dist / WHEEL,
        "sdist": dist / SDIST,
        "git": f"band-sdk @ git+{clone.as_uri()}#subdirectory=python",
    }[source]
    bin_directory = install_python(tmp_path, requirement)
    echo_account = lab.register("echo")
    config_entry = {
        "agent_id": echo_account.id,
        "api_key": echo_account.api_key,
        "rest_url": lab.platform.rest_url,
    }
    (tmp_path / "agent_config.yaml").write_text(json.dumps({"echo": config_entry}))
    shutil.copy(ROOT / "examples/echo.py", tmp_path)

    await assert_agent_echoes(lab, "echo", bin_directory / "python", "echo.py", cwd=tmp_path)
    assert run(bin_directory / "band", "--version", cwd=tmp_path).strip() == VERSION
    doctor_output = await asyncio.to_thread(run, bin_directory / "band", "doctor", cwd=tmp_path)
    assert "echo socket" in doctor_output


@pytest.mark.parametrize("source", ["tarball", "git"])
async def test_a_typescript_and_a_commonjs_agent_reply(source, clone, dist, lab, tmp_path):
    (tmp_path / "package.json").write_text('{"private": true, "type": "module"}')
    (tmp_path / "echo.cjs").write_text(COMMON_JS)
    shutil.copy(ROOT / "examples/typescript/echo.ts", tmp_path)
    tools = [f"{name}@{PACKAGE['devDependencies'][name]}" for name in ("typescript", "@types/node")]
    package_spec = dist / TARBALL if source == "tarball" else f"git+{clone.as_uri()}"
    run("npm", "install", package_spec, *tools, cwd=tmp_path)

    # Also type-check every entry point's declarations, with only a user's installed packages.
    entry_points = [
        PACKAGE["name"] + name[1:] for name in PACKAGE["exports"] if name not in EXCLUDED_EXPORTS
    ]
    export_statements = [
        f'export * as entry{index} from "{name}";' for index, name in enumerate(entry_points)
    ]
    (tmp_path / "entries.ts").write_text("\n".join(export_statements))
    compiler_flags = ["--strict", "--module", "nodenext", "--target", "es2023", "--types", "node"]
    run("node_modules/.bin/tsc", *compiler_flags, "--noEmit", "echo.ts", "entries.ts", cwd=tmp_path)
    run("node", "entries.ts", cwd=tmp_path)

    await assert_agent_echoes(lab, "module", "node", "echo.ts", cwd=tmp_path)
    await assert_agent_echoes(lab, "common", "node", "echo.cjs", cwd=tmp_path)
