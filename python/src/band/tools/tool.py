"""A tool that a model can call: a platform tool or a custom tool."""

import inspect
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, get_type_hints

from anyio import to_thread
from pydantic import BaseModel, PydanticUserError, create_model

from band.errors import BandToolError, ConfigValueError
from band.generated import texts
from band.generated.tools import TOOLS, ToolSpec, TurnEffect
from band.protocol.messages import is_reserved_key
from band.tools.arguments import parse_arguments, parse_custom_arguments
from band.tools.effects import get_declared_effect
from band.tools.group import RoomToolGroup

CustomToolDef = tuple[type[BaseModel], Callable[..., Any]]

# Matches the tool names that every provider accepts.
_TOOL_NAME_PATTERN = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


@dataclass(frozen=True, eq=False)
class Tool:
    """A callable tool. `run(tools, arguments)` validates the raw arguments and executes it."""

    name: str
    description: str
    parameters: dict[str, Any]
    run: Callable[[RoomToolGroup, object], Awaitable[object]]
    effect: TurnEffect = TurnEffect.OBSERVE
    is_read_only: bool = False
    is_custom: bool = True


CustomTool = Tool | CustomToolDef | Callable[..., Any]


def _create_platform_tool(tool_spec: ToolSpec) -> Tool:
    async def run_tool(tools: RoomToolGroup, raw_arguments: object) -> object:
        arguments = dict(parse_arguments(tool_spec, raw_arguments))
        if tool_spec.name == "band_send_event":
            _reject_reserved_keys(arguments["metadata"] or {})
        return await getattr(tools, tool_spec.method)(**arguments)

    is_read_only = not tool_spec.writes and tool_spec.effect is TurnEffect.OBSERVE
    return Tool(
        tool_spec.name,
        tool_spec.description,
        tool_spec.parameters,
        run_tool,
        tool_spec.effect,
        is_read_only,
        False,
    )


def _reject_reserved_keys(metadata: Mapping[str, object]) -> None:
    """Reject reserved keys: the agent restores state from them, so a model must not set them."""
    for metadata_key in metadata:
        if is_reserved_key(metadata_key):
            raise BandToolError(texts.reserved_metadata(key=metadata_key))


PLATFORM_TOOLS = {name: _create_platform_tool(tool_spec) for name, tool_spec in TOOLS.items()}


def to_tool(definition: CustomTool) -> Tool:
    """Create a `Tool` from an `(InputModel, handler)` pair or a typed function, sync or async."""
    match definition:
        case Tool():
            return definition
        case (type() as model, handler) if issubclass(model, BaseModel) and callable(handler):
            return _create_tool_from_pair(model, handler)
        case _ if callable(definition) and not isinstance(definition, type):
            return _create_tool_from_function(definition)
    raise ConfigValueError(
        f"A tool must be a typed function or an (InputModel, handler) pair, got {definition!r}."
    )


def _create_tool_from_pair(model: type[BaseModel], handler: Callable[..., Any]) -> Tool:
    name = model.__name__.removesuffix("Input").lower()
    takes_input = bool(inspect.signature(handler).parameters)
    if model.model_fields and not takes_input:
        raise ConfigValueError(
            f"The handler of tool {name} must accept one {model.__name__} argument."
        )

    def bind_arguments(parsed_arguments: BaseModel) -> Callable[[], Any]:
        return partial(handler, parsed_arguments) if takes_input else handler

    return _create_custom_tool(name, model.__doc__, model, handler, bind_arguments)


def _create_tool_from_function(tool_function: Callable[..., Any]) -> Tool:
    name = getattr(tool_function, "__name__", type(tool_function).__name__)
    parameters = inspect.signature(tool_function).parameters.values()
    try:
        type_hints = get_type_hints(tool_function, include_extras=True)
    except (NameError, TypeError) as error:
        raise ConfigValueError(f"Cannot resolve the type hints of tool {name}: {error}") from None
    field_definitions: dict[str, Any] = {}
    for parameter in parameters:
        is_named = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        if not is_named or parameter.name not in type_hints:
            raise ConfigValueError(
                f"Parameter {parameter.name} of tool {name} must be named and have a type hint."
            )
        default_value = ... if parameter.default is parameter.empty else parameter.default
        field_definitions[parameter.name] = (type_hints[parameter.name], default_value)
    try:
        model = create_model(name, **field_definitions)
    except (PydanticUserError, NameError) as error:
        raise ConfigValueError(f"Tool {name} has a non-JSON parameter type: {error}") from None
    return _create_custom_tool(
        name,
        tool_function.__doc__,
        model,
        tool_function,
        lambda parsed_arguments: partial(tool_function, **dict(parsed_arguments)),
    )


def _create_custom_tool(
    name: str,
    description: str | None,
    model: type[BaseModel],
    handler: Callable[..., Any],
    bind_arguments: Callable[[BaseModel], Callable[[], Any]],
) -> Tool:
    if not _TOOL_NAME_PATTERN.fullmatch(name):
        raise ConfigValueError(
            f"Invalid tool name {name!r}. Use 1 to 64 characters from [A-Za-z0-9_-]."
        )
    try:
        schema = model.model_json_schema()
    except PydanticUserError as error:
        raise ConfigValueError(f"Tool {name} has a non-JSON parameter type: {error}") from None
    schema.pop("title", None)
    schema.pop("description", None)
    is_async = inspect.iscoroutinefunction(handler)

    async def run_tool(tools: RoomToolGroup, raw_arguments: object) -> object:
        call = bind_arguments(parse_custom_arguments(name, model, raw_arguments))
        # Use anyio's threads: a blocked tool in asyncio's executor would block DNS and shutdown.
        result = call() if is_async else await to_thread.run_sync(call, abandon_on_cancel=True)
        return await result if inspect.isawaitable(result) else result

    return Tool(
        name, inspect.cleandoc(description or name), schema, run_tool, get_declared_effect(handler)
    )
