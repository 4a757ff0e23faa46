"""Lazy imports for facade modules: each export is imported on first access.

A facade declares its exports as imports in its stub file (`__init__.pyi`), which type checkers
and editors read. `make codegen` generates the runtime table `EXPORTS_BY_FACADE` from the stubs.
"""

import importlib
import sys
from collections.abc import Callable
from typing import Any

from band.generated.facades import EXPORTS_BY_FACADE


def create_lazy_getattr(facade: str) -> Callable[[str], Any]:
    """Set `__all__` on the module named `facade` and return its `__getattr__`."""
    module_by_name = EXPORTS_BY_FACADE[facade]
    vars(sys.modules[facade])["__all__"] = sorted(module_by_name)

    def load_export(name: str) -> Any:
        if name not in module_by_name:
            raise AttributeError(f"module {facade!r} has no attribute {name!r}")
        value = getattr(importlib.import_module(module_by_name[name]), name)
        setattr(sys.modules[facade], name, value)
        return value

    return load_export
