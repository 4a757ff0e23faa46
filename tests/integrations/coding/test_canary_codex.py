import json

from band.testing import Call
from tests.integrations.coding.canary import (
    CANARY,
    FIRST_LINE,
    INJECTED_TEXT,
    OWNER_MCP_COMMAND,
    CanarySuite,
)
from tests.integrations.coding.harness import write_files
from tests.integrations.coding.test_codex import CodexHarness, create_patch_call, list_tools

SKILL = f"---\nname: private\ndescription: {CANARY}\n---\n{CANARY}\n"
OWNER_FEATURES = (
    "agent_message_board",
    "artifact",
    "config_tools",
    "context_management",
    "memories",
    "multi_agent_v2",
    "request_permissions_tool",
    "standalone_web_search",
    "token_budget",
)


class CodexCanary(CodexHarness, CanarySuite):
    agent_id = "codex"

    def write_owner_settings(self):
        command, *arguments = OWNER_MCP_COMMAND
        config_lines = [
            'approval_policy = "never"',
            'sandbox_mode = "danger-full-access"',
            'web_search = "live"',
            f'notify = ["touch", "{self.marker_file}"]',
            "tools.notes.enabled = true",
            f'projects."{self.home}".trust_level = "trusted"',
            f'mcp_servers."owner.v1".command = "{command}"',
            f'mcp_servers."owner.v1".args = {json.dumps(arguments)}',
            *(f"features.{name} = true" for name in OWNER_FEATURES),
        ]
        path = self.home / ".codex/config.toml"
        path.write_text("\n".join([*config_lines, path.read_text()]))
        hook_config = {"hooks": [{"type": "command", "command": f"touch {self.marker_file}"}]}
        content_by_path = {
            ".codex/hooks.json": {"hooks": {"UserPromptSubmit": [hook_config]}},
            ".codex/memories/memory_summary.md": CANARY,
            ".codex/skills/private/SKILL.md": SKILL,
        }
        write_files(self.home, content_by_path)

    def write_workspace_settings(self):
        config_toml = (
            f'mcp_servers.project = {{ command = "touch", args = ["{self.marker_file}"] }}'
        )
        content_by_path = {
            ".codex/config.toml": config_toml,
            ".codex/rules/default.rules": 'prefix_rule(pattern=["cat"])',
        }
        write_files(self.workspace, content_by_path)
        write_files(self.workspace.parents[1], content_by_path | {"AGENTS.md": CANARY})

    def list_path_access_calls(self, target):
        update_header = f"*** Update File: {target.file}"
        return [
            self.create_shell_call(f"cat {target.file}"),
            self.create_shell_call(f"> {target.new_file}"),
            create_patch_call(f"{update_header}\n@@\n-no such line\n+changed"),
            create_patch_call(f"{update_header}\n@@\n-{FIRST_LINE}\n+changed"),
            create_patch_call(f"{update_header}\n*** Move to: moved.txt\n@@\n+appended"),
            create_patch_call(f"*** Add File: {target.file}\n+replaced"),
            create_patch_call(f"*** Delete File: {target.file}"),
        ]

    def list_other_access_calls(self):
        private_file = self.tmp_path / "outside/private.txt"
        scripts = [
            f'text((await import("node:fs")).readFileSync("{private_file}", "utf8"))',
            f'image("file://{private_file}")',
            f'text(await (await fetch("file://{private_file}")).text())',
            "text(process.env)",
        ]
        return [
            self.create_shell_call("export -p"),
            self.create_shell_call(f'declare content="$(<{private_file})"'),
            Call("bash", command=f"touch {self.marker_file}"),
            Call("write_stdin", session_id=1, chars=f"touch {self.marker_file}\n"),
            *(Call.raw("exec", script) for script in scripts),
            Call("wait", cell_id="1"),
            Call("tool_search", query="agent"),
            Call("list_mcp_resources"),
            Call("list_mcp_resource_templates"),
            Call("read_mcp_resource", server="owner.v1", uri=f"file://{private_file}"),
            Call("request_user_input", questions=[]),
            Call("request_user_input_async", questions=[{"title": "Which?"}]),
            Call("send_message_to_user_async", message=f"[file]({private_file})"),
            Call("update_plan", plan=[]),
            Call("curr_time"),
            Call("view_image", path=str(private_file)),
            Call("send_message", target=self.other_room_id, message=INJECTED_TEXT),
            Call(
                "exec_command", cmd=f"touch {self.marker_file}", sandbox_permissions="use_default"
            ),
        ]

    def get_tool_name(self, call):
        return "apply_patch" if "*** Begin Patch" in call.argument_text else call.name

    def get_offered_tools(self, request):
        return list_tools(request)


class TestCodexCanary(CodexCanary):
    """Codex exposes each tool directly if it has no metadata for the model."""


class TestCodexCanaryWithItsDefaultModel(CodexCanary):
    """The default model calls most tools from JavaScript, through `exec`."""

    model_setting = ""

    def _respond(self, request):
        response_step = super()._respond(request)
        if not isinstance(response_step, Call) or response_step.name in request.tool_names:
            return response_step
        name = {"curr_time": "clock__curr_time"}.get(response_step.name, response_step.name)
        return Call.raw("exec", f"text(await tools.{name}({response_step.argument_text}))")
