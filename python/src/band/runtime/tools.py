"""The platform tools' models and names, for people who wrap them for a framework of their own."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import BaseModel, create_model

from band.errors import ConfigValueError
from band.generated import texts
from band.generated.inputs import *  # noqa: F403
from band.generated.tools import *  # noqa: F403
from band.generated.tools import TOOLS, ToolSpec
from band.tools.agent_tools import AgentTools as AgentTools
from band.tools.agent_tools import ToolCallOutcome as ToolCallOutcome


def platform_args_schema(
    name: str, *, validators: Mapping[str, Callable[..., Any]] | None = None
) -> type[BaseModel]:
    """A tool's input model, extended with pydantic `validators` if there are any."""
    model = _spec(name).input_model
    if not validators:
        return model
    return create_model(
        model.__name__, __base__=model, __doc__=model.__doc__, __validators__=dict(validators)
    )


def platform_tool[Function: Callable[..., Any]](function: Function) -> Function:
    """Give a function the description of the platform tool that it is named after."""
    function.__doc__ = _spec(function.__name__).description
    return function


def _spec(name: str) -> ToolSpec:
    if name not in TOOLS:
        raise ConfigValueError(texts.unknown_tool(name=name))
    return TOOLS[name]
