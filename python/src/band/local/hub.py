"""Publish/subscribe state: the online accounts and their topic subscriptions."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Protocol

from band.local.wire import Json


class Subscriber(Protocol):
    """The interface of an open socket that `Hub` publishes to."""

    account_id: str
    is_agent: bool

    def push(self, topic: str, event: str, payload: Json) -> None: ...


class Hub:
    """Routes pushes to subscribers, and notifies the tasks that wait for a state change."""

    def __init__(self) -> None:
        self._subscribers: dict[str, set[Subscriber]] = {}
        self.online: set[str] = set()
        self._change_event = asyncio.Event()

    def subscribe(self, topic: str, subscriber: Subscriber) -> None:
        self._subscribers.setdefault(topic, set()).add(subscriber)

    def unsubscribe(self, topic: str, subscriber: Subscriber) -> None:
        subscribers = self._subscribers.get(topic, set())
        subscribers.discard(subscriber)
        if not subscribers:
            self._subscribers.pop(topic, None)

    def get_subscribers(self, topic: str) -> Iterable[Subscriber]:
        return tuple(self._subscribers.get(topic, ()))

    def has_joined(self, account_id: str, topic: str) -> bool:
        return any(
            subscriber.account_id == account_id for subscriber in self.get_subscribers(topic)
        )

    def publish(
        self, topic: str, event: str, payload: Json, to: Callable[[Subscriber], bool] | None = None
    ) -> None:
        for subscriber in self.get_subscribers(topic):
            if to is None or to(subscriber):
                subscriber.push(topic, event, payload)

    def unsubscribe_account(self, account_id: str, topics: Iterable[str]) -> None:
        for topic in topics:
            for subscriber in self.get_subscribers(topic):
                if subscriber.account_id == account_id:
                    self.unsubscribe(topic, subscriber)

    def notify_change(self) -> None:
        self._change_event.set()
        self._change_event.clear()

    async def wait_for_change(self) -> None:
        await self._change_event.wait()


def is_user(subscriber: Subscriber) -> bool:
    """Return whether `subscriber` is a user. Pass it as `to` to exclude agents from a push."""
    return not subscriber.is_agent
