"""Escape a participant's text so that no part of it reads as a speaker label or a delimiter."""

import json
import re
from collections.abc import Collection, Iterator

from band.generated import texts

_LINE_SEPARATORS = re.escape(texts.LINE_SEPARATORS)
_OPENING_BRACKETS = re.escape(texts.OPENING_BRACKETS)
_CLOSING_BRACKETS = re.escape(texts.CLOSING_BRACKETS)
_COLON_CHARACTERS = re.escape(texts.COLONS)
# Matches possibly invisible characters: all except letters, digits and printable ASCII.
_PADDING_PATTERN = rf"[^\w!-~{_LINE_SEPARATORS}{_OPENING_BRACKETS}]|[{texts.BLANK_LETTERS}]"
# The padding pattern stops at the next closing bracket, so that matching takes linear time.
_LABEL_END = (
    rf"[{_CLOSING_BRACKETS}](?:(?![{_CLOSING_BRACKETS}{_COLON_CHARACTERS}])"
    rf"(?:{_PADDING_PATTERN}))*+[{_COLON_CHARACTERS}]"
)
# `_LABEL_LINE` and `_DELIMITER_START` are slow to compile, so `re` compiles them on first use.
_LABEL_LINE = (
    rf"([{_LINE_SEPARATORS}])((?:{_PADDING_PATTERN})*+)"
    rf"(\\*+[{_OPENING_BRACKETS}][^{_LINE_SEPARATORS}]*?{_LABEL_END}[^{_LINE_SEPARATORS}]*+)"
)
_TAG_NAME_PATTERN = "|".join(texts.DELIMITER_TAGS.split())
_TAG_PADDING = rf"(?:(?!\uff1c)(?:{_PADDING_PATTERN}|\n))*+"
# An opening tag must be in lower case, so that `List<History>` is unchanged.
_DELIMITER_START = (
    rf"[<\uff1c](?=\\*+{_TAG_PADDING}"
    rf"(?:/{_TAG_PADDING}(?i:{_TAG_NAME_PATTERN})|{_TAG_NAME_PATTERN})(?![\w.-]))"
)
_CODE_LINE = re.compile(r"([ \t]*)\[([ -Z^-~]{1,100})\]:(.*)")
_LINK_TARGET = re.compile(
    r"""[ \t]*(?:<[!-~]+>|[\w-]*[/.#:][!-~]+)(?:[ \t]+["'(].*["')])?[ \t]*""", re.ASCII
)
# A capitalized name may belong to a user who is not in the roster, such as the owner.
_USER_NAME = re.compile(r"(?!.*\.\w)[ ^]*[A-Z][a-z'][A-Za-z .'-]*")
_SENTENCE_START = re.compile(r"[ \t]*(?:[A-Za-z']+[,.!]?[ \t]+){2}[A-Za-z0-9]")
_RAW_SEPARATOR = re.compile(f"[{_LINE_SEPARATORS}]")


def escape_text(text: str, code_labels: Collection[str] = ()) -> str:
    """Insert a backslash before each `[label]:` that starts a line, and in each delimiter tag.

    Existing backslashes are escaped too, so distinct inputs have distinct outputs. A line of
    code whose label is in `code_labels` is unchanged.
    """
    exempt_labels = set(code_labels)

    def escape_line(match: re.Match[str]) -> str:
        separator, padding, line = match.groups()
        is_exempt = exempt_labels and _get_code_label(padding + line) in exempt_labels
        return match[0] if is_exempt else f"{separator}{padding}\\{line}"

    # Check for substrings first: that is far faster than the regexes, which most texts do not need.
    if any(bracket in text for bracket in texts.CLOSING_BRACKETS):
        text = re.sub(_LABEL_LINE, escape_line, f"\n{text}")[1:]
    if "<" in text or "\uff1c" in text:
        text = re.sub(_DELIMITER_START, r"\g<0>\\", text)
    return text


def find_code_labels(text: str) -> Iterator[str]:
    """Yield the labels of the link definitions, footnotes and computed keys in `text`."""
    if "]:" not in text:
        return
    for match in re.finditer(_LABEL_LINE, f"\n{text}"):
        if label := _get_code_label(match[2] + match[3]):
            yield label


def quote_text(text: str) -> str:
    """Return `text` as a one-line JSON string, also escaping NEL, U+2028 and U+2029."""
    json_string = json.dumps(text, ensure_ascii=False)
    return _RAW_SEPARATOR.sub(lambda match: f"\\u{ord(match[0]):04x}", json_string)


def _get_code_label(line: str) -> str | None:
    if not (match := _CODE_LINE.fullmatch(line)):
        return None
    indentation, label, value = match.groups()
    if _USER_NAME.fullmatch(label):
        return None
    is_computed_key = (
        indentation
        and value.endswith((";", ",", "{", "(", "["))
        and not _SENTENCE_START.match(value)
    )
    is_code = is_computed_key or label.startswith("^") or _LINK_TARGET.fullmatch(value)
    return label if is_code else None
