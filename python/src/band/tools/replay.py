"""Prepares a stored tool call for replay, so that a model does not reuse a redaction marker."""

from dataclasses import replace

from band.generated import texts
from band.protocol.truncation import to_json
from band.tools.calls import ToolResult


def explain_masks(result: ToolResult) -> ToolResult:
    """Return `result` and its call without masks, and with a note on what the history omits.

    A model copies its previous arguments, so masked ones are moved from the call to the note.
    """
    arguments = result.call.argument_map
    masked_arguments = {name: value for name, value in arguments.items() if _has_mask(name, value)}
    omission_notes = (
        [texts.replay_omitted_arguments(args=to_json(masked_arguments))] if masked_arguments else []
    )
    if texts.REDACTED in result.text:
        omission_notes.append(texts.REPLAY_OMITTED_OUTPUT)
    if not omission_notes:
        return result
    text = "\n".join([result.text, *omission_notes]).replace(texts.REDACTED, texts.REPLAY_OMISSION)
    unmasked_arguments = {
        name: value for name, value in arguments.items() if name not in masked_arguments
    }
    return replace(
        result, call=replace(result.call, arguments=unmasked_arguments), text=text, value=None
    )


def _has_mask(name: str, value: object) -> bool:
    return value == texts.FILE_PLACEHOLDER or texts.REDACTED in to_json([name, value])
