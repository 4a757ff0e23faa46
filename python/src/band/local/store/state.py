"""`Store`: the state of a running platform."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from band.local.hub import Hub, Subscriber
from band.local.store.accounts import Accounts
from band.local.store.activity import Activity
from band.local.store.clock import Clock
from band.local.store.database import Database
from band.local.wire import Json

FEATURES = ("ff_file_transfer", "ff_room_tasks")


class Store:
    """Holds the platform's database connection and its in-memory state."""

    def __init__(
        self, data_dir: Path | None, features: Mapping[str, bool], *, deliver_events: bool
    ) -> None:
        self.features = features
        self.deliver_events = deliver_events
        self.database = Database.open(data_dir)
        self.clock = Clock(self.database.fetch_int("SELECT max(position) FROM messages"))
        self.accounts = Accounts(self.database, self.clock)
        self.hub = Hub()
        self.activity = Activity(self.hub)
        self.on_account_deleted: Callable[[str], None] = lambda account_id: None
        self._after_commit: list[Callable[[], None]] = []

    def close(self) -> None:
        self.activity.clear()
        self.database.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run the block atomically, then the `after_commit` callbacks. The block must not await."""
        self._after_commit = []
        with self.database:
            yield
        for callback in self._after_commit:
            callback()
        self.hub.notify_change()

    def after_commit(self, callback: Callable[[], None]) -> None:
        self._after_commit.append(callback)

    def publish(
        self, topic: str, event: str, payload: Json, to: Callable[[Subscriber], bool] | None = None
    ) -> None:
        self.after_commit(lambda: self.hub.publish(topic, event, payload, to))
