"""The working directory of a room's coding agent."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from band.errors import ConfigValueError

WorkspaceResolver = Callable[[str], str | os.PathLike[str]]

_DIRECTORY_NAME = re.compile(r"[A-Za-z0-9_-]{1,128}")


def create_room_workspace_resolver(root: str | os.PathLike[str]) -> Callable[[str], str]:
    """Return a `workspace_for_room` that maps each room to the directory `<root>/<room id>`."""
    root_directory = Path(root).expanduser().resolve()

    def resolve_workspace(room_id: str) -> str:
        if (
            not _DIRECTORY_NAME.fullmatch(room_id)
            or (root_directory / room_id).resolve().parent != root_directory
        ):
            raise ConfigValueError(
                f"`room_id` {room_id!r} resolves to a workspace outside its root."
            )
        return str(root_directory / room_id)

    return resolve_workspace


class Workspaces:
    """Creates each room's directory on first use. It is never deleted or shared between rooms."""

    def __init__(self) -> None:
        self._room_ids: dict[Path, str] = {}

    def claim_directory(self, room_id: str, resolver: WorkspaceResolver) -> Path:
        path = Path(resolver(room_id))
        if not path.is_absolute():
            raise ConfigValueError(
                f"`workspace_for_room` must return an absolute path, but did not for {room_id!r}."
            )
        path = path.resolve()
        if self._room_ids.setdefault(path, room_id) != room_id:
            raise ConfigValueError(
                f"`workspace_for_room` returned another room's directory for {room_id!r}. "
                "Return a unique path for each room."
            )
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return path
