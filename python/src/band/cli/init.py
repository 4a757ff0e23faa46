"""`band init`: create a starter project whose team and test run without an API key."""

import argparse
import json
import os
import shlex
import shutil
import sys
import sysconfig
from importlib import resources
from importlib.util import find_spec
from pathlib import Path
from textwrap import indent

from band.cli import options, sdk_source
from band.errors import ConfigValueError

EXAMPLE_PROMPT = "Agents that review each other write better drafts"


def configure_parser(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "folder", nargs="?", type=Path, default=Path(), help="project directory (default: .)"
    )
    add_argument(
        "--language",
        choices=["python", "typescript"],
        default="python",
        help="(default: %(default)s)",
    )
    add_argument(
        "--sdk",
        metavar="PATH_OR_URL",
        help="a clone of the SDK, its git URL, or a built package (default: install source)",
    )
    options.add_json_option(parser, "the files and the next commands")
    parser.epilog = "Never overwrites files. Prints the install commands without running them."


def execute_command(arguments: argparse.Namespace) -> int:
    directory: Path = arguments.folder
    sdk_location = arguments.sdk or sdk_source.get_install_source()
    if arguments.language == "python":
        dependency = sdk_source.build_python_requirement(sdk_location, "testing")
        setup_commands, band_executable = _build_python_commands()
    else:
        dependency = json.dumps(sdk_source.build_npm_dependency(sdk_location))
        setup_commands, band_executable = _build_typescript_commands(sdk_location)
    setup_commands.append(f"{band_executable} dev {options.TEAM_FILE}")
    chat_command = f'{band_executable} chat lead "{EXAMPLE_PROMPT}"'

    text_by_path = _render_templates(arguments.language, dependency)
    if conflicting_paths := [
        name for name in text_by_path if name != ".gitignore" and (directory / name).exists()
    ]:
        raise ConfigValueError(
            f"{directory.resolve()} already contains {', '.join(conflicting_paths)}. "
            "Use `band init NEW_DIR`."
        )
    for name, text in text_by_path.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\n{text}" if file.tell() else text)

    cd_commands = [] if directory.resolve() == Path.cwd() else [f"cd {shlex.quote(str(directory))}"]
    if arguments.json:
        print(
            json.dumps(
                {
                    "files": list(text_by_path),
                    "commands": [*cd_commands, *setup_commands],
                    "then": chat_command,
                }
            )
        )
    else:
        commands_text = indent("\n".join([*cd_commands, *setup_commands]), "  ")
        print(
            f"Wrote {', '.join(text_by_path)}.\n\n"
            f"Install it, test it and start the team:\n{commands_text}\n"
        )
        print(f"Then open the link that it prints, or in another terminal there:\n  {chat_command}")
    return 0


def _render_templates(language: str, dependency: str) -> dict[str, str]:
    """Return file contents by path. The `.in` suffix hides templates from linters and pytest."""
    text_by_path = {}
    for name in (language, "common"):
        with resources.as_file(
            resources.files("band.cli") / "templates" / name
        ) as template_directory:
            for template_path in sorted(template_directory.rglob("*.in")):
                path = (
                    template_path.relative_to(template_directory)
                    .with_suffix("")
                    .as_posix()
                    .replace("dot-", ".")
                )
                text_by_path[path] = template_path.read_text(encoding="utf-8").replace(
                    "{{sdk}}", dependency
                )
    return text_by_path


def _build_python_commands() -> tuple[list[str], str]:
    """Return the commands that install and test the project, and the path of its `band`."""
    scripts_directory = Path(".venv", "Scripts" if os.name == "nt" else "bin")
    # Use `sys.executable`, because `python3` may be an unsupported version.
    commands = [
        f"{_shorten_executable(sys.executable)} -m venv .venv",
        f"{scripts_directory / 'pip'} install -r requirements.txt",
        f"{scripts_directory / 'pytest'}",
    ]
    return commands, str(scripts_directory / "band")


def _build_typescript_commands(sdk_location: str) -> tuple[list[str], str]:
    band_executable = _shorten_executable(str(Path(sysconfig.get_path("scripts"), "band")))
    commands = [
        "npm install",
        "npm test" if band_executable == "band" else f"BAND_COMMAND={band_executable} npm test",
    ]
    if not all(map(find_spec, ("starlette", "uvicorn", "httptools", "markdown_it"))):
        requirement = shlex.quote(sdk_source.build_python_requirement(sdk_location, "local"))
        commands.insert(0, f"{_shorten_executable(sys.executable)} -m pip install {requirement}")
    return commands, band_executable


def _shorten_executable(executable: str) -> str:
    name = Path(executable).name
    return name if shutil.which(name) == executable else shlex.quote(executable)
