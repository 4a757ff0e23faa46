"""The ACP backend for OMP (oh-my-pi)."""

import asyncio
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from band.adapters.acp_client.allowlisted import AllowlistedBackend
from band.adapters.acp_client.calls import AgentCall
from band.engines.backend.outside_content import is_in_workspace
from band.engines.jsonrpc import Json, RpcError
from band.engines.processes import Environment
from band.engines.provider_errors import provider_error
from band.errors import TurnError
from band.generated import texts
from band.generated.coding_agents import LAUNCHES

# OMP replaces `@path` in a prompt with that file's content, regardless of the sender.
_NON_HANDLE_MENTION = re.compile(r"(?<!\w)@(?![\w-]+(?:/[\w-]+)?[^\s\w/\\]*(?:\s|$))")
# In an instruction file, OMP expands any `@path`, recursively.
_IMPORT_PREFIX = re.compile(rb"(?<!\w)@")
# `path` may also be a URL or a list. Only a plain path with optional line numbers is preapproved.
_PLAIN_PATH = re.compile(r"([\w.*/-]*)(?::[\d+-]+)?")


class OmpBackend(AllowlistedBackend):
    AGENT_ID = "omp"
    _has_declined_form = False

    @contextmanager
    def prepare_launch(
        self, command: Sequence[str], environment: Environment
    ) -> Iterator[tuple[Sequence[str], Environment]]:
        workspace, launch_spec = self.session.workspace, LAUNCHES[self.AGENT_ID]
        # OMP fails to start with the `ask` tool unless the client supports forms.
        has_forms = self.adapter.config.use_unstable_protocol
        tools = [name for name in self.tools if has_forms or name != "ask"]
        arguments = [*launch_spec.arguments, f"--tools={','.join(tools)}", f"--cwd={workspace}"]
        omp_settings = dict(launch_spec.settings)
        # Under auto_accept, the owner's deny rules are the only restriction, so they are kept.
        if (
            self.adapter.resolve_permission
            or self.adapter.config.build_approval_rules().mode != "auto_accept"
        ):
            # `restrictedFolders` would convert each request to a form without the call ID.
            approval_settings = {
                "approval": dict.fromkeys(tools, "prompt"),
                "restrictedFolders": [],
            }
            omp_settings |= {
                "tools": omp_settings["tools"] | approval_settings,
                "bash": {"enabled": True, "patterns": []},
            }
        with TemporaryDirectory(prefix="band-omp-") as directory:
            # Bun loads `.env`, and runs the `preload` of `bunfig.toml`, from its working directory.
            self.working_directory = Path(directory)
            if (workspace / "AGENTS.md").is_file() and is_in_workspace(workspace, "AGENTS.md"):
                instruction_bytes = (workspace / "AGENTS.md").read_bytes()
                instructions_path = Path(directory, "instructions.md")
                instructions_path.write_bytes(_IMPORT_PREFIX.sub(rb"\\@", instruction_bytes))
                arguments.append(f"--append-system-prompt={instructions_path}")
            settings_path = Path(directory, "config.yml")
            settings_path.write_text(json.dumps(omp_settings))
            arguments += [f"--config={settings_path}", "--approval-mode=always-ask"]
            yield [*command, *arguments], environment

    async def run(self, prompt: str) -> None:
        self._has_declined_form = False
        await super().run(_NON_HANDLE_MENTION.sub("@ ", prompt))

    async def on_request(self, method: str, params: Json) -> object:
        response = await super().on_request(method, params)
        self._has_declined_form |= response == {"action": "decline"}
        return response

    def check_stop_reason(self, response: Json) -> None:
        # OMP cancels its turn if a question is unanswered.
        if self._has_declined_form and response.get("stopReason") == "cancelled":
            self.session.stream.append_text(texts.OMP_QUESTION_UNANSWERED)
            return
        super().check_stop_reason(response)

    def create_prompt_error(self, error: RpcError) -> TurnError:
        if "Provider request failed" in str(error) and isinstance(error.data, dict):
            return provider_error(self.adapter.PROVIDER, error.data.get("httpStatus"), str(error))
        return super().create_prompt_error(error)

    async def is_workspace_read(self, call: AgentCall) -> bool:
        workspace, path = self.session.workspace, call.arguments.get("path", ".")
        if not isinstance(path, str) or "paths" in call.arguments:
            return False
        match = _PLAIN_PATH.fullmatch(re.sub(f"^{re.escape(str(workspace))}(?=/|$)", ".", path))
        if match is None or ".." in match[1]:
            return False
        if not all(
            is_in_workspace(workspace, candidate_path) for candidate_path in (match[0], match[1])
        ):
            return False
        # OMP's search tools do not follow symbolic links during directory traversal.
        if (workspace / match[1]).exists() or (call.name != "read" and "*" in match[1]):
            return True
        # OMP resolves a nonexistent path to any workspace file whose path has that suffix.
        return not await asyncio.to_thread(_has_outside_link, workspace)


def _has_outside_link(workspace: Path) -> bool:
    symlinks = (path for path in workspace.rglob("*") if path.is_symlink())
    return not all(is_in_workspace(workspace, str(symlink)) for symlink in symlinks)
