"""The room history visible to the agent: its own posts, and the messages that mention it."""

from collections import deque
from collections.abc import AsyncIterator

from band.errors import BandApiError
from band.generated.platform import Message
from band.platform.rest import AsyncRestClient

Cursor = str | None

RECENT_PAGES = 11


class RoomLog:
    """Caches the cursors of the last pages, because the platform only lists oldest first."""

    def __init__(self, rest: AsyncRestClient, room_path: str) -> None:
        self._rest_client = rest
        self._path = f"{room_path}/context"
        self._recent_cursors: list[Cursor] = [None]

    @property
    def last_page_cursor(self) -> Cursor:
        return self._recent_cursors[-1]

    @property
    def recent_pages_cursor(self) -> Cursor:
        """The cursor of the newest 1,000 rows, as of the last read that reached the end."""
        return self._recent_cursors[0]

    async def iter_pages(
        self, start_cursor: Cursor = None
    ) -> AsyncIterator[tuple[Cursor, list[Message]]]:
        """Yield `(cursor, messages)` for each page from `start` to the newest."""
        has_read_page = False
        previous_cursors = (
            self._recent_cursors[: self._recent_cursors.index(start_cursor)]
            if start_cursor in self._recent_cursors
            else []
        )
        visited_cursors = deque(previous_cursors, maxlen=RECENT_PAGES)
        try:
            async for cursor, rows in self._rest_client.iter_pages(self._path, start_cursor):
                has_read_page = True
                visited_cursors.append(cursor)
                yield cursor, [Message.model_validate(row) for row in rows]
        except BandApiError as error:
            if start_cursor is None or has_read_page or error.status_code != 422:
                raise
            async for page in self.iter_pages():  # The cursor expired: restart pagination.
                yield page
        else:
            self._recent_cursors = list(visited_cursors)

    async def iter_messages(self, start: Cursor = None) -> AsyncIterator[Message]:
        async for _, messages in self.iter_pages(start):
            for message in messages:
                yield message
