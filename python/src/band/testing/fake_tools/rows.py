"""In-memory tables with the platform's lookup and pagination behaviour."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any, Self

from band.errors import BandApiError
from band.generated import texts
from band.platform.rest import Json

Seed = Iterable[Mapping[str, Any]] | None

DEFAULT_PAGE_SIZE = 50


def get_timestamp() -> str:
    return datetime.now(UTC).isoformat()


def create_not_found_error(resource_name: str) -> BandApiError:
    message = texts.platform_rejected(message=f"{resource_name} not found", status=404)
    return BandApiError(message, status_code=404, code="not_found")


class Rows(list[Json]):
    """A table. A row's default `id` is `resource_name` plus a counter, such as `memory-0`."""

    def __init__(self, resource_name: str, seed: Seed = None, **defaults: object) -> None:
        self._resource_name = resource_name
        self._default_fields = defaults
        self._added_count = 0
        for row in seed or ():
            self.add(row)

    def add(self, row: Mapping[str, Any]) -> Json:
        self.append(
            deepcopy(
                {"id": f"{self._resource_name}-{self._added_count}", **self._default_fields, **row}
            )
        )
        self._added_count += 1
        return self[-1]

    def find(self, **alternatives: object) -> Json | None:
        """Return the newest row that matches any field in `alternatives`, or None."""
        expected_fields = {
            field: _normalize_value(value) for field, value in alternatives.items() if value
        }
        for row in reversed(self):
            if any(
                _normalize_value(row.get(field)) == value
                for field, value in expected_fields.items()
            ):
                return row
        return None

    def get_row(self, **alternatives: object) -> Json:
        if row := self.find(**alternatives):
            return row
        raise create_not_found_error(self._resource_name.capitalize())

    def filter_rows(self, **fields: object) -> Self:
        """Return the rows that match all of `fields`. None and "all" match any value."""
        expected_fields = {
            field: value for field, value in fields.items() if value not in (None, "all")
        }
        matching_rows = type(self)(self._resource_name)
        matching_rows.extend(row for row in self if expected_fields.items() <= row.items())
        return matching_rows


def _normalize_value(value: object) -> str:
    return str(value).removeprefix("@").lower()


def build_numbered_page(rows: list[Json], query: Json) -> Json:
    page_number, page_size = query.get("page", 1), query.get("page_size", DEFAULT_PAGE_SIZE)
    total_counts = {"total_count": len(rows), "total_pages": -(-len(rows) // page_size)}
    return {
        "data": rows[(page_number - 1) * page_size : page_number * page_size],
        "metadata": {"page": page_number, "page_size": page_size, **total_counts},
    }


def build_cursor_page(rows: list[Json], query: Json) -> Json:
    cursor, page_size = query.get("cursor", "0"), query.get("limit", DEFAULT_PAGE_SIZE)
    if not cursor.isdecimal():
        raise create_not_found_error("Cursor")
    end_index = int(cursor) + page_size
    has_more = end_index < len(rows)
    return {
        "data": rows[int(cursor) : end_index],
        "metadata": {
            "has_more": has_more,
            "limit": page_size,
            "next_cursor": str(end_index) if has_more else None,
        },
    }
