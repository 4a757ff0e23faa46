from importlib.resources import files

import pytest
import yaml
from pydantic import ValidationError
from slack_sdk.web.async_client import AsyncWebClient

from band import Capability, Emit, adapters
from band.adapters import AnthropicAdapter, slack
from band.errors import BandConfigError
from band.integrations.slack import SlackAdapter, SlackAdapterConfig, SlackApp
from tests.bridges.fake_slack import build_credentials

APP = SlackApp(**build_credentials("dev"))
BOT_TOKEN_ONLY_APP = SlackApp(slug="dev", bot_token="xoxb-0123456789")
CONFIG = SlackAdapterConfig(apps=(APP,))


def test_defaults_and_import_paths():
    assert CONFIG.transport == "http"
    assert CONFIG.show_tool_progress is CONFIG.mirror_slack_context is True
    assert CONFIG.write_tool_names >= {"band_send_message", "band_add_participant"}
    assert "band_get_participants" not in CONFIG.write_tool_names
    assert adapters.SlackAdapter is slack.SlackAdapter is SlackAdapter
    assert "0123456789" not in repr(CONFIG)


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({}, "apps\n  Field required"),
        ({"apps": ()}, "at least 1 item"),
        ({"apps": (APP, APP)}, "Duplicate SlackApp slug: dev"),
        ({"apps": (APP,), "port": 3000}, "port\n  Extra inputs"),
        ({"apps": (APP,), "transport": "rtm"}, "'http' or 'socket'"),
        ({"apps": (BOT_TOKEN_ONLY_APP,)}, "transport='http' requires signing_secret and bot_token"),
        (
            {"apps": (BOT_TOKEN_ONLY_APP,), "transport": "socket"},
            "transport='socket' requires app_token and bot_token on every SlackApp; "
            "missing for: dev",
        ),
        ({"apps": [build_credentials("dev") | {"bot_token": " "}]}, "missing for: dev"),
        ({"apps": [build_credentials("{any}")]}, "slug\n  String should match"),
        ({"apps": [{"slug": "dev"}]}, "bot_token\n  Field required"),
    ],
)
def test_invalid_config_is_rejected_without_leaking_token(settings, error):
    with pytest.raises(ValidationError, match=error) as exc_info:
        SlackAdapterConfig(**settings)
    assert "0123456789" not in str(exc_info.value)


@pytest.mark.parametrize("keyword", ["api_key", "rest_url", "port"])
def test_unknown_keyword_raises_type_error(keyword):
    with pytest.raises(TypeError, match=keyword):
        SlackAdapter(CONFIG, inner=AnthropicAdapter(), **{keyword: "x"})


def test_inner_must_be_an_adapter():
    with pytest.raises(BandConfigError, match="inner must be an adapter"):
        SlackAdapter(CONFIG, inner=AnthropicAdapter)


def test_features_are_inherited_merged_and_validated_by_inner_adapter():
    inner_adapter = AnthropicAdapter(
        capabilities=Capability.MEMORY, exclude_tools=["band_send_event"]
    )
    original_features = inner_adapter.features
    assert SlackAdapter(CONFIG, inner=inner_adapter).features is original_features
    adapter = SlackAdapter(CONFIG, inner=inner_adapter, emit=())
    assert adapter.features is inner_adapter.features
    assert vars(inner_adapter.features) == vars(original_features) | {"emit": frozenset()}
    assert adapter.SUPPORTED_EMIT == inner_adapter.SUPPORTED_EMIT
    with pytest.raises(BandConfigError, match=r"AnthropicAdapter does not support .*thoughts"):
        SlackAdapter(CONFIG, inner=inner_adapter, emit=Emit.THOUGHTS)


def test_creates_client_and_http_route_per_app():
    slack_apps, factory_calls = (APP, SlackApp(**build_credentials("ops"))), []
    adapter = SlackAdapter(
        SlackAdapterConfig(apps=slack_apps),
        inner=AnthropicAdapter(),
        web_client_factory=lambda app: factory_calls.append(app) or AsyncWebClient(),
    )
    assert tuple(factory_calls) == slack_apps
    assert [route.path for route in adapter.router.routes] == ["/dev/events", "/ops/events"]
    config = SlackAdapterConfig(apps=slack_apps, transport="socket")
    with pytest.raises(RuntimeError, match="Socket Mode has no router"):
        _ = SlackAdapter(config, inner=AnthropicAdapter()).router


def test_manifest_declares_required_events_and_scopes():
    manifest = yaml.safe_load(
        (files("band.integrations.slack") / "templates/manifest.yaml").read_text()
    )
    bot_events = manifest["settings"]["event_subscriptions"]["bot_events"]
    assert {"app_mention", "message.im"} <= set(bot_events)
    assert {"chat:write", "im:history"} <= set(manifest["oauth_config"]["scopes"]["bot"])
