"""A bridge that connects an agent to Slack threads."""

from band.lazy import lazy_exports

__getattr__ = lazy_exports(__name__)
