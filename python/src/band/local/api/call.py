"""`Call`: typed access to a request's input. Malformed input is rejected with HTTP 422."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError
from pydantic_core import PydanticCustomError

from band.local.store import Account, Store, rooms
from band.local.store.database import Window
from band.local.wire import (
    RequestRecord,
    create_bad_request_error,
    create_field_error,
    create_not_found_error,
    create_validation_error,
)

UUID_PATTERN = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
DEFAULT_PAGE_SIZE = 20
MAX_PAGE_SIZE = 100


def check_condition(condition: object, message: str) -> None:
    """Raise a pydantic validation error with `message` if `condition` is false."""
    if not condition:
        raise PydanticCustomError("invalid", "{message}", {"message": message})


def _validate_non_blank(text: str) -> str:
    check_condition(
        any(unicodedata.category(character)[0] in "LNPS" for character in text), "can't be blank"
    )
    return text


def _validate_uuid(text: str) -> str:
    check_condition(UUID_PATTERN.fullmatch(text), "must be a UUID")
    return text.lower()


NonBlankText = Annotated[str, AfterValidator(_validate_non_blank)]
Id = Annotated[str, AfterValidator(_validate_uuid)]


class Body(BaseModel):
    """Base model for a JSON request body or a nested object. Unknown fields are ignored."""

    model_config = ConfigDict(strict=True, defer_build=True)


@dataclass(slots=True)
class Call:
    """An authenticated request."""

    store: Store
    caller: Account
    request: RequestRecord
    parameters: Mapping[str, str]
    headers: Mapping[str, str]
    content: bytes
    used_deprecated_paging: bool = False

    def parse_body[AnyBody: Body](
        self, model: type[AnyBody], wrapper: str | None = None
    ) -> AnyBody:
        """Validate the JSON body, or the object under its `wrapper` key, against `model`."""
        value = self.request.body
        if value is None and self.content:
            raise create_bad_request_error("The request body must be a valid JSON object")
        if wrapper:
            value = value.get(wrapper) if isinstance(value, dict) else None
        root_pointer = f"/{wrapper}" if wrapper else ""
        if not isinstance(value, dict):
            raise create_field_error(root_pointer or "/", "must be a JSON object")
        try:
            return model.model_validate(value)
        except ValidationError as error:
            errors_by_pointer: dict[str, list[str]] = {}
            for field_error in error.errors()[:20]:
                json_pointer = root_pointer + "".join(
                    f"/{path_segment}" for path_segment in field_error["loc"]
                )
                errors_by_pointer.setdefault(json_pointer or "/", []).append(field_error["msg"])
            raise create_validation_error(errors_by_pointer) from None

    def get_parameter(self, name: str) -> str | None:
        """Return the path or query parameter `name`, or None if it is missing or empty."""
        return self.parameters.get(name) or self.request.query.get(name) or None

    def get_id(self, name: str = "id") -> str:
        value = self.get_parameter(name) or ""
        if not UUID_PATTERN.fullmatch(value):
            raise create_field_error(f"/{name}", "must be a UUID")
        return value.lower()

    def get_optional_id(self, name: str) -> str | None:
        return self.get_id(name) if self.get_parameter(name) else None

    def get_choice(self, name: str, choices: Collection[str]) -> str | None:
        value = self.get_parameter(name)
        if value is not None and value not in choices:
            raise create_field_error(f"/{name}", f"must be one of {', '.join(choices)}")
        return value

    def get_int(self, name: str, default: int, maximum: int) -> int:
        value = self.get_parameter(name)
        if value is None:
            return default
        if not re.fullmatch(r"[0-9]{1,10}", value) or not 1 <= int(value) <= maximum:
            raise create_field_error(f"/{name}", f"must be an integer from 1 to {maximum}")
        return int(value)

    def get_member(self) -> rooms.Member:
        """Return the caller's membership of the room `chat_id`. Raise 404 for non-members."""
        member = rooms.find_member(self.store, self.get_id("chat_id"), self.caller)
        if member is None:
            raise create_not_found_error("Chat room")
        return member

    def parse_page_window(
        self, default: int = DEFAULT_PAGE_SIZE, maximum: int = MAX_PAGE_SIZE
    ) -> Window:
        page_number = self.get_int("page", 1, 1_000_000_000)
        return Window(self.get_int("page_size", default, maximum), page=page_number)

    def parse_cursor_window(self, default: int = DEFAULT_PAGE_SIZE) -> Window:
        return Window(
            self.get_int("limit", default, MAX_PAGE_SIZE), cursor=self.get_parameter("cursor")
        )

    def parse_window(
        self, default: int = DEFAULT_PAGE_SIZE, max_page_size: int = MAX_PAGE_SIZE
    ) -> Window:
        """Parse the pagination of a cursor-based list that also accepts `page` and `page_size`."""
        if not (self.get_parameter("page") or self.get_parameter("page_size")):
            return self.parse_cursor_window(default)
        if self.get_parameter("cursor") or self.get_parameter("limit"):
            raise create_field_error(
                "/cursor", "cursor and limit cannot be combined with page and page_size"
            )
        self.used_deprecated_paging = True
        return self.parse_page_window(default, max_page_size)
