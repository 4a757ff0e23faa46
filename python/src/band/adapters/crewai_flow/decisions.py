"""Decision types that a flow can return."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from band.converters.crewai_flow import Failure
from band.errors import TurnError
from band.generated import texts
from band.protocol.truncation import is_visible

PROVIDER = "crewai_flow"


def _validate_visible_text(text: str) -> str:
    if not is_visible(text):
        raise ValueError("`content` must not be blank.")
    return text


Content = Annotated[str, AfterValidator(_validate_visible_text)]


class _StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid")


class DirectResponse(_StrictModel):
    decision: Literal["direct_response"]
    content: Content
    mentions: list[str] = []


class Synthesize(_StrictModel):
    decision: Literal["synthesize"]
    content: Content
    mentions: list[str] = []


class Assignment(_StrictModel):
    delegation_id: str
    target: str
    content: Content
    mentions: list[str] = []


class Delegate(_StrictModel):
    decision: Literal["delegate"]
    delegations: list[Assignment] = Field(min_length=1)


class Waiting(_StrictModel):
    decision: Literal["waiting"]
    reason: str


class Failed(_StrictModel):
    decision: Literal["failed"]
    error: Failure


Decision = DirectResponse | Synthesize | Delegate | Waiting | Failed
_DECISION_TYPE_ADAPTER: TypeAdapter[Decision] = TypeAdapter(
    Annotated[Decision, Field(discriminator="decision")]
)


def create_flow_error(message: str, code: str) -> TurnError:
    return TurnError(message, provider=PROVIDER, code=code)


def parse_decision(result: object, *, accepts_text: bool) -> Decision:
    if isinstance(result, str):
        if not accepts_text:
            raise create_flow_error(texts.FLOW_TEXT_ONLY, "text_only")
        result = {"decision": "direct_response", "content": result}
    try:
        return _DECISION_TYPE_ADAPTER.validate_python(result)
    except ValidationError as error:
        error_messages = [
            f"{'.'.join(map(str, error_details['loc'])) or 'decision'}: {error_details['msg']}"
            for error_details in error.errors()
        ]
        text = texts.flow_bad_decision(problems="; ".join(error_messages))
        raise create_flow_error(text, "bad_decision") from None
