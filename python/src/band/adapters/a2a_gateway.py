"""Re-exports the adapter that exposes Band peers as A2A endpoints."""

from band.lazy import create_lazy_getattr

__getattr__ = create_lazy_getattr(__name__)
