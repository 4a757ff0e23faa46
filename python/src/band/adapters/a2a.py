"""Re-exports the adapter that runs a remote A2A agent as a room participant."""

from band.lazy import create_lazy_getattr

__getattr__ = create_lazy_getattr(__name__)
