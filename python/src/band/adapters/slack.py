"""Re-exports the adapter that connects an agent to Slack threads."""

from band.lazy import create_lazy_getattr

__getattr__ = create_lazy_getattr(__name__)
