import subprocess
import sys
import traceback
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from band.config import (
    PlatformSettings,
    load_agent_config,
    load_agent_entry,
    resolve_connection,
    resolve_urls,
)
from band.credentials import PROXY_MANAGED_API_KEY
from band.errors import BandConfigError

AGENT_ID = "7c9e6679-7425-40de-944b-e07fc1f90ae7"
API_KEY = "band_a_s3cr3t"
LOCAL_KEY = "band_local_s3cr3t"
HOSTED_URLS = ("https://app.band.ai", "wss://app.band.ai/api/v1/socket/websocket")
LOCAL_URLS = ("http://127.0.0.1:4000", "ws://127.0.0.1:4000/api/v1/socket/websocket")
ALTERNATE_URLS = ("http://127.0.0.1:5000", "ws://127.0.0.1:5000/api/v1/socket/websocket")
PLANNER_YAML = f"planner:\n  agent_id: 0123\n  api_key: {API_KEY}\n"
ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{depth + 1}: &a{depth + 1} [*a{depth}, *a{depth}]\n" for depth in range(99)
)
MANY_KEYS = ", ".join(f"key{index}: x" for index in range(1000))
MERGE_BOMB = f"a: &a {{{MANY_KEYS}}}\nplanner: {{<<: [{'*a, ' * 1001}]}}"


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path):
    monkeypatch.delenv("BAND_REST_URL", raising=False)
    monkeypatch.delenv("BAND_WS_URL", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write_config(tmp_path):
    def write_config(content):
        content_bytes = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "agent_config.yaml").write_bytes(content_bytes)

    return write_config


def capture_error(function, *arguments):
    """Return the error that `function` raises, and assert that its traceback omits the secret."""
    with pytest.raises(BandConfigError) as exc_info:
        function(*arguments)
    assert "s3cr3t" not in "".join(traceback.format_exception(exc_info.value))
    return exc_info.value


def get_urls(connection):
    return connection.rest_url, connection.ws_url


def test_urls_default_to_the_hosted_service_and_blank_is_unset(monkeypatch):
    monkeypatch.setenv("BAND_REST_URL", " ")
    assert resolve_urls() == resolve_urls("", "") == HOSTED_URLS


@pytest.mark.parametrize(
    "explicit_urls",
    [
        {"rest_url": "http://127.0.0.1:4000"},
        {"rest_url": " HTTP://127.0.0.1:4000/\r\n"},
        {"rest_url": "http://127.0.0.1:4000/api/v1/"},
        {"ws_url": "ws://127.0.0.1:4000"},
        {"ws_url": "ws://127.0.0.1:4000/api/v1/socket"},
        {"ws_url": "ws://127.0.0.1:4000/api/v1/socket/websocket/"},
    ],
)
def test_one_url_derives_the_other_and_overrides_both_variables(explicit_urls, monkeypatch):
    monkeypatch.setenv("BAND_REST_URL", ALTERNATE_URLS[0])
    monkeypatch.setenv("BAND_WS_URL", ALTERNATE_URLS[1])
    assert resolve_urls(**explicit_urls) == LOCAL_URLS


def test_derived_url_preserves_path_prefix_and_tls():
    expected_urls = ("https://[::1]:8443/band", "wss://[::1]:8443/band/api/v1/socket/websocket")
    assert (
        resolve_urls(rest_url=expected_urls[0])
        == resolve_urls(ws_url=expected_urls[1])
        == expected_urls
    )


def test_two_explicit_urls_are_both_preserved():
    assert resolve_urls(LOCAL_URLS[0], ALTERNATE_URLS[1]) == (LOCAL_URLS[0], ALTERNATE_URLS[1])


def test_settings_read_the_variables(monkeypatch):
    monkeypatch.setenv("BAND_WS_URL", LOCAL_URLS[1])
    assert PlatformSettings() == PlatformSettings(BAND_REST_URL=LOCAL_URLS[0])
    assert LOCAL_URLS[0] == PlatformSettings().BAND_REST_URL


@pytest.mark.parametrize(
    ("urls", "expected"),
    [
        ((LOCAL_URLS[1], LOCAL_URLS[0]), "swapped"),
        ((None, LOCAL_URLS[0]), "ws_url must start with ws://"),
        (("localhost:4000",), "rest_url must start with http://"),
        ((API_KEY,), "rest_url must start with http://"),
        (("http://",), "no host"),
        (("http://localhost:s3cr3t",), "invalid host or port"),
        (("http://local host",), "space"),
        (("http://ana:s3cr3t@localhost",), "password"),
        ((None, f"{LOCAL_URLS[1]}?api_key={API_KEY}"), "query"),
    ],
)
def test_invalid_url_is_rejected_without_quoting_it(urls, expected):
    assert expected in str(capture_error(resolve_urls, *urls))


def test_error_names_invalid_variable(monkeypatch):
    monkeypatch.setenv("BAND_REST_URL", "localhost")
    assert "BAND_REST_URL" in str(capture_error(resolve_urls))


