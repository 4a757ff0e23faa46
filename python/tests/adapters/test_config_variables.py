"""Test that an environment variable is decoded by the type of the config field that it sets."""

import pytest
from pydantic import ValidationError

from band.adapters import CodexAdapterConfig


@pytest.mark.parametrize(
    ("variable", "text", "field", "expected"),
    [
        ("CODEX_CUSTOM_SECTION", '["a"] is a list', "custom_section", '["a"] is a list'),
        ("CODEX_SYSTEM_PROMPT", '{"a": 1}', "system_prompt", '{"a": 1}'),
        ("CODEX_MAX_PROCESSES", "3", "max_processes", 3),
        ("CODEX_AUTHORIZED_SENDERS", ' [ "a" ] ', "authorized_senders", {"a"}),
        ("CODEX_ENV", '{\n  "A": "b"\n}', "codex_env", {"A": "b"}),
        ("CODEX_COMMAND", '[ "my codex", "serve" ]', "codex_command", ("my codex", "serve")),
        ("CODEX_COMMAND", "'my codex' serve", "codex_command", ("my codex", "serve")),
        ("CODEX_COMMAND", '"my codex"', "codex_command", ("my codex",)),
        ("CODEX_COMMAND", "true", "codex_command", ("true",)),
    ],
)
def test_a_variable_is_decoded_by_field_type(monkeypatch, variable, text, field, expected):
    monkeypatch.setenv(variable, text)
    assert getattr(CodexAdapterConfig(), field) == expected


@pytest.mark.parametrize(
    ("variable", "text"),
    [
        ("CODEX_ENV", '{"KEY": s3cr3t}'),
        ("CODEX_AUTHORIZED_SENDERS", "s3cr3t"),
        ("CODEX_COMMAND", '["codex", "s3cr3t"'),
    ],
)
def test_invalid_json_error_names_the_variable_and_omits_its_value(monkeypatch, variable, text):
    monkeypatch.setenv(variable, text)
    with pytest.raises(ValidationError, match=f"{variable} .*JSON") as error:
        CodexAdapterConfig()
    assert "s3cr3t" not in str(error.value)


def test_the_variable_of_an_explicit_field_is_not_read(monkeypatch):
    monkeypatch.setenv("CODEX_ENV", "not JSON")
    assert CodexAdapterConfig(codex_env={}).codex_env == {}
