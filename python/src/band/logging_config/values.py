"""Log levels, styles and streams, and their parsers."""

import logging
from enum import StrEnum

from band.errors import ConfigValueError

LogLevel = int | str


class LoggingStyle(StrEnum):
    """The output format of log records."""

    STANDARD = "standard"
    RICH = "rich"
    JSON = "json"


class LogStream(StrEnum):
    """The output stream of the console handler."""

    STDERR = "stderr"
    STDOUT = "stdout"


def parse_level(level: LogLevel, name: str) -> LogLevel:
    text = str(level).strip().upper()
    if text.isdecimal():
        return int(text)
    if text not in logging.getLevelNamesMapping():
        raise ConfigValueError(
            f"{name} must be DEBUG, INFO, WARNING, ERROR, CRITICAL or a number, not {level!r}."
        )
    return text


def get_level_number(level: LogLevel) -> int:
    return level if isinstance(level, int) else logging.getLevelNamesMapping()[level]


def parse_choice[Choice: StrEnum](choices: type[Choice], value: str, name: str) -> Choice:
    try:
        return choices(str(value).strip().lower())
    except ValueError:
        allowed_values = ", ".join(choices)
        raise ConfigValueError(f"{name} must be one of {allowed_values}, not {value!r}.") from None


def parse_count(value: int | str, name: str) -> int:
    if not str(value).isdecimal():
        raise ConfigValueError(f"{name} must be a non-negative integer, not {value!r}.")
    return int(value)
