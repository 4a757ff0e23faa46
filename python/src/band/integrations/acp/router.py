"""Route prompts to peers."""

import re
from collections.abc import Mapping

_COMMAND_PATTERN = re.compile(r"\s*/(\S+)\s?")


class AgentRouter:
    """Maps slash commands and editor modes to peers, identified by handle, name or id.

    `default_peer` receives prompts that specify no peer.
    """

    def __init__(
        self,
        mode_to_peer: Mapping[str, str] | None = None,
        slash_commands: Mapping[str, str] | None = None,
        *,
        default_peer: str | None = None,
    ) -> None:
        self.mode_to_peer = dict(mode_to_peer or {})
        self.slash_commands = {
            command.lstrip("/").lower(): peer for command, peer in (slash_commands or {}).items()
        }
        self.default_peer = default_peer

    def resolve(self, text: str, current_mode: str | None = None) -> tuple[str, str | None]:
        """Return the text and its peer, if any. A known command has priority and is stripped."""
        command = _COMMAND_PATTERN.match(text)
        if command and (peer := self.slash_commands.get(command[1].lower())):
            return text[command.end() :], peer
        return text, self.mode_to_peer.get(current_mode or "")
