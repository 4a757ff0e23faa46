"""Optional logging configuration for applications. Importing it configures no handlers."""

from band.logging_config.build import (
    OTEL_CORRELATION_FIELDS,
    build_logging_config,
    chatty_logger_levels,
    configure_logging,
)
from band.logging_config.settings import LogSettings, configure_logging_from_env
from band.logging_config.values import LoggingStyle, LogLevel, LogStream

__all__ = [
    "OTEL_CORRELATION_FIELDS",
    "LogLevel",
    "LogSettings",
    "LogStream",
    "LoggingStyle",
    "build_logging_config",
    "chatty_logger_levels",
    "configure_logging",
    "configure_logging_from_env",
]
