"""User and agent accounts, and their API keys."""

import re
import secrets
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from typing import Literal

from band.local.store.clock import Clock
from band.local.store.database import Database
from band.local.wire import Json, generate_id

AccountType = Literal["User", "Agent"]

KEY_PREFIXES = {"Agent": "band_local_a_", "User": "band_local_u_"}
# SQL conditions that filter an `accounts` query by account type.
TYPE_FILTERS = {None: "", "User": " AND owner_id IS NULL", "Agent": " AND owner_id IS NOT NULL"}


@dataclass(frozen=True, slots=True)
class Account:
    """A user, or an agent owned by a user."""

    id: str
    name: str
    handle: str
    description: str | None
    owner_id: str | None
    inserted_at: str

    @property
    def is_agent(self) -> bool:
        return self.owner_id is not None

    @property
    def type(self) -> AccountType:
        return "Agent" if self.is_agent else "User"

    def get_topic(self, topic_type: str) -> str:
        """Return the account's topic for `topic_type`: `rooms`, `contacts` or `control`."""
        return f"{self.type.lower()}_{topic_type}:{self.id}"

    def to_summary(self) -> Json:
        return {"id": self.id, "name": self.name, "handle": self.handle, "type": self.type}

    def to_profile(self) -> Json:
        return self.to_summary() | {"description": self.description, "is_external": self.is_agent}


def generate_key(account_type: AccountType) -> str:
    return KEY_PREFIXES[account_type] + secrets.token_urlsafe(32)


def _hash_key(api_key: str) -> str:
    # Keys are 256 random bits, so a fast, unsalted hash is sufficient.
    return sha256(api_key.encode()).hexdigest()


class Accounts:
    """All accounts, cached in memory because each request reads several accounts.

    Each change is committed before the cache is updated, so the cache matches the database.
    """

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._by_id: dict[str, Account] = {}
        self._by_handle: dict[str, Account] = {}
        self._by_key_hash: dict[str, Account] = {}
        for row in database.fetch_all("SELECT * FROM accounts"):
            account = Account(**{name: row[name] for name in Account.__slots__})
            self._cache_account(account, row["key_hash"])

    def get(self, account_id: str) -> Account:
        """Return the account `account_id`, even if deleted, to resolve ids in stored rows."""
        return self._by_id[account_id]

    def find(self, account_id: str) -> Account | None:
        account = self._by_id.get(account_id)
        return account if account and self._by_handle.get(account.handle) is account else None

    def find_by_handle(self, handle: str) -> Account | None:
        return self._by_handle.get(handle.removeprefix("@").lower())

    def find_by_key(self, key: str) -> Account | None:
        return self._by_key_hash.get(_hash_key(key))

    def create(
        self, name: str, key: str, owner: Account | None = None, description: str | None = None
    ) -> Account:
        handle = self._generate_handle(name, owner)
        owner_id = owner.id if owner else None
        account = Account(
            generate_id(), name, handle, description, owner_id, self._clock.next_timestamp()
        )
        column_values = {name: getattr(account, name) for name in Account.__slots__}
        with self._database:
            self._database.insert_row("accounts", **column_values, key_hash=_hash_key(key))
        self._cache_account(account, _hash_key(key))
        return account

    def replace_key(self, account: Account, key: str) -> None:
        self._set_key_hash(account, _hash_key(key))
        self._cache_account(account, _hash_key(key))

    def delete(self, account: Account) -> None:
        self._set_key_hash(account, None)
        del self._by_handle[account.handle]

    def _set_key_hash(self, account: Account, key_hash: str | None) -> None:
        with self._database as database:
            database.execute_statement(
                "UPDATE accounts SET key_hash = ? WHERE id = ?", key_hash, account.id
            )
        self._by_key_hash = {
            stored_hash: key_owner
            for stored_hash, key_owner in self._by_key_hash.items()
            if key_owner is not account
        }

    def _cache_account(self, account: Account, key_hash: str | None) -> None:
        self._by_id[account.id] = account
        if key_hash is not None:
            self._by_handle[account.handle] = account
            self._by_key_hash[key_hash] = account

    def _generate_handle(self, name: str, owner: Account | None) -> str:
        slug = "-".join(re.findall(r"[^\W_]+", name.lower())) or ("agent" if owner else "user")
        base_handle = handle = f"{owner.handle}/{slug}" if owner else slug
        suffix_counter = count(2)
        while handle in self._by_handle:
            handle = f"{base_handle}-{next(suffix_counter)}"
        return handle
