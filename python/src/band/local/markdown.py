"""Render a message's Markdown as sanitized HTML."""

import re
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from band.local.store.mentions import MARKER
from band.local.wire import Json

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Parsing blocks the event loop, so longer messages are rendered as plain text.
MAX_MARKDOWN_CHARACTERS = 20_000
# A table cell is three tokens. The only input that exceeds this ratio is a table with a wide header
# and short rows, which the parser pads with empty cells.
MAX_TOKENS_PER_CHARACTER = 3
LINK_SCHEMES = ("http://", "https://", "mailto:")
LEADING_MARKERS = re.compile(rf"(?:{MARKER.pattern} )*")


def add_content_html(message: Json) -> Json:
    """Return `message`, with `content_html` added if its type is `text`."""
    if message.get("message_type") != "text":
        return message
    return message | {"content_html": _to_html(message["content"])}


def _to_html(content: str) -> str:
    if len(content) > MAX_MARKDOWN_CHARACTERS:
        return _render_plain_text(content)
    # Strip prepended mention markers, which would break a leading heading, list or code fence.
    body = LEADING_MARKERS.sub("", content, count=1)
    mention_markers = content.removesuffix(body)
    try:
        html: str = _get_parser().render(body)
    except OverflowError:
        return _render_plain_text(content)
    if html.startswith("<p>"):
        return f"<p>{mention_markers}{html.removeprefix('<p>')}"
    return f"<p>{mention_markers}</p>{html}" if mention_markers else html


def _render_plain_text(content: str) -> str:
    return f'<p class="verbatim">{escape(content)}</p>'


class _LimitedTokens(list["Token"]):
    def __init__(self, max_tokens: int) -> None:
        self._max_tokens = max_tokens

    def append(self, token: "Token") -> None:
        if len(self) >= self._max_tokens:
            raise OverflowError
        super().append(token)


@cache
def _get_parser() -> "MarkdownIt":
    # Imported lazily to save startup time: most instances never serve the web page.
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return url.lower().startswith(LINK_SCHEMES)

    def limit_tokens(parser_state: StateCore) -> None:
        parser_state.tokens = _LimitedTokens(MAX_TOKENS_PER_CHARACTER * len(parser_state.src))

    def convert_alignment_styles(parser_state: StateCore) -> None:
        """Replace `text-align` styles with classes, because the CSP forbids inline styles."""
        for token in parser_state.tokens:
            if inline_style := token.attrs.pop("style", None):
                token.attrs["class"] = str(inline_style).replace("text-align:", "align-")

    parser = Parser("gfm-like", {"html": False, "breaks": True})
    # Repeated references to one long URL could make the HTML thousands of times the input size.
    parser.disable(["image", "reference"])
    parser.core.ruler.before("block", "limit_tokens", limit_tokens)
    parser.core.ruler.push("convert_alignment_styles", convert_alignment_styles)
    # With `fuzzy_link`, file names such as main.py would be parsed as URLs.
    parser.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]
    return parser
