"""A gateway that exposes Band peers as A2A endpoints."""

from band.lazy import lazy_exports

__getattr__ = lazy_exports(__name__)
