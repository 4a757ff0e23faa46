"""Format the generated files in a temporary directory, then write them to the project."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from codegen.model import CodegenError

# The formatters and their configuration come from this checkout, regardless of `--root`.
CHECKOUT = Path(__file__).parent.parent


def format_files(files: dict[str, str]) -> dict[str, bytes]:
    """Return `files` formatted by Ruff and Biome."""
    with TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        write_files(directory, {path: text.encode() for path, text in files.items()})
        for config_file in ("pyproject.toml", "biome.json"):
            (directory / config_file).write_bytes((CHECKOUT / config_file).read_bytes())
        ruff_command = (sys.executable, "-m", "ruff")
        # Ruff detects a first-party module by its file, and `directory` has only generated files.
        first_party = "--config=lint.isort.known-first-party=['band']"
        _run_formatter(
            directory, *ruff_command, "check", "--select=I,F401", first_party, "--fix", "python"
        )
        _run_formatter(directory, *ruff_command, "format", "python")
        # Each module starts with every `noqa` code, and RUF100 removes the unused ones.
        _run_formatter(
            directory, *ruff_command, "check", "--select=E501,RUF012,RUF100", "--fix", "python"
        )
        biome_executable = str(CHECKOUT / "node_modules/.bin/biome")
        _run_formatter(
            directory, biome_executable, "format", "--write", "--vcs-enabled=false", "typescript"
        )
        return {path: (directory / path).read_bytes() for path in files}


def find_stale_files(root: Path, files: dict[str, bytes]) -> dict[str, bytes]:
    """Return the entries of `files` that are missing under `root` or have different content."""
    return {
        path: content
        for path, content in files.items()
        if not (root / path).exists() or (root / path).read_bytes() != content
    }


def write_files(root: Path, files: dict[str, bytes]) -> None:
    """Write all of `files` to temporary paths, then replace each target atomically."""
    temporary_paths = {path: root / f"{path}.draft" for path in files}
    try:
        for path, temporary_path in temporary_paths.items():
            temporary_path.parent.mkdir(parents=True, exist_ok=True)
            temporary_path.write_bytes(files[path])
        for path, temporary_path in temporary_paths.items():
            temporary_path.replace(root / path)
    finally:
        for temporary_path in temporary_paths.values():
            temporary_path.unlink(missing_ok=True)


def _run_formatter(directory: Path, *command: str) -> None:
    try:
        result = subprocess.run(command, cwd=directory, capture_output=True, encoding="utf-8")
    except FileNotFoundError as error:
        raise CodegenError(f"{command[0]} is not installed. Run `npm ci` first.") from error
    if result.returncode:
        raise CodegenError(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
