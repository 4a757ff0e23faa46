"""Runs each SDK's driver as a child process."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

DRIVER_DIRECTORY = Path(__file__).parent
CHECKOUT = DRIVER_DIRECTORY.parents[2]


class Driver:
    def __init__(self, process):
        self.process = process

    def send_request(self, **request):
        """Return the parse result for `tool` and `arguments`, or the exports if both are absent."""
        print(json.dumps(request), file=self.process.stdin, flush=True)
        response_line = self.process.stdout.readline()
        assert response_line, "The driver exited without a response. See the captured stderr."
        return json.loads(response_line)


def build_package(root, directory):
    """Build the npm package at `root` into `directory`, so that no stale build is used."""
    shutil.copy(root / "package.json", directory)
    (directory / "node_modules").symlink_to(CHECKOUT / "node_modules")
    compiler_path = CHECKOUT / "node_modules/.bin/tsc"
    tsconfig_path = root / "typescript/tsconfig.build.json"
    # Use `--noCheck` so that a tool's arguments can be tested before its method exists.
    # The lint job checks the types.
    options = ["--noCheck", "--outDir", directory / "typescript/dist"]
    subprocess.run([compiler_path, "-p", tsconfig_path, *options], check=True)


def build_python_command(driver_directory, root, directory):
    return [sys.executable, driver_directory / "driver.py"]


def build_typescript_command(driver_directory, root, directory):
    build_package(root, directory)
    warning_hook = CHECKOUT / "typescript/tests/fail-on-warning.ts"
    return [
        "node",
        "--import",
        warning_hook,
        shutil.copy(driver_directory / "driver.mjs", directory),
    ]


# Each function builds the SDK at `root` into `directory` if needed, and returns the command that
# runs the driver in `driver_directory`.
LANGUAGES = {"python": build_python_command, "typescript": build_typescript_command}


def build_process_env(root):
    inherited_env = {
        name: variable_value
        for name, variable_value in os.environ.items()
        if not name.startswith("BAND_")
    }
    return {**inherited_env, "PYTHONPATH": str(root / "python/src")}


@contextmanager
def start_drivers(root, directory, languages=LANGUAGES, driver_directory=DRIVER_DIRECTORY):
    """Yield a driver per language for the project at `root`.

    `directory` receives the build output, and `driver_directory` contains the driver scripts.
    """
    pipe_options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with ExitStack() as exit_stack:

        def start_driver(language):
            command = LANGUAGES[language](driver_directory, root, directory)
            process = subprocess.Popen(command, env=build_process_env(root), **pipe_options)
            return Driver(exit_stack.enter_context(process))

        yield {language: start_driver(language) for language in languages}
