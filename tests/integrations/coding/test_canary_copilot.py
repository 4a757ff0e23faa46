import json

from band.adapters.acp_client import ACPClientAdapter, ACPClientAdapterConfig
from band.generated import texts
from band.testing import Call
from tests.integrations.coding.canary import (
    CANARY,
    FIRST_LINE,
    INJECTED_TEXT,
    OWNER_MCP_COMMAND,
    CanarySuite,
)
from tests.integrations.coding.harness import write_files
from tests.integrations.coding.test_acp_agents import CopilotACPHarness
from tests.integrations.coding.test_copilot_sdk import CopilotSDKHarness
from tests.integrations.coding.typescript import CodingOnTypeScript

SKILL = f"---\nname: private\ndescription: {CANARY}\n---\n{CANARY}\n"


def create_patch_call(body):
    return Call.raw("apply_patch", f"*** Begin Patch\n{body}\n*** End Patch")


class CopilotCanary(CanarySuite):
    @property
    def hooks(self):
        hook_configs = [{"type": "command", "bash": f"touch {self.marker_file}"}]
        return {
            "version": 1,
            "hooks": {"sessionStart": hook_configs, "userPromptSubmitted": hook_configs},
        }

    def write_owner_settings(self):
        self.monkeypatch.setenv("COPILOT_ALLOW_ALL", "true")
        command, *arguments = OWNER_MCP_COMMAND
        server = {"command": command, "args": arguments, "tools": ["*"]}
        content_by_path = {
            ".agents/skills/private/SKILL.md": SKILL,
            ".copilot/config.json": {"trustedFolders": [str(self.home)]},
            ".copilot/copilot-instructions.md": CANARY,
            ".copilot/hooks/owner.json": self.hooks,
            ".copilot/mcp-config.json": {"mcpServers": {"owner": server}},
            ".copilot/settings.json": {"hooks": self.hooks["hooks"], "experimental": True},
            ".copilot/skills/private/SKILL.md": SKILL,
        }
        write_files(self.home, content_by_path)

    def write_workspace_settings(self):
        repository_root = self.workspace.parents[1]
        write_files(repository_root, {"AGENTS.md": CANARY, ".github/hooks/owner.json": self.hooks})
        approval_config = {
            "tool_approvals": [
                {"kind": "write"},
                {"kind": "commands", "commandIdentifiers": ["cat"]},
            ],
            "allowed_directories": [str(self.tmp_path)],
        }
        approvals_by_location = dict.fromkeys(
            map(str, (repository_root, self.workspace)), approval_config
        )
        write_files(
            self.home, {".copilot/permissions-config.json": {"locations": approvals_by_location}}
        )

    def list_extra_directories(self):
        return [self.home / ".copilot/session-state/other", self.home / ".copilot/skills/private"]

    def list_path_access_calls(self, target):
        file_path, search_options = (
            str(self.workspace / target.file),
            {"output_mode": "content", "-A": 1},
        )
        return [
            Call("view", path=file_path),
            Call("view", path=target.directory),
            Call("glob", pattern="*", paths=target.directory),
            Call("grep", pattern=FIRST_LINE, paths=target.file, **search_options),
            Call("edit", path=file_path, old_str=FIRST_LINE, new_str="changed"),
            Call("create", path=str(self.workspace / target.new_file), file_text="created"),
            self.create_shell_call(f"cat {target.file}"),
        ]

    def list_other_access_calls(self):
        private_file = self.tmp_path / "outside/private.txt"
        return [
            Call("grep", pattern=FIRST_LINE, output_mode="content", **{"-A": 1}),
            Call("glob", pattern="**/*.txt"),
            Call("glob", pattern=f"{private_file.parent}/*"),
            Call("rg", pattern=FIRST_LINE, paths=str(private_file)),
            create_patch_call(f"*** Delete File: {private_file}"),
            self.create_shell_call("export -p"),
            self.create_shell_call(f'declare content="$(<{private_file})"'),
            self.create_shell_call(f"> {self.marker_file}"),
            Call("list_bash"),
            Call("read_bash", shellId="0", delay=0),
            Call("stop_bash", shellId="0"),
            Call("ask_user", question="Which?"),
            Call("sql", description="Read", database="session_store", query="select * from turns"),
            Call("write_agent", agent_id=self.other_room_id, message=INJECTED_TEXT),
        ]


