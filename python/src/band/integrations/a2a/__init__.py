"""Agent2Agent (A2A) bridges: `A2AAdapter` is the client, and `gateway` is the server."""

from band.lazy import create_lazy_getattr

__getattr__ = create_lazy_getattr(__name__)
