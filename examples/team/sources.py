"""Find the source files in a directory, excluding dependencies and build output."""

import os
from pathlib import Path

EXCLUDED_PREFIXES = (".", "node_modules", "dist", "__pycache__")


def find_source_files(directory: Path, suffix: str) -> list[Path]:
    paths = []
    for parent, subdirectories, files in os.walk(directory):
        subdirectories[:] = [
            name for name in subdirectories if not name.startswith(EXCLUDED_PREFIXES)
        ]
        paths += [Path(parent, name) for name in files if name.endswith(suffix)]
    return sorted(paths)
