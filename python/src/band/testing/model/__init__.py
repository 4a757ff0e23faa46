"""A loopback server that returns scripted responses to the model providers' SDKs."""

from band.testing.model.request import (
    Image,
    Message,
    ModelRequest,
    Refusal,
    Tool,
    ToolCall,
    ToolResult,
    Usage,
)
from band.testing.model.scripted import ScriptedModel
from band.testing.model.steps import Call, Fail, Hang, Say, Step, Stop, Think

__all__ = [
    "Call",
    "Fail",
    "Hang",
    "Image",
    "Message",
    "ModelRequest",
    "Refusal",
    "Say",
    "ScriptedModel",
    "Step",
    "Stop",
    "Think",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Usage",
]
