"""Convert logging options to a `dictConfig` dictionary."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from band.errors import BandConfigError, ConfigValueError
from band.logging_config.handlers import (
    JsonLinesFormatter,
    build_console_handler_config,
    build_file_handler_config,
    create_band_level_filter,
)
from band.logging_config.values import (
    LoggingStyle,
    LogLevel,
    LogStream,
    get_level_number,
    parse_choice,
    parse_level,
)

OTEL_CORRELATION_FIELDS = ("otelTraceID", "otelSpanID", "otelTraceSampled", "otelServiceName")

_STANDARD_FORMAT = "%(asctime)s [%(levelname)s] %(name)s: %(message)s"
_JSON_FIELDS = ("asctime", "levelname", "name", "message", *OTEL_CORRELATION_FIELDS)
_VERBOSE_LOGGERS = ("httpx", "httpcore", "httpx2", "httpcore2", "websockets")


class LoggingOptions(TypedDict, total=False):
    """The keyword arguments of `build_logging_config`."""

    style: LoggingStyle | str
    root_level: LogLevel
    stream: LogStream | str
    datefmt: str
    fmt: str | None
    fmt_style: Literal["%", "{", "$"]
    extra_loggers: Mapping[str, LogLevel] | None
    json_fields: Sequence[str] | None
    static_fields: Mapping[str, object] | None
    log_file: str | os.PathLike[str] | None
    max_bytes: int
    backup_count: int
    file_style: LoggingStyle | str | None
    file_level: LogLevel | None


def configure_logging(
    level: LogLevel = logging.INFO, **options: Unpack[LoggingOptions]
) -> dict[str, Any]:
    """Apply `build_logging_config(...)`, replacing the root logger's handlers, and return it."""
    from logging.config import dictConfig

    config = build_logging_config(level, **options)
    try:
        dictConfig(config)
    except ValueError as error:
        raise BandConfigError(f"Invalid logging options: {error.__cause__ or error}") from error
    return config


def build_logging_config(
    level: LogLevel = logging.INFO,
    *,
    style: LoggingStyle | str = LoggingStyle.STANDARD,
    root_level: LogLevel = logging.WARNING,
    stream: LogStream | str = LogStream.STDERR,
    datefmt: str = "%Y-%m-%d %H:%M:%S",
    fmt: str | None = None,
    fmt_style: Literal["%", "{", "$"] = "%",
    extra_loggers: Mapping[str, LogLevel] | None = None,
    json_fields: Sequence[str] | None = None,
    static_fields: Mapping[str, object] | None = None,
    log_file: str | os.PathLike[str] | None = None,
    max_bytes: int = 0,
    backup_count: int = 1,
    file_style: LoggingStyle | str | None = None,
    file_level: LogLevel | None = None,
) -> dict[str, Any]:
    """Return a `dictConfig` dictionary with `band` at `level`. Nothing is applied or created."""

    def build_formatter_config(output_style: LoggingStyle) -> dict[str, Any]:
        if output_style is LoggingStyle.JSON:
            record_fields = json_fields or _JSON_FIELDS
            return {
                "()": JsonLinesFormatter,
                "fields": record_fields,
                "static": static_fields,
                "datefmt": datefmt,
            }
        if fmt is not None:
            return {"format": fmt, "style": fmt_style, "datefmt": datefmt}
        default_format = "%(message)s" if output_style is LoggingStyle.RICH else _STANDARD_FORMAT
        return {"format": default_format, "datefmt": datefmt}

    band_level = parse_level(level, "level")
    style = parse_choice(LoggingStyle, style, "style")
    formatter_configs = {"console": build_formatter_config(style)}
    handler_configs = {
        "console": build_console_handler_config(style, parse_choice(LogStream, stream, "stream"))
    }
    extra_levels = {
        name: parse_level(value, f"The level of logger '{name}'")
        for name, value in (extra_loggers or {}).items()
    }

    if log_file:
        file_style = parse_choice(LoggingStyle, file_style or LoggingStyle.STANDARD, "file_style")
        if file_style is LoggingStyle.RICH:
            raise ConfigValueError("file_style must be standard or json: rich requires a terminal.")
        formatter_configs["file"] = build_formatter_config(file_style)
        handler_configs["file"] = build_file_handler_config(Path(log_file), max_bytes, backup_count)
        if file_level is not None:
            # The `band` logger uses the lower of `level` and `file_level`. Each handler filters.
            level_by_handler = {
                "console": band_level,
                "file": parse_level(file_level, "file_level"),
            }
            band_level = min(level_by_handler.values(), key=get_level_number)
            for name, handler_level in level_by_handler.items():
                handler_configs[name]["filters"] = [
                    create_band_level_filter(handler_level, extra_levels)
                ]

    level_by_logger = {"band": band_level} | extra_levels
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": formatter_configs,
        "handlers": handler_configs,
        "root": {"level": parse_level(root_level, "root_level"), "handlers": list(handler_configs)},
        "loggers": {
            name: {"level": value, "propagate": True} for name, value in level_by_logger.items()
        },
    }


def chatty_logger_levels(level: LogLevel = "WARNING") -> dict[str, LogLevel]:
    """Map the HTTP and socket clients' loggers to one level, for `extra_loggers`."""
    return dict.fromkeys(_VERBOSE_LOGGERS, level)