def test_credentials_are_trimmed_and_repr_omits_the_key():
    connection = resolve_connection(" bot-1 ", f"{API_KEY}\n", LOCAL_URLS[0])
    assert (connection.agent_id, connection.api_key) == ("bot-1", API_KEY)
    assert API_KEY not in repr(connection)


def test_a_uuid_object_and_the_proxy_key_are_accepted():
    connection = resolve_connection(uuid.UUID(AGENT_ID), PROXY_MANAGED_API_KEY, LOCAL_URLS[0])
    assert (connection.agent_id, connection.api_key) == (AGENT_ID, "proxy-managed")


@pytest.mark.parametrize(
    ("agent_id", "api_key", "expected"),
    [
        (None, API_KEY, "agent_id is empty"),
        (AGENT_ID, "  ", "api_key is empty"),
        (API_KEY, AGENT_ID, "swapped"),
        ("s3cr3t", AGENT_ID, "swapped"),
        (AGENT_ID, AGENT_ID, "api_key contains an agent id"),
        (AGENT_ID, f"{API_KEY}\nmore", "line break"),
        (AGENT_ID, f"“{API_KEY}”", "curly"),
        (AGENT_ID, API_KEY.encode(), "must be a string"),
        ("<uuid>", API_KEY, "agent_id is a placeholder"),
        (AGENT_ID, "your-api-key", "placeholder"),
        (AGENT_ID, "${BAND_API_KEY}", "placeholder"),
        (AGENT_ID, "band_a_...", "placeholder"),
        (AGENT_ID, LOCAL_KEY, "not sent to the hosted service"),
    ],
)
def test_invalid_credentials_are_rejected_without_quoting_them(agent_id, api_key, expected):
    assert expected in str(capture_error(resolve_connection, agent_id, api_key))


def test_a_local_key_is_rejected_if_either_url_is_hosted():
    assert get_urls(resolve_connection(AGENT_ID, LOCAL_KEY, LOCAL_URLS[0])) == LOCAL_URLS
    capture_error(resolve_connection, AGENT_ID, LOCAL_KEY, LOCAL_URLS[0], HOSTED_URLS[1])
    capture_error(
        resolve_connection, AGENT_ID, LOCAL_KEY, "https://APP.band.ai.:443/", LOCAL_URLS[1]
    )


@pytest.mark.parametrize(
    "content",
    [
        PLANNER_YAML,
        PLANNER_YAML.replace("\n", "\r\n").encode("utf-8-sig"),
        PLANNER_YAML.encode("utf-16"),
        PLANNER_YAML.replace("\n", " \t\n"),
        f"---\n{PLANNER_YAML}---\n",
        f"planner: {{agent_id: ' 0123 ', api_key: \"{API_KEY}\", notes: [a, {{b: c}}]}}",
        f"agent_id: 0123\napi_key: {API_KEY}\nmodel:\n  name: x",
        f"base: &base\n  api_key: {API_KEY}\n  agent_id: x\n"
        "planner:\n  <<: *base\n  agent_id: 0123",
        f"a: &key x\nb: &key {API_KEY}\nplanner: {{agent_id: 0123, api_key: *key}}",
        pytest.param(PLANNER_YAML + ALIAS_BOMB, id="alias bomb"),
        f"{PLANNER_YAML}unfinished:\n  agent_id: <uuid>\n",
    ],
)
def test_loads_file_in_any_supported_encoding_and_layout(content, write_config):
    write_config(content)
    assert load_agent_config("planner") == ("0123", API_KEY)


