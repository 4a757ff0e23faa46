"""Console and file handlers, and the JSON formatter."""

import json
import logging
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from band.errors import ConfigValueError, require_extra
from band.logging_config.values import (
    LoggingStyle,
    LogLevel,
    LogStream,
    get_level_number,
    parse_count,
)

_RECORD_ATTRIBUTES = {*vars(logging.makeLogRecord({})), "asctime", "message"}


class JsonLinesFormatter(logging.Formatter):
    """Formats a record as one JSON line: the `fields` attributes, `static` and any `extra`."""

    def __init__(
        self, fields: Sequence[str], static: Mapping[str, object] | None, datefmt: str
    ) -> None:
        super().__init__(datefmt=datefmt)
        self._field_names = tuple(fields)
        self._static_fields = dict(static or {})

    def format(self, record: logging.LogRecord) -> str:
        record.message = record.getMessage()
        record.asctime = self.formatTime(record, self.datefmt)
        attributes = vars(record)
        selected_fields = {name: attributes.get(name) for name in self._field_names}
        extra_fields = {
            name: attributes[name] for name in attributes if name not in _RECORD_ATTRIBUTES
        }
        entry = selected_fields | self._static_fields | extra_fields
        if record.exc_info:
            entry["exc_info"] = self.formatException(record.exc_info)
        if record.stack_info:
            entry["stack_info"] = record.stack_info
        return json.dumps(entry, default=str)


def build_console_handler_config(style: LoggingStyle, stream: LogStream) -> dict[str, Any]:
    """Return the `dictConfig` entry of the console handler."""
    if style is not LoggingStyle.RICH:
        stream_reference = f"ext://sys.{stream}"
        return {
            "class": "logging.StreamHandler",
            "stream": stream_reference,
            "formatter": "console",
        }
    with require_extra("rich"):
        from rich.console import Console
        from rich.logging import RichHandler
    console = Console(stderr=stream is LogStream.STDERR)
    return {"()": RichHandler, "console": console, "formatter": "console"}


def build_file_handler_config(path: Path, max_bytes: int, backup_count: int) -> dict[str, Any]:
    """Return the `dictConfig` entry of the file handler for `path`."""
    max_bytes = parse_count(max_bytes, "max_bytes")
    backup_count = parse_count(backup_count, "backup_count")
    if max_bytes and not backup_count:
        raise ConfigValueError(
            f"max_bytes={max_bytes} requires a backup file for rotation. "
            "Set backup_count (BAND_LOG_BACKUPS) to 1 or more."
        )
    return {
        "()": _open_private_log,
        "filename": str(path.expanduser()),
        "max_bytes": max_bytes,
        "backup_count": backup_count,
        "formatter": "file",
    }


def create_band_level_filter(
    level: LogLevel, exempt_loggers: Collection[str]
) -> Callable[[logging.LogRecord], bool]:
    """Return a filter that drops `band` records below `level`, except from `exempt_loggers`."""
    minimum_level = get_level_number(level)
    exempt_prefixes = tuple(f"{name}." for name in exempt_loggers)

    def should_log(record: logging.LogRecord) -> bool:
        name = f"{record.name}."
        uses_band_level = name.startswith("band.") and not name.startswith(exempt_prefixes)
        return record.levelno >= minimum_level or not uses_band_level

    return should_log


def _open_private_log(filename: str, max_bytes: int, backup_count: int) -> logging.Handler:
    from logging.handlers import RotatingFileHandler

    class PrivateFileHandler(RotatingFileHandler):
        # Rotation also calls `_open`, so every log file is created with mode 0600.
        def _open(self) -> TextIOWrapper:
            descriptor = os.open(self.baseFilename, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            return open(descriptor, "a", encoding="utf-8", errors="backslashreplace")

    # `mkdir(parents=True)` would apply `mode` to the last directory only.
    for directory in reversed(Path(filename).parents):
        if not directory.exists():
            directory.mkdir(mode=0o700, exist_ok=True)
    return PrivateFileHandler(filename, maxBytes=max_bytes, backupCount=backup_count)
