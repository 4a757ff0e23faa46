"""Re-exports the client and server adapters for the Agent Client Protocol."""

from band.lazy import create_lazy_getattr

__getattr__ = create_lazy_getattr(__name__)
