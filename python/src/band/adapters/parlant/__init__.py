"""Adapter for Parlant's guideline-based engine."""

from band.adapters.parlant.home import override_parlant_home
from band.errors import require_extra

with require_extra("parlant"), override_parlant_home():
    from parlant.sdk import NLPServices

from band.adapters.parlant.adapter import ParlantAdapter, ParlantAdapterConfig

__all__ = ["NLPServices", "ParlantAdapter", "ParlantAdapterConfig"]
