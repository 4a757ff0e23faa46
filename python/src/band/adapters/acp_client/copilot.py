"""The ACP backend for GitHub Copilot CLI."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic_core import to_jsonable_python

from band.adapters.acp_client.backend import ACPBackend
from band.adapters.copilot_home import add_edit_hook, create_home, get_owner_home
from band.engines.backend.allowlist import get_allowed_tools
from band.engines.jsonrpc import Json
from band.engines.processes import Environment
from band.engines.provider_errors import provider_error
from band.generated.coding_agents import CODING_AGENTS, LAUNCHES
from band.generated.tools import MCP_SERVER_NAME

_MODEL_ERROR = re.compile(
    r"Error: (?:Failed to get response from the AI model.*?|Could not connect.*?|(?=[45]\d\d ))"
    r"(?:\b([45]\d\d)\b|$)",
    re.DOTALL,
)


class CopilotBackend(ACPBackend):
    """Copilot sends each of its notices and errors as one `agent_message_chunk`."""

    AGENT_ID = "copilot"

    @contextmanager
    def prepare_launch(
        self, command: Sequence[str], environment: Environment
    ) -> Iterator[tuple[Sequence[str], Environment]]:
        workspace, config = self.session.workspace, self.adapter.config
        with (
            TemporaryDirectory(prefix="band-copilot-", ignore_cleanup_errors=True) as directory,
            _mark_repository_root(workspace),
        ):
            copilot_home, temp_directory = Path(directory, "home"), Path(directory, "tmp")
            create_home(
                copilot_home,
                workspace / get_owner_home(environment),
                provider=self.adapter.PROVIDER,
            )
            if (
                self.adapter.resolve_permission
                or config.build_approval_rules().mode != "auto_accept"
            ):
                add_edit_hook(copilot_home, workspace)
            temp_directory.mkdir()
            launch_variables = {
                **LAUNCHES[self.AGENT_ID].variables,
                # Copilot reads TMPDIR without approval; over ACP it ignores `--disallow-temp-dir`.
                **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temp_directory)),
                # Prevents loading the instruction files of a repository that encloses `workspace`.
                "GIT_CEILING_DIRECTORIES": str(workspace.parent),
                **(config.env or {}),
                "COPILOT_HOME": str(copilot_home),
            }
            yield [*command, *self._build_arguments()], {**environment, **launch_variables}

    def on_text(self, text: str) -> None:
        if self.text_chunks or not text.startswith(("Info: ", "Warning: ")):
            super().on_text(text)
        elif not text.startswith("Info: Disabled tools: "):
            self.session.stream.append_thought(f"{text}\n")

    def check_stop_reason(self, response: Json) -> None:
        if self.text_chunks and (error := _MODEL_ERROR.match(self.text_chunks[-1])):
            status = int(error[1]) if error[1] else None
            raise provider_error(self.adapter.PROVIDER, status, error.string)
        super().check_stop_reason(response)

    def _build_arguments(self) -> list[str]:
        """Return the allowlist arguments. An MCP server name enables all of its tools."""
        config = self.adapter.config
        tool_names = [
            *get_allowed_tools(CODING_AGENTS[self.AGENT_ID], config.builtin_tools),
            *([MCP_SERVER_NAME] if config.inject_band_tools else []),
            *(server["name"] for server in to_jsonable_python(config.mcp_servers)),
        ]
        has_github = any(name.startswith("github") for name in config.builtin_tools)
        tools = f"--available-tools={','.join(tool_names)}"
        return [tools] if has_github else [tools, "--disable-builtin-mcps"]


@contextmanager
def _mark_repository_root(workspace: Path) -> Iterator[None]:
    """Create an empty `.git` directory in `workspace`. Git ignores an empty `.git`.

    Copilot runs the hooks of the nearest directory that contains `.git`.
    """
    git_directory = workspace / ".git"
    if not git_directory.exists() and any(
        (parent_directory / ".git").exists() for parent_directory in workspace.parents
    ):
        git_directory.mkdir()
    try:
        yield
    finally:
        with suppress(OSError):  # `.git` is absent, or is a real repository.
            git_directory.rmdir()
