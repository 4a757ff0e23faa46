"""Offline test utilities: a local platform, a scripted model and fake tools."""

from band.lazy import create_lazy_getattr

__getattr__ = create_lazy_getattr(__name__)
