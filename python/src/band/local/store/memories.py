"""Storage of memories. All accounts belong to one organization."""

import re
from collections.abc import Mapping
from sqlite3 import Row

from band.local.store.accounts import Account
from band.local.store.database import Page, Window
from band.local.store.state import Store
from band.local.wire import (
    Json,
    create_forbidden_error,
    create_not_found_error,
    decode_json,
    encode_json,
    generate_id,
)

ORGANIZATION_ID = "00000000-0000-4000-8000-000000000001"


def _render_memory(row: Row) -> Json:
    memory = dict(row) | {
        "metadata": decode_json(row["metadata"]),
        "organization_id": ORGANIZATION_ID,
    }
    del memory["position"]
    return memory


def create_memory(store: Store, agent: Account, fields: Json) -> Json:
    row = store.database.create_row(
        "memories",
        **fields | {"metadata": encode_json(fields["metadata"])},
        id=generate_id(),
        source_agent_id=agent.id,
        status="active",
        inserted_at=store.clock.next_timestamp(),
    )
    store.database.execute_statement(
        "INSERT INTO memory_words (rowid, content) VALUES (?, ?)", row["position"], row["content"]
    )
    return _render_memory(row)


def get_memory(store: Store, agent: Account, memory_id: str) -> Json:
    query = "SELECT * FROM memories WHERE id = ? AND (scope != 'agent' OR source_agent_id = ?)"
    row = store.database.fetch_one(query, memory_id, agent.id)
    if row is None:
        raise create_not_found_error("Memory")
    return _render_memory(row)


def set_status(store: Store, agent: Account, memory_id: str, status: str) -> Json:
    memory = get_memory(store, agent, memory_id)
    if memory["source_agent_id"] != agent.id:
        raise create_forbidden_error("Only the agent that stored a memory can change it")
    store.database.execute_statement(
        "UPDATE memories SET status = ? WHERE id = ?", status, memory_id
    )
    return memory | {"status": status}


def search_memories(
    store: Store, columns: Mapping[str, str | None], text: str | None, window: Window
) -> Page:
    """Return the memories that match `columns` and contain every word of `text`, newest first."""
    column_filters = {name: value for name, value in columns.items() if value not in (None, "all")}
    sql_conditions = [f"{name} = ?" for name in column_filters]
    query_parameters = list(column_filters.values())
    if text:
        sql_conditions.append("position IN (SELECT rowid FROM memory_words WHERE content MATCH ?)")
        # Quote each term so that FTS5 does not parse it as an operator.
        query_parameters.append(
            " ".join(f'"{search_term}"' for search_term in re.findall(r"\w+", text)) or '""'
        )
    query = f"SELECT * FROM memories WHERE {' AND '.join(sql_conditions)}"
    return store.database.fetch_page(
        query, query_parameters, window, _render_memory, descending=True
    )
