"""Resolve a message's mentions, and replace them with markers in its content."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from band.local.store import rooms
from band.local.store.accounts import Account
from band.local.store.state import Store
from band.local.wire import ApiError, Json, create_field_error

MARKER = re.compile(r"@\[\[[0-9a-f-]{36}\]\]")
_AT_SIGN = re.compile(r"(?<!\w)@")
_NAME_CONTINUATION = re.compile(r"[/-]?\w")


class MentionEntry(Protocol):
    """One entry of a request's `mentions`."""

    id: str | None
    handle: str | None
    kind: str


@dataclass(frozen=True, slots=True)
class Mention:
    """A mentioned participant, who receives the message only if `kind` is `mention`."""

    account: Account
    kind: str

    def render(self) -> Json:
        account = self.account
        return {"id": account.id, "handle": account.handle, "name": account.name, "kind": self.kind}


def resolve_mentions(
    store: Store, sender: rooms.Member, entries: Iterable[MentionEntry]
) -> list[Mention]:
    mention_by_account_id: dict[str, Mention] = {}
    for entry in entries:
        if entry.kind not in ("mention", "reference"):
            raise _create_mention_error("invalid_mention_kind", "kind must be mention or reference")
        account = _find_participant(store, sender.room_id, entry)
        if account is sender.account:
            raise _create_mention_error(
                "cannot_mention_self", "a message cannot mention its sender"
            )
        if account.id in mention_by_account_id:
            raise _create_mention_error(
                "duplicate_mentions", f"duplicate mention of @{account.handle}"
            )
        mention_by_account_id[account.id] = Mention(account, entry.kind)
    if not any(mention.kind == "mention" for mention in mention_by_account_id.values()):
        raise _create_mention_error(
            "mentions_required", "a message must mention at least one participant"
        )
    return list(mention_by_account_id.values())


def _find_participant(store: Store, room_id: str, entry: MentionEntry) -> Account:
    if entry.id:
        account = store.accounts.find(entry.id)
        error_args = "mentioned_participant_not_in_room", f"{entry.id} is not in this room"
    elif entry.handle:
        account = store.accounts.find_by_handle(entry.handle)
        error_args = "handle_not_found", f"nobody in this room has the handle {entry.handle}"
    else:
        raise _create_mention_error(
            "mention_missing_identifier", "each mention requires an id or a handle"
        )
    if account is None or rooms.find_member(store, room_id, account) is None:
        raise _create_mention_error(*error_args)
    return account


def _create_mention_error(error_code: str, explanation: str) -> ApiError:
    return create_field_error("/message/mentions", f"{error_code}: {explanation}")


def insert_markers(content: str, accounts: Sequence[Account]) -> str:
    """Replace each `@handle` or `@name` in `content` with a marker, and prepend missing markers."""
    marker_by_account = {account: f"@[[{account.id}]]" for account in accounts}
    # Handles are added last, so a handle takes precedence over another account's name.
    alias_marker_pairs = [(account.name, marker) for account, marker in marker_by_account.items()]
    alias_marker_pairs += [
        (account.handle, marker) for account, marker in marker_by_account.items()
    ]
    content = "".join(_replace_aliases(content, alias_marker_pairs))
    existing_markers = set(MARKER.findall(content))
    return " ".join(
        [
            *(marker for marker in marker_by_account.values() if marker not in existing_markers),
            content,
        ]
    )


def _replace_aliases(content: str, alias_marker_pairs: Sequence[tuple[str, str]]) -> Iterator[str]:
    """Yield `content` with markers. Lookup by length avoids testing every alias at each `@`."""
    marker_by_alias = {alias.lower(): marker for alias, marker in alias_marker_pairs}
    alias_lengths = sorted({len(alias) for alias, _ in alias_marker_pairs}, reverse=True)
    offset = 0
    for at_match in _AT_SIGN.finditer(content):
        for alias_length in alias_lengths if at_match.start() >= offset else ():
            end_index = at_match.end() + alias_length
            marker = marker_by_alias.get(content[at_match.end() : end_index].lower())
            if marker and not _NAME_CONTINUATION.match(content, end_index):
                yield content[offset : at_match.start()] + marker
                offset = end_index
                break
    yield content[offset:]
