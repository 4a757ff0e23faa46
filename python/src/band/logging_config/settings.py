"""Logging options from the environment."""

# `_create_env_field` returns a `field` with a factory, so no default is shared.
# ruff: noqa: RUF009

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from band.errors import ConfigValueError
from band.logging_config.build import configure_logging
from band.logging_config.values import (
    LoggingStyle,
    LogLevel,
    LogStream,
    parse_choice,
    parse_count,
    parse_level,
)


def configure_logging_from_env() -> dict[str, Any]:
    """Configure logging from the `BAND_LOG_` environment variables."""
    return LogSettings().configure()


def _create_env_field(suffix: str, parse: Callable[[str, str], Any], default: object = None) -> Any:
    """Return a dataclass field whose default is read from `BAND_LOG_<suffix>`."""
    name = f"BAND_LOG_{suffix}"

    def read_variable() -> object:
        text = os.environ.get(name, "").strip()
        return parse(text, name) if text else default

    return field(default_factory=read_variable)


def _parse_overrides(text: str, name: str) -> dict[str, LogLevel]:
    try:
        logger_levels = json.loads(text).items()
    except (ValueError, AttributeError):
        raise ConfigValueError(f'{name} must be a JSON object, e.g. {{"httpx": "INFO"}}.') from None
    return {logger: parse_level(level, f"'{logger}' in {name}") for logger, level in logger_levels}


def _parse_style(text: str, name: str) -> LoggingStyle:
    return parse_choice(LoggingStyle, text, name)


def _parse_stream(text: str, name: str) -> LogStream:
    return parse_choice(LogStream, text, name)


class _DefaultLevel(str):
    """Marks a level that was not set explicitly, which `for_application` may override."""


@dataclass(frozen=True, kw_only=True)
class LogSettings:
    """Logging options from arguments, else from the `BAND_LOG_` variables of the same names."""

    log_level: LogLevel = _create_env_field("LEVEL", parse_level, "INFO")
    log_root_level: LogLevel = _create_env_field(
        "ROOT_LEVEL", parse_level, _DefaultLevel("WARNING")
    )
    log_file: str | os.PathLike[str] | None = _create_env_field("FILE", lambda text, _: Path(text))
    log_file_level: LogLevel | None = _create_env_field("FILE_LEVEL", parse_level)
    log_max_bytes: int = _create_env_field("MAX_BYTES", parse_count, 0)
    log_backups: int = _create_env_field("BACKUPS", parse_count, 1)
    log_console_style: LoggingStyle | str = _create_env_field(
        "CONSOLE_STYLE", _parse_style, LoggingStyle.STANDARD
    )
    log_file_style: LoggingStyle | str = _create_env_field(
        "FILE_STYLE", _parse_style, LoggingStyle.STANDARD
    )
    log_stream: LogStream | str = _create_env_field("STREAM", _parse_stream, LogStream.STDERR)
    log_overrides: Mapping[str, LogLevel] | None = _create_env_field("OVERRIDES", _parse_overrides)

    @classmethod
    def create(cls, **fields: Any) -> Self:
        """Construct the settings, ignoring `fields` that are None, such as omitted CLI flags."""
        return cls(**{name: value for name, value in fields.items() if value is not None})

    def for_application(self) -> Self:
        """Return settings whose root level is `log_level`, unless `log_root_level` was set."""
        if isinstance(self.log_root_level, _DefaultLevel):
            return replace(self, log_root_level=self.log_level)
        return self

    def configure(self, *, extra_loggers: Mapping[str, LogLevel] | None = None) -> dict[str, Any]:
        """Apply these settings. `log_overrides` takes precedence over `extra_loggers`."""
        return configure_logging(
            self.log_level,
            style=self.log_console_style,
            root_level=self.log_root_level,
            stream=self.log_stream,
            extra_loggers={**(extra_loggers or {}), **(self.log_overrides or {})},
            log_file=self.log_file,
            max_bytes=self.log_max_bytes,
            backup_count=self.log_backups,
            file_style=self.log_file_style,
            file_level=self.log_file_level,
        )
