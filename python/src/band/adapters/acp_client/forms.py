"""Converts an ACP elicitation form to questions in the room."""

from band.engines.approvals.requests import Question
from band.engines.backend.session import Session
from band.engines.jsonrpc import Json

_YES_OR_NO = {"yes": "Yes", "no": "No"}


async def handle_form_request(session: Session, form: Json) -> Json:
    schema = form.get("requestedSchema") or {}
    field_by_name: dict[str, Json] = schema.get("properties") or {}
    # An optional text field next to a choice field is its free-text alternative, and is skipped.
    requested_fields = {
        name: field
        for name, field in field_by_name.items()
        if name in schema.get("required", ()) or _get_options(field)
    } or field_by_name
    questions = [
        _build_question(form.get("message", ""), name, field)
        for name, field in requested_fields.items()
    ]
    answers = await session.ask(questions)
    if answers is None:
        return {"action": "decline"}
    try:
        field_values = map(_parse_answer, requested_fields.values(), answers)
        return {
            "action": "accept",
            "content": dict(zip(requested_fields, field_values, strict=True)),
        }
    except ValueError:
        return {"action": "decline"}


def _get_options(field: Json) -> dict[str, str]:
    if field.get("type") == "boolean":
        return _YES_OR_NO
    choice_schema = field.get("items", field)
    titled_choices = choice_schema.get("oneOf") or choice_schema.get("anyOf") or ()
    return {value: value for value in choice_schema.get("enum") or ()} | {
        choice["const"]: choice.get("title", choice["const"]) for choice in titled_choices
    }


def _build_question(message: str, name: str, field: Json) -> Question:
    text_lines = dict.fromkeys(
        filter(None, [message, field.get("title"), field.get("description")])
    )
    options = _get_options(field)
    return Question("\n".join(text_lines), options, field.get("type") == "array", not options, name)


def _parse_answer(field: Json, answer: list[str]) -> object:
    match field.get("type"):
        case "array":
            return answer
        case "boolean":
            return answer == ["yes"]
        case "integer":
            return int(answer[0])
        case "number":
            return float(answer[0])
    return answer[0]
