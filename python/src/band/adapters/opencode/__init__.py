"""Adapter for OpenCode, using its HTTP server."""

from band.engines.approvals.requests import ApprovalMode
from band.errors import require_extra

with require_extra("opencode"):
    from band.adapters.opencode.adapter import OpencodeAdapter
    from band.adapters.opencode.config import ApprovalReply, OpencodeAdapterConfig, QuestionMode

__all__ = [
    "ApprovalMode",
    "ApprovalReply",
    "OpencodeAdapter",
    "OpencodeAdapterConfig",
    "QuestionMode",
]
