"""One agent's client for one room: its roster, history and outbox."""

from urllib.parse import quote

from band.generated.platform import AgentProfile
from band.generated.tools import CAPABILITY_FLAGS
from band.platform.log import RoomLog
from band.platform.outbox import Outbox
from band.platform.rest import AsyncRestClient
from band.platform.roster import Roster


def get_unsupported_capabilities(profile: AgentProfile) -> frozenset[str]:
    """Return the capabilities whose feature flag is not true in `profile`."""
    feature_flags = profile.feature_flags
    return frozenset(
        name
        for name, flag_name in CAPABILITY_FLAGS.items()
        if feature_flags.get(flag_name) is not True
    )


class RoomClient:
    def __init__(self, rest: AsyncRestClient, profile: AgentProfile, room_id: str) -> None:
        self.id = room_id
        self.rest = rest
        self.profile = profile
        self.agent_id = profile.id
        self.path = f"/agent/chats/{quote(room_id, safe='')}"
        self.roster = Roster(rest, self.path, profile.id)
        self.log = RoomLog(rest, self.path)
        self.outbox = Outbox(rest, self.path, profile.id, self.log)
