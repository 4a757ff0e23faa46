"""Test the documented names, defaults and validation of the ACP server and the A2A bridges."""

import inspect
from importlib import import_module

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from band import BandConfigError, Capability, Emit
from band.adapters import (
    A2AAdapter,
    A2AAdapterConfig,
    A2AGatewayAdapter,
    A2AGatewayAdapterConfig,
    ACPServer,
    BandACPServerAdapter,
    BandACPServerAdapterConfig,
)
from band.adapters.a2a import A2AAuth
from band.converters import A2AHistoryConverter, ACPServerHistoryConverter, GatewayHistoryConverter
from band.integrations.a2a import A2ASessionState
from band.integrations.acp import AgentRouter, run_acp_server
from band.integrations.acp.prompts import add_context, strip_context

REMOTE_CONFIG = A2AAdapterConfig(remote_url="http://localhost:9999")
CONFIGS = {
    A2AAdapter: REMOTE_CONFIG,
    A2AGatewayAdapter: A2AGatewayAdapterConfig(),
    BandACPServerAdapter: BandACPServerAdapterConfig(),
}
parametrize_adapters = pytest.mark.parametrize("adapter", CONFIGS)

A2A = "A2AAdapter A2AAdapterConfig A2AAuth"
GATEWAY_EXPORTS = (
    "A2AGatewayAdapter A2AGatewayAdapterConfig GatewayServer GatewaySessionState PendingA2ATask"
)
ACP_EXPORTS = "ACPServer BandACPServerAdapter BandACPServerAdapterConfig"
EXPORTS_BY_MODULE = {
    "adapters.a2a": A2A,
    "integrations.a2a": f"{A2A} A2ASessionState",
    "adapters.a2a_gateway": GATEWAY_EXPORTS,
    "integrations.a2a.gateway": GATEWAY_EXPORTS,
    "integrations.acp": f"{ACP_EXPORTS} AgentRouter ACPPushHandler run_acp_server EventConverter",
    "adapters.acp": ACP_EXPORTS,
    "integrations.acp.server": "ACPServer",
    "integrations.acp.server_adapter": "BandACPServerAdapter",
    "integrations.acp.router": "AgentRouter",
    "integrations.acp.push_handler": "ACPPushHandler",
}


@pytest.mark.parametrize("path", EXPORTS_BY_MODULE)
def test_import_paths_export_documented_names(path):
    module, export_names = import_module(f"band.{path}"), EXPORTS_BY_MODULE[path].split()
    assert [getattr(module, name).__name__ for name in export_names] == export_names


@parametrize_adapters
@pytest.mark.parametrize("keyword", ["api_key", "rest_url", "port", "additional_tools"])
def test_rejects_credentials_and_flat_settings(adapter, keyword):
    with pytest.raises(TypeError, match=f"unexpected keyword argument '{keyword}'"):
        adapter(CONFIGS[adapter], **{keyword: "x"})


@parametrize_adapters
def test_no_emit_kind_or_capability_is_supported(adapter):
    config = CONFIGS[adapter]
    text = rf"{adapter.__name__} does not support emit kind\(s\): thoughts; supported: \(none\)"
    with pytest.raises(BandConfigError, match=text):
        adapter(config, emit=Emit.THOUGHTS)
    with pytest.raises(BandConfigError, match="memory"):
        adapter(config, capabilities=Capability.MEMORY)

    adapter_instance = adapter(config, emit=(), capabilities=(), include_categories=["chat"])
    assert adapter.SUPPORTED_EMIT == adapter.SUPPORTED_CAPABILITIES == frozenset()
    assert (
        adapter_instance.features.include_categories == ("chat",)
        and not adapter_instance.judges_turns
    )


@parametrize_adapters
def test_config_is_frozen_and_serializable(adapter):
    config = CONFIGS[adapter]
    assert type(config).model_validate_json(config.model_dump_json()) == config
    with pytest.raises(ValidationError, match="Extra inputs are not permitted"):
        type(config)(**config.model_dump(), colour="red")
    with pytest.raises(ValidationError, match="frozen"):
        config.port = 1


def test_default_config_values():
    gateway_config = A2AGatewayAdapter().config
    assert (REMOTE_CONFIG.auth, REMOTE_CONFIG.streaming) == (None, True)
    assert (gateway_config.gateway_url, gateway_config.port, gateway_config.response_timeout_s) == (
        None,
        10000,
        300.0,
    )
    assert (gateway_config.host, gateway_config.public_url) == (
        "127.0.0.1",
        "http://localhost:10000",
    )
    assert A2AGatewayAdapterConfig(port=7).public_url == "http://localhost:7"
    assert A2AGatewayAdapterConfig(gateway_url="https://a.test/").public_url == "https://a.test"
    assert A2AGatewayAdapterConfig(response_timeout_s=None).response_timeout_s is None
    assert BandACPServerAdapter().config.model_dump() == {}


