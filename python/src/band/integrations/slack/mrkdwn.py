"""Convert Markdown to Slack mrkdwn, split into messages that Slack does not truncate.

Every `<` in the input is escaped, and only web and mail links are rendered, so the input cannot
produce a mention: https://docs.slack.dev/messaging/formatting-message-text
"""

import re
from collections.abc import Iterator
from urllib.parse import quote
from xml.sax.saxutils import escape

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

# Slack recommends at most 4,000 characters. The remainder is reserved for mentions.
MAX_MESSAGE_CHARACTERS = 3800
MAX_LINK_CHARACTERS = 2000
CODE_FENCE = "```"

_PARSER = MarkdownIt("js-default")
_EMPHASIS_MARKERS = {"strong": "*", "em": "_", "s": "~"}
_LINK_SCHEMES = ("http://", "https://", "mailto:")
# Slack supports only three-backtick fences, so a zero-width space escapes a literal fence.
_BEFORE_FENCE = re.compile(r"`(?=``)")
_INCOMPLETE_TOKEN_PATTERN = re.compile(r"<[^<>]*$|&[a-z]*$")


def to_messages(markdown: str) -> list[str]:
    """Convert `markdown` to messages. A split code block is closed and reopened."""
    source_lines = re.split(r"\r\n?|\n", markdown)
    try:
        tree = SyntaxTreeNode(_PARSER.parse(markdown))
        text = "\n\n".join(_render_block(node, source_lines, "") for node in tree.children)
    except RecursionError:  # Deeply nested emphasis exceeds the recursion limit.
        text = ""
    return list(_split_text(text if text.strip() else _escape_literal(markdown)))


def _render_block(node: SyntaxTreeNode, source_lines: list[str], indent: str) -> str:
    """Render a block. `indent` prefixes each line except code, which Slack cannot indent."""
    match node.type:
        case "fence" | "code_block":
            return _render_code(node.content.removesuffix("\n"))
        case "table" if node.map:
            return _render_code("\n".join(source_lines[slice(*node.map)]))
        case "hr":
            return indent + "───"
        case "heading" | "paragraph":
            is_heading = node.type == "heading"
            text = _BEFORE_FENCE.sub("`\u200b", _render_inline(node, is_bold=is_heading))
            return indent + (f"*{text}*" if is_heading else text).replace("\n", "\n" + indent)
        case "list_item":
            bullet = f"{node.info}. " if node.info else "• "
            child_indent = indent + "    "
            text = "\n".join(
                _render_block(child, source_lines, child_indent) for child in node.children
            )
            return (
                indent
                + bullet
                + (text[len(child_indent) :] if text.startswith(child_indent) else "\n" + text)
            )
        case "blockquote":
            indent = "> " + indent.removeprefix("> ")
    return "\n".join(_render_block(child, source_lines, indent) for child in node.children)


def _render_inline(node: SyntaxTreeNode, *, is_bold: bool) -> str:
    match node.type:
        case "text":
            return escape(node.content)
        case "code_inline":
            return f"`{escape(node.content)}`"
        case "softbreak" | "hardbreak":
            return "\n"
    text = "".join(_render_inline(child, is_bold=is_bold) for child in node.children)
    if node.type in ("link", "image"):
        return _render_link(str(node.attrs.get("href") or node.attrs.get("src") or ""), text)
    emphasis_marker = (
        "" if is_bold and node.type == "strong" else _EMPHASIS_MARKERS.get(node.type, "")
    )
    return emphasis_marker + text + emphasis_marker


def _render_link(url: str, label: str) -> str:
    escaped_url = escape(quote(url, safe="%/:?#[]@!$&'()*+,;="))
    link = f"<{escaped_url}|{label}>" if label else f"<{escaped_url}>"
    is_simple = len(link) <= MAX_LINK_CHARACTERS and not {"<", "\n"} & set(label)
    return (
        link if is_simple and url.lower().startswith(_LINK_SCHEMES) else f"{label} ({escaped_url})"
    )


def _render_code(text: str) -> str:
    return f"{CODE_FENCE}\n{_escape_literal(text)}\n{CODE_FENCE}"


def _escape_literal(text: str) -> str:
    return _BEFORE_FENCE.sub("`\u200b", escape(text))


def _split_text(text: str) -> Iterator[str]:
    max_length = MAX_MESSAGE_CHARACTERS - 2 * len(f"{CODE_FENCE}\n")
    start_index, fence_prefix = 0, ""
    while start_index < len(text):
        chunk = text[start_index : start_index + max_length]
        if start_index + max_length < len(text):
            chunk = _truncate_at_boundary(chunk)
        start_index += len(chunk)
        chunk = fence_prefix + chunk.removesuffix("\n")
        is_in_code = chunk.count(CODE_FENCE) % 2 == 1
        fence_prefix = f"{CODE_FENCE}\n" if is_in_code else ""
        if chunk.replace(CODE_FENCE, "").strip():
            yield f"{chunk}\n{CODE_FENCE}" if is_in_code else chunk


def _truncate_at_boundary(text: str) -> str:
    """Truncate `text` at a line or word boundary, never inside a link or an escape."""
    for separator in ("\n", " "):
        if (index := text.rfind(separator, len(text) * 2 // 3)) > 0:
            text = text[: index + 1]
            break
    return _INCOMPLETE_TOKEN_PATTERN.sub("", text)
