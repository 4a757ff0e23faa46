"""Resolve a new project's SDK dependency. The PyPI and npm names install the vendor's SDK."""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from band.errors import ConfigValueError
from band.generated.version import __version__

DISTRIBUTION = "band-sdk"
TARBALL_NAME = f"band-ai-sdk-{__version__}.tgz"

_SOURCE_KINDS = "a clone of the SDK, its git URL, or a file that `make dist` built"


def get_install_source() -> str:
    """Return the path or git URL of this installation, from `direct_url.json`."""
    direct_url = json.loads(
        metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}"
    )
    url = str(direct_url.get("url", ""))
    if "vcs_info" in direct_url:
        return f"git+{url}#{direct_url['vcs_info']['commit_id']}"
    if url.startswith("file:"):
        return url2pathname(urlsplit(url).path)
    raise ConfigValueError(f"The install source is unknown. Pass --sdk with {_SOURCE_KINDS}.")


def build_python_requirement(source: str, extra: str) -> str:
    if git_source := _parse_git_url(source):
        url, revision = git_source
        # Older pip versions reject a file URL with no host.
        url = url.replace("git+file:///", "git+file://localhost/")
        location = f"{url}{revision and '@'}{revision}#subdirectory=python"
    elif (path := _resolve_existing_path(source)).is_dir():
        location = (_find_clone_root(path) / "python").as_uri()
    elif path.name.endswith((".whl", ".tar.gz")):
        location = path.as_uri()
    else:
        location = _find_sibling_file(path, f"band_sdk-{__version__}-py3-none-any.whl").as_uri()
    return f"{DISTRIBUTION}[{extra}] @ {location}"


def build_npm_dependency(source: str) -> str:
    if git_reference := _parse_git_url(source):
        url, revision = git_reference
        return f"{url}{revision and '#'}{revision}"
    path = _resolve_existing_path(source)
    if path.is_file():
        return f"file:{path if path.suffix == '.tgz' else _find_sibling_file(path, TARBALL_NAME)}"
    clone_root = _find_clone_root(path)
    # npm builds a git dependency, but only links a directory, which must be built already.
    if (clone_root / "typescript/dist/index.js").exists():
        return f"file:{clone_root}"
    if (clone_root / ".git").exists():
        return f"git+{clone_root.as_uri()}"
    raise ConfigValueError(f"The TypeScript SDK is not built. Run `npm install` in {clone_root}.")


def _parse_git_url(source: str) -> tuple[str, str] | None:
    """Return the `git+` URL and the revision after `#`, or None if `source` is not a URL."""
    source = re.sub(r"^(\w+@[\w.-]+):(?!//)", r"ssh://\1/", source)
    if "://" not in source:
        return None
    url, _, revision = source.partition("#")
    url_parts = urlsplit(url)
    if re.search(r"\s", source) or "=" in revision:
        raise ConfigValueError("--sdk must be a repository URL with an optional #branch.")
    if url_parts.password or (url_parts.username and "http" in url_parts.scheme):
        raise ConfigValueError("--sdk must not contain a password or token: git would store it.")
    return f"git+{url.removeprefix('git+')}", revision


def _resolve_existing_path(source: str) -> Path:
    path = Path(source).expanduser().resolve()
    if not path.exists():
        raise ConfigValueError(f"SDK path {path} does not exist. Pass --sdk with {_SOURCE_KINDS}.")
    return path


def _find_clone_root(path: Path) -> Path:
    for candidate_root in (path, path.parent):
        if (candidate_root / "python/src/band").is_dir():
            return candidate_root
    raise ConfigValueError(f"{path} does not contain the SDK. Pass --sdk with {_SOURCE_KINDS}.")


def _find_sibling_file(path: Path, name: str) -> Path:
    if not path.with_name(name).exists():
        raise ConfigValueError(
            f"{name} is missing from the directory of {path}. Pass --sdk with {_SOURCE_KINDS}."
        )
    return path.with_name(name)