def test_remote_url_is_required():
    with pytest.raises(TypeError, match="config"):
        A2AAdapter()
    for config_fields in (
        {},
        {"remote_url": "localhost:9999"},
        {"remote_url": "http://a:b@c.test"},
    ):
        with pytest.raises(ValidationError, match="remote_url"):
            A2AAdapterConfig(**config_fields)


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"response_timeout_s": 0}, "Input should be greater than 0"),
        ({"response_timeout_s": -1}, "Input should be greater than 0"),
        ({"host": "0.0.0.0"}, "Set auth_token"),
        ({"host": "0.0.0.0", "auth_token": ""}, "empty"),
        ({"auth_token": "same", "caller_tokens": {"ana": "same"}}, "duplicate tokens"),
    ],
)
def test_rejects_invalid_gateway_config(fields, text):
    with pytest.raises(ValidationError, match=text):
        A2AGatewayAdapterConfig(**fields)


def test_credentials_become_headers_and_are_redacted():
    headers = {"authorization": "old", "X-Team": "s3cr3t"}
    auth = A2AAuth(api_key="s3cr3t-1", bearer_token="s3cr3t-2", headers=headers)
    assert auth.to_headers() == {
        "X-Team": "s3cr3t",
        "X-API-Key": "s3cr3t-1",
        "Authorization": "Bearer s3cr3t-2",
    }
    gateway_config = A2AGatewayAdapterConfig(
        auth_token="s3cr3t-3", caller_tokens={"ana": "s3cr3t-4"}
    )
    with pytest.raises(ValidationError, match="X-API-Key must be printable ASCII") as exc_info:
        A2AAuth(api_key="s3cr3t\n")
    assert "s3cr3t" not in f"{auth!r} {gateway_config!r} {exc_info.value}"


def test_server_implements_protocol_and_extension_methods():
    method_names = """initialize authenticate new_session load_session list_sessions
        set_session_mode set_config_option prompt cancel fork_session resume_session close_session
        ext_method ext_notification"""
    assert all(
        inspect.iscoroutinefunction(getattr(ACPServer, name)) for name in method_names.split()
    )


async def test_unstable_methods_cannot_be_disabled():
    with pytest.raises(TypeError, match="use_unstable_protocol"):
        await run_acp_server(ACPServer(BandACPServerAdapter()), use_unstable_protocol=False)


@pytest.mark.parametrize(
    ("text", "mode", "expected"),
    [
        ("/codex fix this bug", "research", ("fix this bug", "codex")),
        ("/Codex\n  indented", None, ("  indented", "codex")),
        ("/codexy hi", "research", ("/codexy hi", "claude-code")),
        ("hi /codex", "other", ("hi /codex", None)),
    ],
)
def test_command_takes_precedence_over_mode(text, mode, expected):
    router = AgentRouter(
        slash_commands={"codex": "codex"}, mode_to_peer={"research": "claude-code"}
    )
    assert router.resolve(text, mode) == expected


fragments = st.lists(
    st.sampled_from(["\n", "a", "<editor-context>", "</editor-context>", "</", ">"])
)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(*[fragments.map("".join)] * 3)
def test_prompt_round_trips_through_room_message(text, cwd, transcript):
    assert strip_context(add_context(text, cwd, [], transcript)) == text


def test_converters_ignore_events_from_other_senders():
    def create_event(is_own=True, **metadata):
        return {"message_type": "task", "is_own": is_own, "metadata": metadata}

    history = [
        create_event(a2a_context_id="old"),
        create_event(a2a_context_id="c", a2a_task_id="t", a2a_task_state="auth-required"),
        create_event(gateway_context_id="c", gateway_room_id="r"),
        create_event(acp_session_id="s", acp_room_id="r", acp_cwd="/a"),
        create_event(False, a2a_context_id="x", gateway_context_id="c", gateway_room_id="x"),
    ]
    expected = A2ASessionState("c", "t", "TASK_STATE_AUTH_REQUIRED")
    assert A2AHistoryConverter().convert(history) == expected
    assert A2AHistoryConverter().convert([]) == A2ASessionState()
    assert GatewayHistoryConverter().convert(history).context_to_room == {"c": "r"}
    sessions = ACPServerHistoryConverter().convert(history)
    assert (sessions.session_to_room, sessions.session_cwd) == ({"s": "r"}, {"s": "/a"})
