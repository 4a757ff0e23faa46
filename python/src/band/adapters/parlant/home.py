"""Selects the directory for Parlant's log, caches and local stores."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from band.errors import require_extra

with require_extra("parlant"):
    from platformdirs import user_data_path

_HOME_VARIABLE = "PARLANT_HOME"
_DEFAULT_DATA_DIRECTORIES = ("parlant-data", "runtime-data")


@contextmanager
def override_parlant_home() -> Iterator[None]:
    """Set `PARLANT_HOME` while importing Parlant, which otherwise creates `./parlant-data`."""
    if _HOME_VARIABLE in os.environ or any(map(os.path.isdir, _DEFAULT_DATA_DIRECTORIES)):
        yield
        return
    # Use one directory per working directory, so unrelated agents do not overwrite files.
    name = sha256(bytes(Path.cwd())).hexdigest()[:16]
    os.environ[_HOME_VARIABLE] = str(user_data_path("band") / "parlant" / name)
    try:
        yield
    finally:
        del os.environ[_HOME_VARIABLE]
