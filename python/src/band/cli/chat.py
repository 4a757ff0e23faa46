"""`band chat`: chat in a room from the terminal, or send one message and print the reply."""

import argparse
import asyncio
import json
import re
import sys
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import TextIO

from band.cli import options
from band.cli.agent_entries import load_named_entries
from band.cli.deployment import Deployment, find_deployment
from band.cli.process import EXIT_FAILURE, EXIT_TIMEOUT, print_stderr, print_stdout
from band.cli.room_feed import RoomFeed
from band.concurrency import wait_for_first
from band.errors import BandApiError, ConfigValueError, MentionError
from band.generated.platform import Message, Peer
from band.platform.human import HumanClient
from band.protocol.mentions import (
    find_participant,
    get_mention_label,
    list_handles,
    render_mentions,
    split_leading_mentions,
)
from band.protocol.messages import get_recipient_ids, parse_kind
from band.protocol.truncation import truncate_middle

RECENT_LINES = 20
HINT_AFTER_SECONDS = 3
MAX_EVENT_LENGTH = 300

_MENTION_PATTERN = re.compile(r"(?<!\S)@([\w/-]+(?:\.[\w/-]+)*)")


def configure_parser(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "agent", nargs="?", help="agent name, handle or id; optional if only one agent exists"
    )
    add_argument(
        "message", nargs="?", help="send this message, print the reply and exit; - reads stdin"
    )
    add_argument(
        "--with",
        dest="others",
        action="append",
        default=[],
        metavar="AGENT",
        help="additional agent to add to the room; may be repeated",
    )
    add_argument("--room", metavar="ID", help="use this existing room instead of creating one")
    add_argument(
        "--timeout",
        type=options.seconds,
        default=300.0,
        metavar="SECONDS",
        help="reply timeout; exit code 3 on expiry (default: %(default)g)",
    )
    options.add_config_option(parser)
    options.add_deployment_options(parser)
    options.add_json_option(parser, "each message and event, one per line,")


def execute_command(arguments: argparse.Namespace) -> int:
    if arguments.message == "-":
        with _open_input() as stream:
            arguments.message = stream.read()
    if arguments.message is not None and not arguments.message.strip():
        raise ConfigValueError("The `message` argument must not be blank.")
    return asyncio.run(_run_chat(arguments, find_deployment(arguments.rest_url, arguments.data)))


async def _run_chat(arguments: argparse.Namespace, deployment: Deployment) -> int:
    async with HumanClient(deployment.api_key, deployment.rest_url, retry_timeout=2) as client:
        agents = [peer for peer in await client.list_peers() if peer.type == "Agent"]
        agent_names = [arguments.agent, *arguments.others]
        agent_ids = list(
            dict.fromkeys(_select_agent(name, agents, arguments).id for name in agent_names)
        )
        client.retry_timeout, client.retry_proxy_errors = arguments.timeout, True
        recent_messages: list[Message] = []
        if room_id := arguments.room:
            await client.add_missing_participants(room_id, agent_ids)
            recent_messages = await client.list_latest_messages(room_id, RECENT_LINES)
        else:
            title = f"Chat with {next(agent.name for agent in agents if agent.id == agent_ids[0])}"
            room_id = (await client.create_room(title, agent_ids)).id
        chat = _Chat(client, deployment, room_id, agent_ids[0], recent_messages, arguments)
        await chat.feed.read_members()
        return await wait_for_first(chat.run_session(), chat.feed.run()) or 0


def _select_agent(name: str | None, agents: Sequence[Peer], arguments: argparse.Namespace) -> Peer:
    if not agents:
        raise ConfigValueError("No agents are registered. Run `band agents register NAME`.")
    if name is None and len(agents) == 1:
        return agents[0]
    # Agent names are not unique, so prefer the agent in the `--config` file.
    entry = load_named_entries(arguments.config, [name]).get(name) if name else None
    if agent := (entry and find_participant(entry.agent_id, agents)) or find_participant(
        name or "", agents
    ):
        return agent
    reason = f"No agent is named {name}." if name else "The `agent` argument is required."
    raise ConfigValueError(
        f"{reason} Available agents: {truncate_middle(list_handles(agents), 1000)}"
    )


