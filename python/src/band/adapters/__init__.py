"""Exports the built-in adapters. Each adapter imports its framework on first access."""

from band.lazy import create_lazy_getattr

__getattr__ = create_lazy_getattr(__name__)
