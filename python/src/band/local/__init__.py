"""A Band platform that runs on this machine, for development and tests."""

from band.errors import require_extra

with require_extra("local"):
    from band.local.faults import Faults
    from band.local.platform import LocalAccount, LocalPlatform
    from band.local.wire import RequestRecord

__all__ = ["Faults", "LocalAccount", "LocalPlatform", "RequestRecord"]