@pytest.mark.parametrize(
    ("content", "error_type", "expected"),
    [
        (f"planner:\n\tapi_key: {API_KEY}", RuntimeError, ["line 2", "not tabs"]),
        (f"planner:\n  agent_id:abc\n  api_key:{API_KEY}", ValueError, ["line 1", "space after"]),
        (f"planner:\n  agent_id:abc\n  api_key: {API_KEY}", RuntimeError, ["line 3", "line above"]),
        (
            f"planner:\n  agent_id: a\n  api_key:{API_KEY}\n\nb: c",
            RuntimeError,
            ["line 3", "space"],
        ),
        (f'planner:\n  api_key: "{API_KEY}\n  agent_id: a\n', RuntimeError, ["line 2", "quote"]),
        (
            PLANNER_YAML + PLANNER_YAML,
            RuntimeError,
            ["line 4", "'planner' is already set on line 1"],
        ),
        (f"{PLANNER_YAML}---\n{PLANNER_YAML}", RuntimeError, ["line 5", "second document"]),
        ("planner:\n  api_key: *s3cr3t", RuntimeError, ["line 2", "alias"]),
        ("planner:\n  api_key: {{ key }}", RuntimeError, ["line 2", "placeholder"]),
        ("planner:\n  agent_id: a", ValueError, ["line 1", "no api_key", "found: planner"]),
        ("planner:\n  agent_id: a\n  api_key: null", ValueError, ["line 3", "api_key", "empty"]),
        ("planner:\n  agent_id: <uuid>", ValueError, ["line 2", "placeholder"]),
        ("planner:\n  agent_id: [a]", ValueError, ["line 2", "must be a scalar"]),
        (
            f"planner:\n  agent_id: {API_KEY}\n  api_key: {AGENT_ID}",
            ValueError,
            ["line 2", "swapped"],
        ),
        (f"planner:\nagent_id: a\napi_key: {API_KEY}", ValueError, ["line 1", "indented"]),
        (f"{PLANNER_YAML}  rest_url: {LOCAL_URLS[1]}", ValueError, ["line 4", "swapped"]),
        (
            f"{PLANNER_YAML}BAND_REST_URL: {LOCAL_URLS[0]}",
            ValueError,
            ["line 4", "called rest_url"],
        ),
        (PLANNER_YAML.replace("planner", "Planner"), ValueError, ["'planner'", "found: Planner"]),
        (PLANNER_YAML.replace("key: ", "key:\xa0"), RuntimeError, ["line 3", "no-break space"]),
        (f"```yaml\n{PLANNER_YAML}```\n", RuntimeError, ["line 1", "Remove the ```"]),
        ("", ValueError, ["no agents"]),
        (f"# café\n{PLANNER_YAML}".encode("cp1252"), RuntimeError, ["UTF-8"]),
        ("planner: &a {<<: *a}", RuntimeError, ["line 1", "alias"]),
        pytest.param(MERGE_BOMB, RuntimeError, ["merges too many", "1,000,000"], id="merges"),
        ("[" * 40 + "]" * 40, RuntimeError, ["32 levels"]),
        pytest.param("[" * 100_000, RuntimeError, ["32 levels"], id="deep"),
        pytest.param("#" * 2_000_000, RuntimeError, ["1,048,576 bytes"], id="large"),
    ],
)
def test_invalid_file_raises_one_error_with_file_line_and_fix(
    content, error_type, expected, write_config
):
    write_config(content)
    error = capture_error(load_agent_config, "planner")
    assert isinstance(error, error_type)
    for expected_text in ["agent_config.yaml", *expected]:
        assert expected_text in str(error)


def test_error_names_missing_file(tmp_path):
    error = capture_error(load_agent_config, "planner")
    assert isinstance(error, FileNotFoundError)
    assert str(tmp_path / "agent_config.yaml") in str(error)


def test_a_misspelt_name_never_loads_another_agents_credentials(write_config):
    write_config(f"agent_id: top\napi_key: {API_KEY}\n{PLANNER_YAML}")
    assert "Agents found: planner" in str(capture_error(load_agent_config, "planer"))


def test_section_urls_override_top_level_urls_as_a_pair(tmp_path):
    path = tmp_path / "team.yaml"
    path.write_text(
        f"ws_url: {ALTERNATE_URLS[1]}\n"
        f"a: {{agent_id: a, api_key: {API_KEY}, rest_url: '{LOCAL_URLS[0]}'}}\n"
        f"b: {{agent_id: b, api_key: {API_KEY}}}\n"
    )
    assert get_urls(load_agent_entry("a", config_path=path)) == (LOCAL_URLS[0], None)
    assert get_urls(load_agent_entry("b", config_path=str(path))) == (None, ALTERNATE_URLS[1])
    assert API_KEY not in repr(load_agent_entry("a", config_path=path))


def test_loaded_credentials_use_urls_from_their_file(write_config, monkeypatch):
    write_config(f"rest_url: {LOCAL_URLS[0]}\n{PLANNER_YAML}")
    credentials = load_agent_config("planner")
    assert get_urls(resolve_connection(*credentials)) == LOCAL_URLS
    assert get_urls(resolve_connection("someone-else", API_KEY)) == HOSTED_URLS
    assert get_urls(resolve_connection(*credentials, ALTERNATE_URLS[0])) == ALTERNATE_URLS

    monkeypatch.setenv("BAND_REST_URL", ALTERNATE_URLS[0])
    assert get_urls(resolve_connection(*credentials)) == LOCAL_URLS
    write_config(PLANNER_YAML)
    assert get_urls(resolve_connection(*load_agent_config("planner"))) == ALTERNATE_URLS


def test_mutated_file_loads_or_raises_config_error_without_the_key(write_config):
    observed_outcomes = set()

    @settings(max_examples=200, derandomize=True, deadline=None, database=None)
    @given(
        st.integers(0, PLANNER_YAML.index(API_KEY)),
        st.text(" \t\n:-[]{}&*!|>'\"%?#,<\0é", max_size=4),
    )
    def check_mutation(index, inserted_text):
        write_config(PLANNER_YAML[:index] + inserted_text + PLANNER_YAML[index:])
        try:
            _, api_key = load_agent_config("planner")
        except BandConfigError as error:
            assert "s3cr3t" not in str(error)
            observed_outcomes.add("rejected")
        else:
            assert API_KEY in api_key
            observed_outcomes.add("accepted")

    check_mutation()
    assert observed_outcomes == {"accepted", "rejected"}


def test_importing_loads_no_parser_or_optional_package():
    script = "import sys, band.config, band.logging_config; print(*sys.modules)"
    module_names = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"yaml", "logging.config", "rich", "pydantic"} & set(module_names)
