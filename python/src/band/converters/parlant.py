"""Converts room history to the messages of a Parlant session."""

from band.core.transcript import Entry, Said
from band.engines.rendering import MessageConverter

ParlantMessages = list[dict[str, str]]


class ParlantHistoryConverter(MessageConverter[dict[str, str]]):
    """Renders every message as `role` and `content`, with a name prefix for other senders."""

    def render(self, entry: Entry) -> ParlantMessages:
        match entry:
            case Said(own=True):
                return [{"role": "assistant", "content": entry.text}]
            case Said():
                return [{"role": "user", "content": entry.attributed}]
        return [
            {"role": "assistant", "content": str(result.call.argument_map["content"])}
            for result in entry.results
            if result.call.name == "band_send_message" and not result.is_error
        ]
