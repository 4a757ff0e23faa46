"""Emits the table of names that each lazy facade exports, from the stub file beside it."""

import ast
from pathlib import Path

SOURCE_DIRECTORY = "python/src"


def emit_files(root: Path) -> dict[str, str]:
    """Return the text of the generated export table, keyed by its path."""
    source_root = root / SOURCE_DIRECTORY
    exports_by_facade = {
        _get_module_name(stub_path.relative_to(source_root)): _read_exports(stub_path)
        for stub_path in sorted(source_root.rglob("*.pyi"))
    }
    return {
        f"{SOURCE_DIRECTORY}/band/generated/facades.py": (
            "# Generated from the facades' .pyi files by `make codegen`. Do not edit.\n"
            '"""For each facade, the module that defines each name that it exports."""\n\n'
            f"EXPORTS_BY_FACADE: dict[str, dict[str, str]] = {exports_by_facade!r}\n"
        )
    }


def _get_module_name(stub_path: Path) -> str:
    return ".".join(stub_path.with_suffix("").parts).removesuffix(".__init__")


def _read_exports(stub_path: Path) -> dict[str, str | None]:
    """Map each export of `stub_path` to its module. Only `name as name` imports count (PEP 484)."""
    return {
        alias.name: statement.module
        for statement in ast.parse(stub_path.read_bytes(), stub_path).body
        if isinstance(statement, ast.ImportFrom)
        for alias in statement.names
        if alias.asname == alias.name
    }