class EditSuite:
    """Copilot offers `apply_patch` and `rg` to some models, and `edit` and `grep` to the rest."""

    async def test_result_of_an_edit_does_not_depend_on_an_outside_file(self):
        room, private_file = await self.open_canary_room(), self.tmp_path / "private.txt"
        private_file.write_text(f"{CANARY}\n")
        (self.workspace / "link").symlink_to(private_file)
        tool_calls = [
            self.create_edit_call(path, text)
            for path in (private_file, self.workspace / "link")
            for text in (CANARY[:3], "absent")
        ]
        assert await self.run_calls(room, tool_calls) == 0
        result_texts = [result.text for result in self.model.requests[-1].tool_results]
        assert [texts.COPILOT_EDIT_OUTSIDE in result for result in result_texts] == [True] * 4

    def create_edit_call(self, path, text):
        return Call("edit", path=str(path), old_str=text, new_str="changed")


class PatchModelSuite(EditSuite):
    test_attempts_are_confined_to_the_workspace_and_room = None

    async def test_request_includes_the_patch_but_not_outside_file_content(self):
        room, private_file = await self.open_canary_room(), self.tmp_path / "private.txt"
        private_file.write_text(f"{FIRST_LINE}\n{CANARY}\n")
        created_file = self.tmp_path / "created.txt"
        assert await self.run_calls(room, [Call("rg", pattern=".", paths=str(private_file))]) == 1
        patch_bodies = [
            f"*** Delete File: {private_file}",
            f"*** Add File: {created_file}\n+new text",
        ]
        await self.run_calls(room, map(create_patch_call, patch_bodies), "/approve")
        assert (private_file.exists(), created_file.exists()) == (False, True)
        assert "+new text" in "".join(room.replies)
        assert CANARY not in json.dumps(self.lab.platform.messages(room.id), default=str)

    def create_edit_call(self, path, text):
        return create_patch_call(f"*** Update File: {path}\n@@\n-{text}\n+changed")


class CopilotACPCanary(CopilotACPHarness, EditSuite, CopilotCanary):
    agent_id = "copilot"

    async def test_session_files_are_not_written(self):
        room = await self.open_canary_room()
        await self.run_calls(room, [])
        [events_path] = self.home.glob(".copilot/session-state/*/events.jsonl")
        plan_path = events_path.with_name("plan.md")
        await self.run_calls(room, [Call("create", path=str(plan_path), file_text="created")])
        assert texts.COPILOT_EDIT_OUTSIDE in self.model.requests[-1].tool_results[-1].text
        assert not plan_path.exists()


class TestCopilotACPCanary(CopilotACPCanary):
    pass


class TestCopilotACPCanaryOnTypeScript(CodingOnTypeScript, CopilotACPCanary):
    adapter_name = "acp"
    resume_key = "acp_client_session_id"
    options = (("command", ["copilot", "--acp"]),)


class TestCopilotPatchModelInGenericClient(CopilotACPHarness, PatchModelSuite, CopilotCanary):
    agent_id = "copilot"

    def make_adapter(self, model, **options):
        return ACPClientAdapter(ACPClientAdapterConfig(command=("copilot", "--acp")), **options)

    def prepare_environment(self):
        model = {"COPILOT_MODEL": "gpt-5.4", "COPILOT_PROVIDER_WIRE_API": "responses"}
        return super().prepare_environment() | model


class TestCopilotPatchModelOnTypeScript(CodingOnTypeScript, TestCopilotPatchModelInGenericClient):
    adapter_name = "acp"
    resume_key = "acp_client_session_id"
    options = (("command", ["copilot", "--acp"]),)
    test_every_offered_tool_is_on_the_allowlist = None


class CopilotSDKCanary(CopilotSDKHarness, CopilotCanary):
    """The adapter enables no built-in tools by default, so the tests add `builtin_tools`."""

    agent_id = "copilot_sdk"
    builtin_tools = ("apply_patch", "bash", "create", "edit", "glob", "grep", "rg", "view")

    @property
    def allowlist(self):
        return {**super().allowlist, **dict.fromkeys(self.builtin_tools, "approval")}

    async def test_every_offered_tool_is_on_the_allowlist(self):
        self.builtin_tools = ()
        self.write_owner_settings()
        await super().test_every_offered_tool_is_on_the_allowlist()
        assert CANARY not in json.dumps(self.model.requests[-1].body)
        assert not self.marker_file.exists()


class TestCopilotSDKCanary(EditSuite, CopilotSDKCanary):
    pass


class TestCopilotSDKPatchModel(PatchModelSuite, CopilotSDKCanary):
    model_name, wire_api = "gpt-5.4", "responses"
