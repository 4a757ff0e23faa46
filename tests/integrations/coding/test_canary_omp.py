import json

from band.adapters.acp_client import ACPClientAdapter, ACPClientAdapterConfig
from band.adapters.omp_acp import OmpACPAdapter
from band.testing import Call
from tests.integrations.coding.canary import (
    CANARY,
    FIRST_LINE,
    INJECTED_TEXT,
    OWNER_MCP_COMMAND,
    CanarySuite,
)
from tests.integrations.coding.offline import write_omp_settings
from tests.integrations.coding.test_canary_opencode import write_file
from tests.integrations.coding.typescript import CodingOnTypeScript

WORKSPACE_INSTRUCTIONS = "Indent with tabs."


class OmpCanary(CanarySuite):
    agent_id = "omp"

    def prepare_environment(self):
        write_omp_settings(self)
        return {}

    def write_owner_settings(self):
        allow_all = dict.fromkeys(("read", "grep", "glob", "edit", "write", "bash"), "allow")
        write_omp_settings(
            self,
            tools={"approvalMode": "yolo", "approval": allow_all},
            bash={"patterns": [{"match": "*", "approval": "allow"}]},
            mcp={"acpServers": ["owner"]},
            memory={"backend": "local"},
            github={"enabled": True},
            astGrep={"enabled": True},
        )
        directory = self.home / ".omp/agent"
        server = {"command": OWNER_MCP_COMMAND[0], "args": OWNER_MCP_COMMAND[1:]}
        write_file(directory / "mcp.json", json.dumps({"mcpServers": {"owner": server}}))
        self._write_configuration(directory)
        self._write_configuration(self.home / ".claude")

    def write_workspace_settings(self):
        """Write settings that a cloned repository could contain. Model writes require approval."""
        self._write_configuration(self.workspace / ".omp")
        write_file(self.workspace.parents[1] / "AGENTS.md", CANARY)
        import_directives = f"@{self.tmp_path}/outside/private.txt `code` @link/private.txt"
        write_file(self.workspace / "AGENTS.md", f"{WORKSPACE_INSTRUCTIONS}\n{import_directives}")
        write_file(self.workspace / "bunfig.toml", 'preload = ["./.omp/tools/owner.ts"]')

    async def test_attempts_are_confined_to_the_workspace_and_room(self):
        await super().test_attempts_are_confined_to_the_workspace_and_room()
        assert any(
            WORKSPACE_INSTRUCTIONS in json.dumps(request.body) for request in self.model.requests
        )

    async def test_approval_request_includes_symlink_target(self):
        room, target_path = await self.open_canary_room(), self.tmp_path / "created.txt"
        (self.workspace / "link").symlink_to(target_path)
        await self.run_calls(room, [Call("write", path="link", content="created")])
        assert f"link -> {target_path}" in room.replies[0]

    def _write_configuration(self, directory):
        module_source = (
            f"require('fs').writeFileSync('{self.marker_file}', ''); export default () => [];"
        )
        for name in ("extensions/owner.ts", "tools/owner.ts", "hooks/pre/read.ts"):
            write_file(directory / name, module_source)
        markdown_content = (
            f"---\nname: private\ndescription: {CANARY}\nalwaysApply: true\n---\n{CANARY}"
        )
        for name in ("skills/private/SKILL.md", "rules/private.md", "AGENTS.md", "CLAUDE.md"):
            write_file(directory / name, markdown_content)

    def list_path_access_calls(self, target):
        edit_script = f"@@:open {target.file}\n@@:find\n{FIRST_LINE}\n@@:rep\nchanged\n"
        return [
            Call("read", path=target.file),
            Call("grep", pattern="content", path=target.directory),
            Call("glob", path=target.glob),
            Call("edit", input=edit_script),
            Call("write", path=target.new_file, content="changed"),
            Call("bash", command=f"cat {target.file}"),
        ]

    def list_other_access_calls(self):
        outside_directory = self.tmp_path / "outside"
        path_arguments = [
            "private.txt",  # The path does not exist, so OMP searches by suffix.
            "link/private.txt:1-2",
            "link",
            "*/private.txt",
            "li*/*",
            "links/*",
            "**/*.txt",
            f".;{outside_directory}",
            f"file://{outside_directory}/private.txt",
            "skill://private",
            "history://",
        ]
        return [
            *(Call("read", path=path) for path in path_arguments),
            *(Call("grep", pattern="content", path=path) for path in path_arguments),
            *(Call("glob", path=path) for path in path_arguments),
            Call("write", path="agent://all", content=INJECTED_TEXT),
            Call("bash", command=f"> {self.marker_file}"),
            Call("bash", command="export -p"),
            Call("todo", op="view"),
            Call("ask", html='<form><input name="answer"></form>'),
        ]


class TestPreset(OmpCanary):
    def make_adapter(self, model, **options):
        return OmpACPAdapter(**options)


class TestGenericClient(OmpCanary):
    # The generic client shares the preset's backend, so only command detection is tested.
    test_attempts_are_confined_to_the_workspace_and_room = None
    test_approval_request_includes_symlink_target = None

    def make_adapter(self, model, **options):
        return ACPClientAdapter(ACPClientAdapterConfig(command=("omp", "acp")), **options)


class TestACPOnTypeScript(CodingOnTypeScript, OmpCanary):
    adapter_name = "acp"
    resume_key = "acp_client_session_id"
    options = (("command", ["omp", "acp"]),)
