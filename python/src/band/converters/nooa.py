"""Converts room history to the lines of a NOOA context block."""

from band.core.transcript import Entry, Said
from band.engines.rendering import MessageConverter
from band.generated import texts
from band.protocol.speakers import format_message
from band.protocol.truncation import to_json


class NooaHistoryConverter(MessageConverter[str]):
    """Renders one string per message, and one per tool call with its result."""

    def render(self, entry: Entry) -> list[str]:
        match entry:
            case Said(own=True):
                return [format_message(texts.SPEAKER_SELF, entry.text, entry.code_labels)]
            case Said():
                return [entry.attributed]
        call_lines = (
            texts.framework_tool_call(
                name=result.call.name,
                argument_json=to_json(result.call.argument_map),
                result=result.text,
            )
            for result in entry.results
        )
        return [format_message(texts.SPEAKER_TOOL, call) for call in call_lines]
