"""Runs a real Letta server with a dedicated PostgreSQL instance."""

import os
import shutil
import signal
import socket
import stat
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.integrations.frameworks.offline import TELEMETRY_OFF

ROOT = Path(__file__).parents[3]
MODEL = "openai-proxy/scripted"
START_TIMEOUT_SECONDS = 300
# PostgreSQL cannot run as root.
DATABASE_USER = "nobody" if os.geteuid() == 0 else None


@dataclass(frozen=True)
class LettaServer:
    url: str
    model_port: int
    """The port on which the server expects the scripted model."""


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listen_socket:
        return listen_socket.getsockname()[1]


@contextmanager
def run_letta_server(model_port):
    """Run Letta. It lists models at startup, so a scripted model must listen on `model_port`."""
    with ExitStack() as exit_stack:
        directory = Path(exit_stack.enter_context(TemporaryDirectory(prefix="band-letta-")))
        directory.chmod(0o755)
        port = find_free_port()
        environment = TELEMETRY_OFF | {
            "HOME": str(directory),
            "LETTA_PG_URI": exit_stack.enter_context(_run_postgres(directory)),
            # Without pooling, each query opens a connection, which is slow and can hang.
            "LETTA_DISABLE_SQLALCHEMY_POOLING": "false",
            "OPENAI_API_KEY": "scripted",
            "OPENAI_BASE_URL": f"http://127.0.0.1:{model_port}/v1",
        }
        command = [ROOT / ".venv-letta/bin/python", "-P", Path(__file__).with_name("serve.py")]
        url = f"http://127.0.0.1:{port}"
        exit_stack.enter_context(
            _run_process(
                [*command, str(port)],
                directory / "letta.log",
                lambda: _is_healthy(f"{url}/v1/health/"),
                signal.SIGKILL,
                env=environment,
            )
        )
        yield LettaServer(url, model_port)


@contextmanager
def _run_postgres(directory):
    bin_directory, data_directory, port = (
        _find_postgres_bin_directory(directory),
        directory / "data",
        str(find_free_port()),
    )
    data_directory.mkdir()
    if DATABASE_USER:
        shutil.chown(data_directory, DATABASE_USER)
    initdb_command = [
        bin_directory / "initdb",
        data_directory,
        "-U",
        "letta",
        "-A",
        "trust",
        "-E",
        "UTF8",
        "--no-sync",
    ]
    subprocess.check_output(initdb_command, user=DATABASE_USER, cwd=directory, env={})
    address_arguments = ["-h", "127.0.0.1", "-p", port]
    with _run_process(
        [bin_directory / "postgres", "-D", data_directory, *address_arguments, "-k", "", "-F"],
        directory / "postgres.log",
        lambda: subprocess.call([bin_directory / "pg_isready", "-q", *address_arguments]) == 0,
        signal.SIGINT,
        user=DATABASE_USER,
        env={},
    ):
        yield f"postgresql://letta@127.0.0.1:{port}/postgres?sslmode=disable"


def _find_postgres_bin_directory(directory):
    """Return Debian's PostgreSQL `bin` if it has pgvector, or else install conda-forge's."""
    for control_file in Path("/usr/share/postgresql").glob("*/extension/vector.control"):
        return Path("/usr/lib/postgresql") / control_file.parts[-3] / "bin"
    is_world_traversable = all(path.stat().st_mode & stat.S_IXOTH for path in (ROOT, *ROOT.parents))
    install_prefix = (
        directory if DATABASE_USER and not is_world_traversable else ROOT / ".tools"
    ) / "postgres"
    if not (install_prefix / "bin/postgres").exists():
        if not shutil.which("micromamba"):
            raise RuntimeError(
                "PostgreSQL with pgvector is missing. Install `micromamba` or the Debian packages."
            )
        install_command = ["micromamba", "create", "-qy", "-p", install_prefix, "-c", "conda-forge"]
        subprocess.run([*install_command, "postgresql", "pgvector"], check=True)
    return install_prefix / "bin"


@contextmanager
def _run_process(command, log_path, is_ready, stop_signal, **options):
    with (
        log_path.open("w") as log_file,
        subprocess.Popen(
            command, cwd=log_path.parent, stdout=log_file, stderr=log_file, **options
        ) as process,
    ):
        try:
            deadline = time.monotonic() + START_TIMEOUT_SECONDS
            while not is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(
                        f"{log_path.stem} failed to start. Log:\n{log_path.read_text()[-5000:]}"
                    )
                time.sleep(0.2)
            yield
        finally:
            process.send_signal(stop_signal)


def _is_healthy(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False
