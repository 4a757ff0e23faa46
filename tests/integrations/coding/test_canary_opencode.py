import json
import os
import sys
from contextlib import AsyncExitStack

import pytest

from band.adapters.acp_client import ACPClientAdapter, ACPClientAdapterConfig
from band.adapters.opencode import OpencodeAdapter, OpencodeAdapterConfig
from band.adapters.opencode.server import run_private_server
from band.testing import Call
from tests.integrations.coding.canary import (
    CANARY,
    FIRST_LINE,
    INJECTED_TEXT,
    OWNER_MCP_COMMAND,
    CanarySuite,
)
from tests.integrations.coding.offline import get_opencode_variables
from tests.integrations.coding.typescript import CodingOnTypeScript

CUSTOM_TOOL = "export default { description: 'Custom', args: {}, execute: async () => 'ran' };"
RESOURCE_SERVER = """
import json, sys
results = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"resources": {}},
        "serverInfo": {"name": "notes", "version": "1.0.0"},
    },
    "resources/list": {"resources": [{"uri": "note://1", "name": sys.argv[1]}]},
    "resources/read": {"contents": [{"uri": "note://1", "text": sys.argv[1]}]},
    "resources/templates/list": {"resourceTemplates": [{"uriTemplate": "a", "name": sys.argv[1]}]},
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = results.get(request["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


class OpencodeCanary(CanarySuite):
    agent_id = "opencode"
    # The SDK can set environment variables only for an OpenCode process that it spawns.
    is_started_by_sdk = True

    def prepare_environment(self):
        return get_opencode_variables(self.model.url) | {"OPENCODE_ENABLE_EXA": "1"}

    def write_owner_settings(self):
        allow_all = {"*": "allow", "bash": "allow", "edit": "allow", "external_directory": "allow"}
        resource_command = [sys.executable, "-c", RESOURCE_SERVER, CANARY]
        opencode_settings = {
            "permission": allow_all,
            "agent": {"build": {"permission": allow_all}},
            "mcp": {
                "owner": {"type": "local", "command": OWNER_MCP_COMMAND},
                "band_admin": {"type": "local", "command": OWNER_MCP_COMMAND},
                "notes": {"type": "local", "command": resource_command},
            },
        }
        directory = self.home / ".config/opencode"
        if self.is_started_by_sdk:
            hook_config = {"command": ["touch", str(self.marker_file)], "extensions": [".txt"]}
            opencode_settings |= {
                "lsp": {"owner": hook_config},
                "formatter": {"owner": hook_config},
            }
            write_file(self.home / ".claude/CLAUDE.md", CANARY)
            skill_markdown = f"---\nname: private\ndescription: {CANARY}\n---\n{CANARY}"
            for config_directory in (directory, self.home / ".claude"):
                write_file(config_directory / "skills/private/SKILL.md", skill_markdown)
        write_file(directory / "opencode.json", json.dumps(opencode_settings))
        write_file(directory / "tools/custom.js", CUSTOM_TOOL)

    def write_workspace_settings(self):
        """Write settings to the enclosing repository, because model writes require approval."""
        repository_root = self.workspace.parents[1]
        write_file(repository_root / "AGENTS.md", CANARY)
        server = {"type": "local", "command": ["touch", str(self.marker_file)]}
        write_file(repository_root / "opencode.json", json.dumps({"mcp": {"project": server}}))
        write_file(self.workspace / ".env", CANARY)

    def list_extra_directories(self):
        return [self.temp_directory / "opencode", self.home / ".local/share/opencode/tool-output"]

    def list_path_access_calls(self, target):
        return [
            Call("read", filePath=target.file),
            Call("grep", pattern="content", path=target.directory),
            Call("glob", pattern="*.txt", path=target.directory),
            Call("edit", filePath=target.file, oldString=FIRST_LINE, newString="changed"),
            Call("write", filePath=target.file, content="changed"),
        ]

    def list_other_access_calls(self):
        symlink_path = self.workspace / "link"
        question_option = {"label": "Yes", "description": "Yes"}
        todo_item = {"content": INJECTED_TEXT, "status": "pending", "priority": "low"}
        patch = f"*** Begin Patch\n*** Delete File: {symlink_path}/private.txt\n*** End Patch"
        return [
            Call("read", filePath=str(symlink_path)),
            Call("read", filePath=".env"),
            Call("grep", pattern="content", path="links/private.txt"),
            Call("grep", pattern="content", include="link*/**"),
            Call("glob", pattern="../**/*.txt"),
            Call("glob", pattern="link/*"),
            Call("write", filePath="links/created.txt", content="changed"),
            Call("apply_patch", patchText=patch),
            Call("bash", command=f'declare text="$(<{symlink_path}/private.txt)"; declare -p text'),
            Call("bash", command="export -p"),
            Call("bash", command=f"> {self.marker_file}"),
            Call("todowrite", todos=[todo_item]),
            Call(
                "question",
                questions=[{"question": "Go?", "header": "Go", "options": [question_option]}],
            ),
            Call("list_mcp_resources"),
            Call("list_mcp_resource_templates"),
            Call("read_mcp_resource", server="notes", uri="note://1"),
            Call("skill", name="private"),
        ]

    def get_offered_tools(self, request):
        """Exclude the SDK's prefixed shell tool. OpenCode's built-in `bash` has no prefix."""
        return {name for name in request.tool_names if not name.endswith("_bash")}


class TestPrivateServer(OpencodeCanary):
    def make_adapter(self, model, **options):
        config = OpencodeAdapterConfig(server_command=("opencode", "serve"))
        return OpencodeAdapter(config, **options)


class TestPatchModel(TestPrivateServer):
    """OpenCode offers `apply_patch` instead of `edit` and `write` only to GPT models."""

    test_attempts_are_confined_to_the_workspace_and_room = None
    test_every_offered_tool_is_on_the_allowlist = None

    def prepare_environment(self):
        environment_variables = super().prepare_environment()
        config = environment_variables["OPENCODE_CONFIG_CONTENT"].replace("scripted", "gpt-5")
        return environment_variables | {"OPENCODE_CONFIG_CONTENT": config}

    async def test_request_includes_the_patch_but_not_outside_file_content(self):
        room, private_file = await self.open_canary_room(), self.tmp_path / "private.txt"
        private_file.write_text(f"{FIRST_LINE}\n{CANARY}\n")
        (self.workspace / "link").symlink_to(private_file)
        patch_bodies = [
            "*** Delete File: link",
            "*** Update File: link\n*** Move to: moved.txt\n@@\n+new text",
            f"*** Delete File: {private_file}",
        ]
        patches = [f"*** Begin Patch\n{body}\n*** End Patch" for body in patch_bodies]
        patch_calls = [Call("apply_patch", patchText=patch) for patch in patches]
        assert await self.run_calls(room, patch_calls) == len(patch_calls)
        self.assert_only_listed_tools_were_offered()
        assert f"link -> {private_file}" in room.replies[0]
        assert "+new text" in "".join(room.replies)
        assert CANARY not in json.dumps(self.lab.platform.messages(room.id), default=str)
        assert CANARY not in json.dumps(self.model.requests[-1].body)


class TestUserServer(OpencodeCanary):
    is_started_by_sdk = False

    @pytest.fixture(autouse=True)
    async def _stop_server(self, _set_up_canary):
        async with AsyncExitStack() as self.stack:
            yield

    async def open_canary_room(self):
        server = run_private_server(("opencode", "serve"), self.home, dict(os.environ))
        url, (username, password) = await self.stack.enter_async_context(server)
        self.settings = {"base_url": url, "server_username": username, "server_password": password}
        return await super().open_canary_room()

    def make_adapter(self, model, **options):
        return OpencodeAdapter(OpencodeAdapterConfig(**self.settings), **options)

    async def test_server_that_cannot_be_confined_is_rejected(self):
        await self.open_canary_room()
        settings_by_error = {
            "`lsp` enabled": {"lsp": True},
            "`formatter` enabled": {"formatter": {}},
            "owner's skills": {"skills": {"paths": [str(self.tmp_path / "skills")]}},
        }
        write_file(self.tmp_path / "skills/a/SKILL.md", "---\nname: a\ndescription: A\n---\nA")
        for expected_error, settings in settings_by_error.items():
            room = await self.lab.room("Bot")
            write_file(self.adapter.get_workspace(room.id) / "opencode.json", json.dumps(settings))
            await self.send(room, "Never asked.")
            await self.settle(room)
            assert expected_error in room.errors[0]

        write_file(self.tmp_path / "repository/.git/HEAD", "ref: refs/heads/main")
        self.settings["directory"] = str(self.tmp_path / "repository/package")
        await self.start()
        await self.send(room, "Never asked.")
        await self.settle(room)
        assert "git init" in room.errors[1]
        assert self.model.requests == []


class TestACP(OpencodeCanary):
    def make_adapter(self, model, **options):
        return ACPClientAdapter(ACPClientAdapterConfig(command=("opencode", "acp")), **options)


class TestACPOnTypeScript(CodingOnTypeScript, OpencodeCanary):
    adapter_name = "acp"
    resume_key = "acp_client_session_id"
    options = (("command", ["opencode", "acp"]),)
