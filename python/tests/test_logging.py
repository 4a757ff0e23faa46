import json
import logging
import os
import stat
import sys

import pytest

from band.errors import BandConfigError, MissingExtraError
from band.logging_config import (
    OTEL_CORRELATION_FIELDS,
    LogSettings,
    build_logging_config,
    chatty_logger_levels,
    configure_logging,
    configure_logging_from_env,
)

band_logger = logging.getLogger("band.example")
app_logger = logging.getLogger("my_program")


@pytest.fixture(autouse=True)
def restore_logging(monkeypatch):
    for name in [name for name in os.environ if name.startswith("BAND_LOG_")]:
        monkeypatch.delenv(name)
    logger_names = ["", "band", band_logger.name, app_logger.name, *chatty_logger_levels()]
    level_by_logger = {name: logging.getLogger(name).level for name in logger_names}
    root_handlers = logging.root.handlers[:]
    yield
    for handler in set(logging.root.handlers) - set(root_handlers):
        handler.close()
    logging.root.handlers[:] = root_handlers
    for name, level in level_by_logger.items():
        logging.getLogger(name).setLevel(level)


def test_default_levels_apply_and_reconfiguring_does_not_duplicate_records(capsys):
    configure_logging()
    configure_logging()
    band_logger.debug("hidden")
    band_logger.info("ready")
    app_logger.info("hidden")
    app_logger.warning("careful")
    output = capsys.readouterr()
    lines = [line.split(" ", 2)[2] for line in output.err.splitlines()]
    assert lines == ["[INFO] band.example: ready", "[WARNING] my_program: careful"]
    assert output.out == ""


def test_build_logging_config_has_no_side_effects(tmp_path):
    root_handlers = logging.root.handlers[:]
    config = build_logging_config("debug", log_file=tmp_path / "logs" / "a.log")
    assert config["loggers"]["band"]["level"] == "DEBUG"
    assert logging.root.handlers == root_handlers
    assert list(tmp_path.iterdir()) == []


def test_format_stream_and_extra_loggers_are_configurable(capsys):
    level_by_logger = chatty_logger_levels("INFO")
    configure_logging(
        fmt="{name}>{message}", fmt_style="{", stream="stdout", extra_loggers=level_by_logger
    )
    logging.getLogger("httpx").info("sent")
    assert capsys.readouterr().out == "httpx>sent\n"


def test_json_is_one_line_with_extras_and_the_traceback(capsys):
    configure_logging(style="json", static_fields={"service": "planner"})
    band_logger.error("two\n%s", "lines", extra={"room": "r1"}, exc_info=ValueError("boom"))
    (line,) = capsys.readouterr().err.splitlines()
    entry = json.loads(line)
    assert (entry["message"], entry["service"], entry["room"]) == ("two\nlines", "planner", "r1")
    assert "ValueError: boom" in entry["exc_info"]
    assert set(OTEL_CORRELATION_FIELDS) <= set(entry)


def test_json_fields_are_configurable(capsys):
    configure_logging(style="json", json_fields=["levelname", "message"])
    band_logger.info("hi")
    assert json.loads(capsys.readouterr().err) == {"levelname": "INFO", "message": "hi"}


def test_rich_style_does_not_parse_markup(capsys):
    configure_logging(style="rich")
    band_logger.info("[/bold] hi")
    assert "[/bold] hi" in capsys.readouterr().err


def test_rich_style_without_extra_raises_missing_extra_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "rich.console", None)
    with pytest.raises(MissingExtraError, match=r"\[rich\]"):
        configure_logging(style="rich")


def test_log_files_and_directories_are_private_also_after_rotation(tmp_path):
    configure_logging(log_file=tmp_path / "a" / "b" / "agent.log", max_bytes=100, backup_count=2)
    for index in range(10):
        band_logger.info("line %d", index)
    mode_by_name = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    expected_file_modes = dict.fromkeys(["agent.log", "agent.log.1", "agent.log.2"], 0o600)
    assert mode_by_name == {"a": 0o700, "b": 0o700, **expected_file_modes}


def test_file_level_does_not_change_console_level(tmp_path, capsys):
    path = tmp_path / "agent.log"
    level_by_logger = {app_logger.name: "DEBUG"}
    configure_logging(
        fmt="%(message)s", log_file=path, file_level="DEBUG", extra_loggers=level_by_logger
    )
    band_logger.debug("detail")
    band_logger.info("news")
    app_logger.debug("mine")
    assert path.read_text().split() == ["detail", "news", "mine"]
    assert capsys.readouterr().err.split() == ["news", "mine"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"level": "loud"}, "level must be DEBUG"),
        ({"style": "pretty"}, "standard, rich, json"),
        ({"fmt": "%(oops"}, "Invalid logging options"),
        ({"log_file": "."}, "directory"),
        ({"log_file": "a.log", "file_style": "rich"}, "requires a terminal"),
        ({"log_file": "a.log", "max_bytes": 10, "backup_count": 0}, "requires a backup"),
    ],
)
def test_invalid_option_raises_config_error(options, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BandConfigError, match=expected):
        configure_logging(**options)


def test_environment_variables_configure_logging(monkeypatch, tmp_path):
    monkeypatch.setenv("BAND_LOG_LEVEL", " debug ")
    monkeypatch.setenv("BAND_LOG_ROOT_LEVEL", "")
    monkeypatch.setenv("BAND_LOG_FILE", str(tmp_path / "agent.log"))
    monkeypatch.setenv("BAND_LOG_FILE_STYLE", "JSON")
    monkeypatch.setenv("BAND_LOG_OVERRIDES", '{"my_program": "info"}')
    configure_logging_from_env()
    band_logger.debug("one")
    app_logger.info("two")
    lines = (tmp_path / "agent.log").read_text().splitlines()
    assert [json.loads(line)["message"] for line in lines] == ["one", "two"]


def test_arguments_override_environment_and_create_ignores_none(monkeypatch):
    monkeypatch.setenv("BAND_LOG_LEVEL", "ERROR")
    assert LogSettings(log_level="DEBUG").log_level == "DEBUG"
    assert LogSettings.create(log_level=None).log_level == "ERROR"


def test_for_application_overrides_only_the_default_root_level(monkeypatch):
    assert LogSettings().for_application().log_root_level == "INFO"
    assert LogSettings(log_root_level="WARNING").for_application().log_root_level == "WARNING"
    monkeypatch.setenv("BAND_LOG_ROOT_LEVEL", "WARNING")
    assert LogSettings().for_application().log_root_level == "WARNING"


@pytest.mark.parametrize("name", ["LEVEL", "MAX_BYTES", "STREAM", "CONSOLE_STYLE", "OVERRIDES"])
def test_invalid_environment_variable_is_named_in_error(name, monkeypatch):
    monkeypatch.setenv(f"BAND_LOG_{name}", "nonsense")
    with pytest.raises(BandConfigError, match=f"BAND_LOG_{name}"):
        LogSettings()
