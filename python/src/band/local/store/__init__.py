"""The platform's state and business logic, with one module per entity."""

from band.local.store.accounts import Account
from band.local.store.state import FEATURES, Store

__all__ = ["FEATURES", "Account", "Store"]
