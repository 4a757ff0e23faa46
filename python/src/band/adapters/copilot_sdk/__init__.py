"""Adapter for GitHub Copilot, using the Copilot SDK."""

from band.errors import require_extra

with require_extra("copilot-sdk"):
    from band.adapters.copilot_sdk.adapter import CopilotSDKAdapter, CopilotSDKAdapterConfig

__all__ = ["CopilotSDKAdapter", "CopilotSDKAdapterConfig"]
