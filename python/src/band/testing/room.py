"""A room on the local platform, in which a test acts as the user."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from band.generated.platform import Message
from band.local import LocalAccount
from band.testing.timeline import Line, Timeline

if TYPE_CHECKING:
    from band.testing.lab import Lab


DEFAULT_TIMEOUT_SECONDS = 30.0


class LabRoom:
    """A test's interface to one room. Agents and users are identified by display name."""

    def __init__(self, lab: "Lab", room_id: str, agent_names: Iterable[str]) -> None:
        self.lab = lab
        self.id = room_id
        self._agent_names = list(agent_names)
        self._replies: list[str] = []
        self._reply_cursor: str | None = None

    @property
    def timeline(self) -> Timeline:
        return self._get_lines_after(None)

    @property
    def replies(self) -> list[str]:
        """The text of every message that an agent has sent."""
        # `reply()` reads `replies` after every request, so `_reply_cursor` skips parsed lines.
        for line in self._get_lines_after(self._reply_cursor):
            self._reply_cursor = line.id
            if line.kind == "text" and line.message.sender_type == "Agent":
                self._replies.append(line.text)
        return self._replies.copy()

    @property
    def errors(self) -> list[str]:
        return self.timeline.of_kind("error").texts

    async def say(
        self, text: str, to: str | Iterable[str] | None = None, *, by: LocalAccount | None = None
    ) -> str:
        """Send a message, by default to the room's first agent, and return its id."""
        recipient_names = (
            self._agent_names[:1] if to is None else [to] if isinstance(to, str) else to
        )
        recipient_ids = [self.lab.account(name).id for name in recipient_names]
        return await self.lab.client(by).send(self.id, text, recipient_ids)

    async def ask(
        self,
        text: str,
        to: str | Iterable[str] | None = None,
        *,
        timeout: float = DEFAULT_TIMEOUT_SECONDS,
    ) -> str:
        """Send `text`, wait until the room is idle, and return the last reply to the user."""
        message_id = await self.say(text, to)
        await self.until(self._is_idle, timeout)
        user_name = self.lab.platform.user.name
        reply_texts = [
            line.text for line in self._get_lines_after(message_id) if user_name in line.to
        ]
        if not reply_texts:
            raise AssertionError(f"The room became idle with no reply to `ask`.\n{self.timeline}")
        return reply_texts[-1]

    async def reply(self, count: int = 1, *, timeout: float = DEFAULT_TIMEOUT_SECONDS) -> str:
        """Wait until agents have sent `count` messages in total, and return the `count`-th."""
        await self.until(lambda: len(self.replies) >= count, timeout)
        return self.replies[count - 1]

    async def quiet(self, timeout: float = DEFAULT_TIMEOUT_SECONDS) -> Timeline:
        """Wait until the room is idle: every agent has handled every message sent to it."""
        await self.until(self._is_idle, timeout)
        return self.timeline

    async def until[Result](
        self, condition: Callable[[], Result], timeout: float = DEFAULT_TIMEOUT_SECONDS
    ) -> Result:
        """Wait until `condition()` is truthy, re-evaluating after every platform state change."""
        try:
            return await self.lab.platform.until(condition, timeout)
        except TimeoutError:
            raise AssertionError(f"Timed out after {timeout:g} s.\n{self.timeline}") from None

    async def add(self, name: str, role: str = "member") -> None:
        await self.lab.client().add_participant(self.id, self.lab.account(name).id, role)

    async def remove(self, name: str) -> None:
        await self.lab.client().remove_participant(self.id, self.lab.account(name).id)

    async def stop(self) -> None:
        await self.lab.client().stop(self.id)

    async def play(self) -> None:
        await self.lab.client().play(self.id)

    async def interrupt(self, name: str | None = None) -> None:
        await self.lab.client().interrupt(self.lab.account(name or self._agent_names[0]).id)

    def _get_lines_after(self, message_id: str | None) -> Timeline:
        name_by_id = {account.id: name for name, account in self.lab.accounts.items()}
        rows = self.lab.platform.messages(self.id, after=message_id)
        return Timeline(Line.from_message(Message.model_validate(row), name_by_id) for row in rows)

    def _is_idle(self) -> bool:
        agents = map(self.lab.account, self.lab.agent_names)
        return all(self.lab.platform.has_finished(agent.id, self.id) for agent in agents)
