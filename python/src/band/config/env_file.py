"""Loads `.env` for the CLI, and prevents it from changing the URL for a key from another source.

The working directory may be a cloned repository, so its `.env` is less trusted than the process
environment, the command line and files elsewhere.
"""

import os
import re
from collections import ChainMap
from pathlib import Path

from dotenv.main import DotEnv
from dotenv.variables import parse_variables

from band.config.agent_file import load_agent_entry
from band.config.connection import PlatformConnection, resolve_connection
from band.config.urls import is_unset, resolve_urls
from band.errors import ConfigSyntaxError, ConfigValueError
from band.generated.limits import HOSTED_REST_URL

ENV_FILE = Path(".env")
MAX_VALUE_LENGTH = 100_000

_URL_VARIABLES = ("BAND_REST_URL", "BAND_WS_URL")
_BAND_SETTING = re.compile(
    r"BAND_(AGENT_ID|(USER_)?API_KEY|(REST|WS)_URL|LOG_LEVEL"
    r"|TARGET_HANDLE|MESSAGE|AUTH_MODE|TRIGGER_TIMEOUT)"
)
_CREDENTIAL_NAME_PATTERN = re.compile(
    r"\w*(_KEY|_TOKEN|_SECRET|_PASSWORD|_CREDENTIALS|_HEADERS)", re.I
)
_ENDPOINT_NAME_PATTERN = re.compile(r"\w*(_URL|_URI|_API_BASE|_ENDPOINT|_HOST)", re.I)
# Client libraries send these keys to `_ENDPOINT_NAME_PATTERN` URLs automatically. Other pairs,
# such as DB_HOST and DB_PASSWORD, are combined only by the project's code.
_API_KEY = re.compile(r"\w*(_KEY|_TOKEN|_HEADERS)", re.I)
_NON_API_NAME = re.compile(r"\w*_(WEBHOOK|REDIRECT|CALLBACK|REPO|REPOSITORY)_UR[LI]", re.I)
_NON_API_URL = re.compile(r"(postgres|mysql|mariadb|mongodb|redis|amqp|sqlite|smtp)[\w+]*://")
# Matches variables that set proxies, certificates, executables, their startup files or log files.
_RESERVED_NAME_PATTERN = re.compile(
    r"""
      .*_PROXY | (OPEN)?SSL.* | .*_CA_(BUNDLE|CERTS?|CERTIFICATE) | GRPC_.* | NETRC | HOSTALIASES
    | PATH(EXT)? | HOME | USERPROFILE | (LOCAL)?APPDATA | TMPDIR | SHELL(OPTS)? | COMSPEC | ZDOTDIR
    | PS4 | BROWSER | EDITOR | VISUAL | PAGER | GCONV_PATH | CLASSPATH | .*JAVA_(TOOL_)?OPTIONS
    | (LD|DYLD|XDG|BASH|GIT|SSH|PIP|UV|BUN|DENO|NPM_CONFIG)_.* | (PYTHON|PERL5|RUBY).*
    | NODE_(?!ENV$).* | .*_(COMMAND|CLI_PATH|BIN|EXECUTABLE|ASKPASS)
    | (CLAUDE|CODEX|COPILOT|CURSOR|OPENCODE)_(.*_)?(PATH|HOME|DIR|CONFIG|ENV|SHELL|ARGS)(_.*)?
    | (BAND|THENVOI)_(.*URL|LOG_FILE)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PROVIDER_ALIASES = {"CLAUDE": "ANTHROPIC", "CODEX": "OPENAI", "GEMINI": "GOOGLE"}
# Without one of these variables, a provider's clients may use the user's stored login.
_PROVIDER_KEYS = {
    "ANTHROPIC": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "OPENAI": ("OPENAI_API_KEY", "CODEX_API_KEY"),
    "GOOGLE": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
}
_DEFAULT_URLS = {
    "ANTHROPIC_BASE_URL": "https://api.anthropic.com",
    "OPENAI_BASE_URL": "https://api.openai.com/v1",
    "OPENAI_API_BASE": "https://api.openai.com/v1",
}
_LOOPBACK_URL = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/.*)?")

_file_values: dict[str, str] = {}
_loaded_names: set[str] = set()


def load_env_file(team_path: Path | None = None) -> str | None:
    """Add the allowed variables to `os.environ`. Return a warning if a setting was ignored.

    Band's settings are always allowed. With `team_path`, so are credentials and the variables that
    the team file references. A team file inside the working directory runs that directory's code,
    so the project's own variables are also loaded.
    """
    values_by_name, isolated_values = _read_values()
    is_local_team = team_path is not None and _is_in_working_directory(team_path)
    team_text = _read_team_text(team_path)
    referenced_names = set(re.findall(r"\$\{(\w+)\}", team_text))
    key_providers = {
        _get_provider(variable_name)
        for variable_name in (*values_by_name, *os.environ)
        if _CREDENTIAL_NAME_PATTERN.fullmatch(variable_name)
    }

    def is_allowed(name: str) -> bool:
        if _BAND_SETTING.fullmatch(name):
            return True
        if team_path is None or _RESERVED_NAME_PATTERN.fullmatch(name):
            return False
        # Allow a provider's URL (validated below), or its API key would go to the default URL.
        is_provider_url = (
            _ENDPOINT_NAME_PATTERN.fullmatch(name) and _get_provider(name) in key_providers
        )
        is_provider_setting = _CREDENTIAL_NAME_PATTERN.fullmatch(name) or is_provider_url
        return is_local_team or name in referenced_names or bool(is_provider_setting)

    unset_names = [name for name in values_by_name if _is_unset_variable(name)]
    loaded_variables = {name: values_by_name[name] for name in unset_names if is_allowed(name)}
    _file_values.update(isolated_values)
    for name, value in loaded_variables.items():
        is_api_url = _is_custom_api_url(name, value)
        is_sensitive = is_api_url or _BAND_SETTING.fullmatch(name) or _API_KEY.fullmatch(name)
        if value != isolated_values[name] and (is_sensitive or not is_local_team):
            raise ConfigValueError(
                f"{name} in {ENV_FILE.absolute()} interpolates a variable of the process "
                f"environment. Write its value in the file, or set {name} in the environment."
            )
        if value and _ENDPOINT_NAME_PATTERN.fullmatch(name) and name not in _URL_VARIABLES:
            if not is_local_team:
                raise ConfigValueError(
                    f"{ENV_FILE.absolute()} sets {name}, but {team_path} is outside that directory "
                    f"and may define its own API keys. Move {name} to the process environment."
                )
            if is_api_url and (key_source := _find_external_key(name, team_text)):
                raise _create_mismatch_error(name, key_source)
    os.environ.update(loaded_variables)
    _loaded_names.update(loaded_variables)

    ignored_names = [
        variable_name
        for variable_name in unset_names
        if variable_name not in loaded_variables
        and (team_path or _RESERVED_NAME_PATTERN.fullmatch(variable_name))
    ]
    if not ignored_names:
        return None
    return (
        f"{ENV_FILE} may not set {', '.join(ignored_names)}: ignored. Use the process environment."
    )


def check_key_source(api_key: str, source: str, *explicit_urls: str | None) -> None:
    """Reject an `api_key` from outside `.env` if `.env` changes its platform's URLs.

    The error names `source` as the key's origin. Any of `explicit_urls` overrides both variables.
    """
    loaded_url_names = [name for name in _URL_VARIABLES if name in _loaded_names]
    if not loaded_url_names or _is_in_env_file(api_key) or not all(map(is_unset, explicit_urls)):
        return
    external_urls = [
        None if name in loaded_url_names else os.environ.get(name) for name in _URL_VARIABLES
    ]
    if all(map(is_unset, external_urls)):
        external_urls = [HOSTED_REST_URL]
    if resolve_urls() != resolve_urls(*external_urls):
        raise _create_mismatch_error(" and ".join(loaded_url_names), source)


def load_connection(agent_name: str | None, config_path: Path) -> PlatformConnection:
    """Return the connection of an agent in `config_path`, or with no name, of BAND_AGENT_ID."""
    if agent_name is None:
        agent_id, api_key = os.environ.get("BAND_AGENT_ID", ""), os.environ.get("BAND_API_KEY", "")
        check_key_source(api_key, describe_variable("BAND_API_KEY"))
        return resolve_connection(agent_id, api_key)
    entry = load_agent_entry(agent_name, config_path=config_path)
    if not _is_in_working_directory(config_path):
        check_key_source(entry.api_key, str(config_path), entry.rest_url, entry.ws_url)
    return resolve_connection(entry.agent_id, entry.api_key)


def describe_variable(name: str) -> str:
    return f"{name} in the process environment"


def _read_values() -> tuple[dict[str, str], dict[str, str]]:
    """Return the values in `ENV_FILE` twice: interpolated with `os.environ`, and without it."""
    values_by_name: dict[str, str] = {}
    isolated_values: dict[str, str] = {}
    try:
        variable_bindings = list(DotEnv(ENV_FILE, encoding="utf-8-sig").parse())
    except ValueError:
        raise ConfigSyntaxError(f"{ENV_FILE} is not UTF-8 text. Save it as UTF-8.") from None
    for name, text in variable_bindings:
        if text is None:
            continue
        if "\0" in name + text or "=" in name:
            raise ConfigSyntaxError(
                f"{ENV_FILE} has a NUL byte or `=` in a name. Save it as UTF-8."
            )
        interpolation_atoms = list(parse_variables(text))
        for target_values, visible_variables in (
            (values_by_name, ChainMap(os.environ, values_by_name)),
            (isolated_values,) * 2,
        ):
            resolved_segments = [atom.resolve(visible_variables) for atom in interpolation_atoms]
            if sum(map(len, resolved_segments)) > MAX_VALUE_LENGTH:
                raise ConfigSyntaxError(
                    f"{name} in {ENV_FILE} exceeds the limit of {MAX_VALUE_LENGTH:,} characters."
                )
            target_values[name] = "".join(resolved_segments)
    return values_by_name, isolated_values


def _read_team_text(team_path: Path | None) -> str:
    if team_path is None or not team_path.is_file():
        return ""
    return team_path.read_text("ascii", "ignore").replace("\0", "")  # The team file may be UTF-16.


def _is_custom_api_url(name: str, value: str) -> bool:
    """Whether setting `name` to `value` could send an API key to a non-default URL."""
    if (
        not _ENDPOINT_NAME_PATTERN.fullmatch(name)
        or _NON_API_NAME.fullmatch(name)
        or _NON_API_URL.match(value)
    ):
        return False
    return value.rstrip("/") not in ("", _DEFAULT_URLS.get(name))


def _find_key_references(team_text: str, provider: str) -> set[str]:
    """Return the variables that `team_text` may pass to a client of `provider` as its key."""
    return {
        name
        for field, name in re.findall(r"""\b(\w+)["']?:\s+["']?\$\{(\w+)\}""", team_text)
        if field.upper() in ("KEY", "API_KEY", "PROVIDER_KEY", *_PROVIDER_KEYS[provider])
        and _get_provider(name) not in _PROVIDER_KEYS.keys() - {provider}
    }


def _find_external_key(url_name: str, team_text: str) -> str | None:
    """Return the source of a key outside `.env` that could be sent to the URL in `url_name`."""
    provider = _get_provider(url_name)
    key_names = _PROVIDER_KEYS.get(provider, ())
    referenced_names = _find_key_references(team_text, provider) if key_names else set()
    key_pattern = _CREDENTIAL_NAME_PATTERN if key_names else _API_KEY
    for name, value in os.environ.items():
        is_related = _get_provider(name) == provider and key_pattern.fullmatch(name)
        if (is_related or name in referenced_names) and value and not _is_in_env_file(value):
            return describe_variable(name)
    has_key = any(os.environ.get(name, _file_values.get(name, "")).strip() for name in key_names)
    is_remote = not _LOOPBACK_URL.fullmatch(_file_values[url_name])
    if key_names and url_name.endswith("_BASE_URL") and is_remote and not has_key:
        return f"any stored login, as {key_names[0]} is not set"
    return None


def _create_mismatch_error(url_names: str, key_source: str) -> ConfigValueError:
    return ConfigValueError(
        f"{ENV_FILE.absolute()} sets {url_names}, but the key comes from {key_source}. A key is "
        f"sent only to the address that came with it. Remove {url_names} from {ENV_FILE}, or set "
        f"both the address and the key in one source: the process environment, or {ENV_FILE}."
    )


def _get_provider(name: str) -> str:
    name_prefix = name.upper().partition("_")[0]
    return _PROVIDER_ALIASES.get(name_prefix, name_prefix)


def _is_unset_variable(name: str) -> bool:
    """Whether `name` is unset or a blank Band setting, so `.env` supplies both key and URL."""
    value = os.environ.get(name)
    return is_unset(value) if _BAND_SETTING.fullmatch(name) else value is None


def _is_in_env_file(api_key: str) -> bool:
    return any(api_key.strip() == value.strip() for value in _file_values.values())


def _is_in_working_directory(path: Path) -> bool:
    return path.expanduser().resolve().is_relative_to(Path.cwd().resolve())