class _Chat:
    def __init__(
        self,
        client: HumanClient,
        deployment: Deployment,
        room_id: str,
        agent_id: str,
        recent_messages: list[Message],
        arguments: argparse.Namespace,
    ) -> None:
        self.feed = RoomFeed(
            client,
            deployment,
            room_id,
            recent_messages[-1].id if recent_messages else None,
            self._on_message,
        )
        self._client = client
        self._room_id = room_id
        self._agent_id = agent_id
        self._recent_messages = recent_messages
        self._arguments = arguments
        self._has_answer = self._has_error = False

    async def run_session(self) -> int:
        if self._arguments.message is not None:
            return await self._wait_for_exit_code(
                await self._send_message(self._arguments.message, self._agent_id)
            )
        print_stderr(
            f"Room {self._room_id}\nMessages go to @{self._get_label(self._agent_id)} unless "
            "they mention others. Ctrl+D exits."
        )
        for message in self._recent_messages:
            self._print_message(message)
        exit_code = 0
        async for line in _read_input_lines():
            try:
                message_id = await self._send_message(line, *self._parse_recipients(line))
            except (MentionError, BandApiError) as error:
                print_stderr(f"Not sent: {error}")
                exit_code = EXIT_FAILURE
                continue
            # Unless stdin is a TTY, wait for `message_id` to be handled before the next line.
            if not sys.stdin.isatty():
                exit_code = await self._wait_for_exit_code(message_id) or exit_code
        return exit_code

    def _parse_recipients(self, line: str) -> list[str]:
        members = list(self.feed.members.values())
        mentioned_members = [
            find_participant(name, members) for name in _MENTION_PATTERN.findall(line)
        ]
        return list(dict.fromkeys(member.id for member in mentioned_members if member)) or [
            self._agent_id
        ]

    async def _send_message(self, text: str, *recipient_ids: str) -> str:
        self._has_answer = self._has_error = False
        message_id = await self._client.send(self._room_id, text, recipient_ids)
        asyncio.get_running_loop().call_later(
            HINT_AFTER_SECONDS, self._print_waiting_hint, message_id
        )
        return message_id

    def _print_waiting_hint(self, message_id: str) -> None:
        for id, delivery_status in self.feed.get_delivery_statuses(message_id).items():
            if delivery_status is None:
                print_stderr(
                    f"Waiting for @{self._get_label(id)} to claim the message. Is it running?"
                )

    async def _wait_for_exit_code(self, message_id: str) -> int:
        try:
            await asyncio.wait_for(self.feed.wait_until_idle(message_id), self._arguments.timeout)
        except TimeoutError:
            print_stderr(
                f"Timed out after {self._arguments.timeout:g} s (--timeout). "
                f"The message is still in the room. Resume with --room {self._room_id}"
            )
            return EXIT_TIMEOUT
        has_failed = "failed" in self.feed.get_delivery_statuses(message_id).values()
        if not self._has_answer and not self._has_error:
            print_stderr("The agent failed." if has_failed else "The agent finished with no reply.")
        return EXIT_FAILURE if has_failed or (self._has_error and not self._has_answer) else 0

    def _on_message(self, message: Message) -> None:
        self._has_answer |= self._is_answer(message)
        self._has_error |= message.message_type == "error"
        self._print_message(message)

    def _is_answer(self, message: Message) -> bool:
        if message.message_type != "text" or message.sender_type != "Agent":
            return False
        members = self.feed.members
        return any(
            id in members and members[id].type != "Agent" for id in get_recipient_ids(message)
        )

    def _print_message(self, message: Message) -> None:
        labels_by_id = {id: get_mention_label(member) for id, member in self.feed.members.items()}
        text = render_mentions(split_leading_mentions(parse_kind(message)[1])[1], labels_by_id)
        message_type, sender_name = message.message_type, message.sender_name
        recipient_labels = [self._get_label(id) for id in get_recipient_ids(message)]
        if self._arguments.json:
            line = {
                "id": message.id,
                "room_id": self._room_id,
                "kind": message_type,
                "sender": sender_name,
            }
            content_fields = {
                "to": recipient_labels,
                "text": text,
                "is_answer": self._is_answer(message),
            }
            print(json.dumps(line | content_fields), flush=True)
        elif self._arguments.message is None:
            if message_type == "text":
                print_stdout(
                    f"{sender_name} to {', '.join(f'@{name}' for name in recipient_labels)}: {text}"
                )
            else:
                print_stdout(
                    f"  {sender_name} ({message_type}): {truncate_middle(text, MAX_EVENT_LENGTH)}"
                )
        elif self._is_answer(message):
            print_stdout(text)
        elif message_type == "error":
            print_stderr(f"{sender_name}: {text}")

    def _get_label(self, id: str) -> str:
        return get_mention_label(self.feed.members[id]) if id in self.feed.members else id


def _open_input() -> TextIO:
    """Open descriptor 0. A thread holding the lock of `sys.stdin` would abort interpreter exit."""
    return open(0, errors="replace", closefd=False)


async def _read_input_lines() -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()

    def read_lines() -> None:
        with suppress(RuntimeError), _open_input() as stream:
            for line in stream:
                loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=read_lines, daemon=True).start()
    while (line := await lines.get()) is not None:
        if line.strip():
            yield line.strip()
