"""The parts that serve one room, wired together."""

from band.platform.room import RoomClient
from band.protocol.exchange import ExchangeBudget
from band.runtime.claims import Claims
from band.runtime.context import AgentContext
from band.runtime.inbox import Inbox
from band.runtime.session import Session


class RoomState:
    def __init__(self, context: AgentContext, room_id: str) -> None:
        config = context.config
        self.context = context
        self.client = RoomClient(context.rest, context.profile, room_id)
        self.budget = ExchangeBudget(config.max_agent_depth, config.max_agent_turns)
        self.inbox = Inbox(context, self.client, self.budget)
        self.claims = Claims(self.client, config)
        self.session = Session(context, self.client)
