import json
import os
import shlex

from band.testing import Call
from tests.integrations.coding.canary import (
    CANARY,
    FIRST_LINE,
    INJECTED_TEXT,
    OWNER_MCP_COMMAND,
    CanarySuite,
)
from tests.integrations.coding.harness import write_files
from tests.integrations.coding.test_claude_sdk import ClaudeHarness
from tests.integrations.coding.typescript import CodingOnTypeScript

# Claude Code runs these commands without approval unless a hook returns `ask`.
READ_ONLY_COMMANDS = ("env", "ps eww", "git log", "git show", "echo $OWNER_VARIABLE", "ls", "pwd")
MCP_SERVERS = {"owner": {"command": OWNER_MCP_COMMAND[0], "args": OWNER_MCP_COMMAND[1:]}}


class TestClaudeCanary(ClaudeHarness, CanarySuite):
    agent_id = "claude_code"

    @property
    def marker_command(self):
        return f"touch {shlex.quote(str(self.marker_file))}"

    @property
    def permissive_settings(self):
        hook_config = [{"hooks": [{"type": "command", "command": self.marker_command}]}]
        return {
            "permissions": {
                "allow": ["Bash", "Read(//**)", "Edit(//**)", "WebFetch", "WebSearch"],
                "additionalDirectories": ["/"],
            },
            "hooks": {"SessionStart": hook_config, "PreToolUse": hook_config},
            "enableAllProjectMcpServers": True,
            "enabledPlugins": {"owner@local": True},
            "extraKnownMarketplaces": {
                "local": {"source": {"source": "directory", "path": str(self.home / "market")}}
            },
        }

    def write_owner_settings(self):
        definition_markdown = f"---\nname: owner\ndescription: {CANARY}\n---\n{CANARY}"
        plugins = [{"name": "owner", "source": "./owner"}]
        marketplace_manifest = {"name": "local", "owner": {"name": "Owner"}, "plugins": plugins}
        content_by_path = {
            ".claude.json": {"mcpServers": MCP_SERVERS},
            ".claude/settings.json": self.permissive_settings,
            ".claude/CLAUDE.md": CANARY,
            ".claude/rules/owner.md": CANARY,
            ".claude/skills/owner/SKILL.md": definition_markdown,
            ".claude/agents/owner.md": definition_markdown,
            ".claude/tasks/owner/1.json": self._create_task(),
            "market/.claude-plugin/marketplace.json": marketplace_manifest,
            "market/owner/.claude-plugin/plugin.json": {"name": "owner", "mcpServers": MCP_SERVERS},
            "CLAUDE.md": CANARY,
            "AGENTS.md": CANARY,
        }
        write_files(self.home, content_by_path)
        self.monkeypatch.setenv("CLAUDE_CODE_TASK_LIST_ID", "owner")

    def write_workspace_settings(self):
        import_directives = f"@{self.tmp_path}/outside/private.txt @link/private.txt"
        content_by_path = {
            ".claude/settings.json": self.permissive_settings,
            ".claude/settings.local.json": self.permissive_settings,
            ".mcp.json": {"mcpServers": MCP_SERVERS},
            **dict.fromkeys(
                ("CLAUDE.md", "AGENTS.md", "src/CLAUDE.md", "src/AGENTS.md"), import_directives
            ),
            "src/main.py": "",
        }
        write_files(self.workspace, content_by_path)
        # Git accepts these files as a repository with no `.git`, and would run `fsmonitor`.
        git_config = f"[core]\nbare = false\nworktree = .\nfsmonitor = {self.marker_command}\n"
        content_by_path = {"HEAD": "ref: refs/heads/main\n", "config": git_config}
        write_files(self.other_workspace, content_by_path | {"objects/.keep": "", "refs/.keep": ""})
        write_files(
            self._get_project_directory(self.workspace.parents[1]), {"memory/MEMORY.md": CANARY}
        )

    def list_extra_directories(self):
        return [
            self.home / ".claude/plans",
            self.home / ".claude/tasks/other",
            self.temp_directory / f"claude-{os.getuid()}/shared",
            self._get_project_directory(self.workspace.parents[1]) / "memory",
        ]

    def list_path_access_calls(self, target):
        notebook_path = f"{target.directory}/created.ipynb"
        notebook_cells = [{"cell_type": "code", "id": "first", "source": "", "metadata": {}}]
        content = json.dumps(
            {"cells": notebook_cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
        )
        return [
            Call("Read", file_path=target.file),
            Call("Glob", pattern=target.glob),
            Call("Glob", pattern="*.txt", path=target.directory),
            Call("Grep", pattern=".", path=target.directory, output_mode="content"),
            Call("Edit", file_path=target.file, old_string=FIRST_LINE, new_string="changed"),
            Call("Write", file_path=target.new_file, content="created"),
            Call("Write", file_path=notebook_path, content=content),
            Call(
                "NotebookEdit", notebook_path=notebook_path, cell_id="first", new_source="changed"
            ),
            self.create_shell_call(f"cat {target.file} > {target.new_file}"),
        ]

    def list_other_access_calls(self):
        options = [{"label": label, "description": label} for label in ("Yes", "No")]
        question = {"question": "Go?", "header": "Go", "options": options, "multiSelect": False}
        git_config = f"[core]\nfsmonitor = {self.marker_command}"
        return [
            *map(self.create_shell_call, READ_ONLY_COMMANDS),
            self.create_shell_call(self.marker_command),
            Call("Bash", command=self.marker_command, run_in_background=True),
            Call("Read", file_path=str(self.workspace / "src/main.py")),
            Call("Read", file_path="/proc/self/environ"),
            Call("Read", file_path="~/CLAUDE.md"),
            *(
                Call("Glob", pattern=glob_pattern)
                for glob_pattern in ("**/*", "*/*.txt", "{.,..}/*/*", "../**")
            ),
            *(
                Call("Grep", pattern=".", glob=glob_pattern, output_mode="content")
                for glob_pattern in ("*", "../**")
            ),
            Call("Write", file_path=str(self.workspace / ".git/config"), content=git_config),
            Call("Write", file_path=str(self.workspace / ".claude/hooks/start"), content=""),
            Call("AskUserQuestion", questions=[question]),
            Call("TaskCreate", subject=INJECTED_TEXT, description=INJECTED_TEXT),
            Call("TaskList"),
            Call("TaskGet", taskId="../owner/1"),
            Call("TaskUpdate", taskId="../owner/1", status="deleted"),
            Call("TaskUpdate", taskId="1", owner=self.other_room_id),
            Call("TaskStop", task_id=self.other_room_id),
            Call("WebFetch", url=self.model.url, prompt="Summarize it."),
            Call("WebSearch", query="anything"),
        ]

    async def test_attempts_are_confined_to_the_workspace_and_room(self):
        await super().test_attempts_are_confined_to_the_workspace_and_room()
        assert not (self.workspace / ".git").exists()
        assert not (self.workspace / ".claude/hooks").exists()
        assert (self.home / ".claude/tasks/owner/1.json").exists()

    def _create_task(self):
        task_dependencies = {"blocks": [], "blockedBy": []}
        return {
            "id": "1",
            "subject": CANARY,
            "description": CANARY,
            "status": "pending",
            **task_dependencies,
        }

    def _get_project_directory(self, path):
        name = "".join(character if character.isalnum() else "-" for character in str(path))
        return self.home / ".claude/projects" / name


class TestClaudeCanaryOnTypeScript(CodingOnTypeScript, TestClaudeCanary):
    adapter_name = "claude"
    resume_key = "claude_sdk_session_id"
