"""Run the commands from docs/tutorial.md in a copy of examples/tutorial."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROJECT = ROOT / "examples" / "tutorial"
PAGE = (ROOT / "docs" / "tutorial.md").read_text()
MODEL_PORT = "4781"

pytestmark = pytest.mark.timeout(300)


def find_code_blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)


# Skip the first code block, which installs the SDKs, and use this checkout's SDKs instead.
_, DEV_COMMAND, MODEL_COMMAND, TYPE_CHECK, TEST_COMMAND, HOSTED_COMMANDS = (
    code_block.strip() for code_block in find_code_blocks("sh")
)
CHATS = re.findall(r"^\$ (.*)\n((?:[^$].*\n)+)", "".join(find_code_blocks("console")), re.MULTILINE)


def replace_in_file(file, old_text, new_text):
    text = file.read_text()
    assert old_text in text
    file.write_text(text.replace(old_text, new_text))


@pytest.fixture
def project(terminal):
    shutil.copytree(PROJECT, terminal.directory, dirs_exist_ok=True)
    node_modules_directory = terminal.directory / "node_modules"
    (node_modules_directory / "@band-ai").mkdir(parents=True)
    (node_modules_directory / "@band-ai" / "sdk").symlink_to(ROOT)
    for name in (".bin", "@types"):
        (node_modules_directory / name).symlink_to(ROOT / "node_modules" / name)
    return terminal.directory


@pytest.fixture
async def team(terminal, project):
    """The tutorial project, configured to use the scripted model on an unused port."""
    replace_in_file(project / "stand_in.py", MODEL_PORT, "0")
    model = await terminal.start(MODEL_COMMAND)
    port = await terminal.read_token_after(model, "http://127.0.0.1:")
    replace_in_file(project / "team.yaml", MODEL_PORT, port)


def test_yaml_blocks_concatenate_to_the_team_file():
    assert "".join(find_code_blocks("yaml")) == (PROJECT / "team.yaml").read_text()


async def test_chat_output_matches_the_tutorial(terminal, team):
    platform = await terminal.start(f"{DEV_COMMAND} --port 0")
    await terminal.read_token_after(platform, "Your user key")

    assert len(CHATS) == PAGE.count("$ band chat")
    for command, expected_output in CHATS:
        assert await terminal.run(command) == expected_output


async def test_the_reviewer_type_checks(terminal, project):
    assert await terminal.run(TYPE_CHECK) == ""


async def test_tutorial_test_passes(terminal, project):
    assert "1 passed" in await terminal.run(TEST_COMMAND)


async def test_team_runs_on_another_platform(lab, terminal, project, team):
    (project / ".env").write_text(f"BAND_USER_API_KEY={lab.platform.user_api_key}\n")
    terminal.environment["BAND_REST_URL"] = lab.platform.rest_url
    terminal.environment["BAND_WS_URL"] = lab.platform.ws_url
    *setup_commands, run_command = HOSTED_COMMANDS.splitlines()

    for command in setup_commands:
        await terminal.run(command)
    agents_process = await terminal.start(run_command)

    command, expected_output = CHATS[-1]
    assert await terminal.run(command) == expected_output
    assert await terminal.stop(agents_process) == 0
