"""Adapter for Claude Code, using the Claude Agent SDK."""

from band.errors import require_extra

with require_extra("claude-sdk"):
    from band.adapters.claude_sdk.adapter import ClaudeSDKAdapter
    from band.adapters.claude_sdk.config import (
        ClaudeApprovalOptions,
        ClaudeCLIOptions,
        ClaudePermissionMode,
        ClaudeSDKAdapterConfig,
    )

__all__ = [
    "ClaudeApprovalOptions",
    "ClaudeCLIOptions",
    "ClaudePermissionMode",
    "ClaudeSDKAdapter",
    "ClaudeSDKAdapterConfig",
]
