"""Converts room history to contents for Google's Agent Development Kit."""

from band.core.transcript import Entry
from band.engines.rendering import MessageConverter
from band.errors import require_extra

with require_extra("google-adk"):
    from google.genai.types import Content

from band.converters.gemini import GeminiJsonConverter

GoogleADKMessages = list[Content]


class GoogleADKHistoryConverter(MessageConverter[Content]):
    """Renders other senders as named `user` contents, and each tool call with its response."""

    def render(self, entry: Entry) -> GoogleADKMessages:
        return [Content.model_validate(content) for content in GeminiJsonConverter().render(entry)]

    def merge(self, first: Content, second: Content) -> Content | None:
        if first.role == second.role == "model":
            return Content(role="model", parts=[*(first.parts or ()), *(second.parts or ())])
        return None
