"""Settings that restrict each coding agent's network use to the scripted model at `url`."""

import json


def get_copilot_variables(url):
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "scripted",
    }


def get_opencode_variables(url):
    """OpenCode's `glob` and `grep` try to download ripgrep unless it is on `PATH`."""
    provider_config = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"scripted": {}},
    }
    opencode_settings = {
        "model": "loop/scripted",
        "autoupdate": False,
        "share": "disabled",
        "enabled_providers": ["loop"],
        "provider": {"loop": provider_config},
    }
    disabled_features = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    return {
        "OPENCODE_CONFIG_CONTENT": json.dumps(opencode_settings),
        "npm_config_offline": "true",
        **{f"OPENCODE_DISABLE_{name}": "1" for name in disabled_features},
    }


def write_omp_settings(harness, **extra_settings):
    """Write OMP's model and config files under `harness.home`."""
    provider_config = {
        "baseUrl": f"{harness.model.url}/v1",
        "apiKey": "dummy",
        "api": "openai-completions",
        "models": [{"id": "scripted"}],
    }
    omp_settings = {
        "modelRoles": {"default": "loop/scripted"},
        "startup": {"checkUpdate": False},
        "marketplace": {"autoUpdate": "off"},
        "dev": {"autoqa": False},
        "retry": {"enabled": False},
        # Prevent OMP from probing the default local ports of these providers.
        "disabledProviders": ["ollama", "llama.cpp", "lm-studio"],
    }
    directory = harness.home / ".omp" / "agent"
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "models.yml").write_text(json.dumps({"providers": {"loop": provider_config}}))
    (directory / "config.yml").write_text(json.dumps(omp_settings | extra_settings))
    for name in harness.model.env:  # OMP fetches a provider's model list if its key is set.
        harness.monkeypatch.delenv(name, raising=False)
