"""Finds secret-like text with the patterns in `schema/redaction.yaml`."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from string import ascii_letters, digits

from band.generated import redaction as table

Span = tuple[int, int]

_MAX_NAME_LENGTH = 80
_NAME_CHARACTERS = ascii_letters + digits + "_-"
_TOKEN_CHARACTERS = (_NAME_CHARACTERS + ".~+/").encode()
_TOKEN_CHARACTER_FLAGS = bytes(byte in _TOKEN_CHARACTERS for byte in range(256))
_MIN_TOKEN_RUN = b"\1" * 16
_BODY_BY_PREFIX = {
    prefix: body_pattern for body_pattern, prefixes in table.TOKENS for prefix in prefixes
}


@cache
def _compile_pattern(pattern_source: str) -> re.Pattern[str]:
    """Compile `pattern_source` on first use: most processes need few redaction patterns."""
    return re.compile(pattern_source, re.ASCII)


def is_full_match(source: str, text: str) -> bool:
    return _compile_pattern(source).fullmatch(text) is not None


def find_secrets(text: str) -> list[Span]:
    """Return the sorted start and end indexes of the secrets in `text`. Spans may overlap."""
    padded_text = f" {text}"  # `TOKEN_PREFIX` consumes the character before a token.
    # Encode one byte per character to preserve indexes. Byte searches are far faster than `re`.
    ascii_bytes = padded_text.encode("ascii", "replace")
    secret_spans = list(_find_tokens(padded_text, ascii_bytes))
    lowercase_text = ascii_bytes.lower().decode()
    for keyword in table.KEYWORDS:
        if keyword not in lowercase_text:
            continue
        keyword_indexes = list(_find_keyword(lowercase_text, keyword))
        for shape_keyword, shape_pattern in table.SHAPES:
            if shape_keyword == keyword:
                secret_spans += _find_shape(
                    padded_text, keyword_indexes, len(keyword), shape_pattern
                )
        if keyword in table.NAME_KEYWORDS:
            secret_spans += _find_assignments(padded_text, keyword_indexes, len(keyword))
    return sorted((start_index - 1, end_index - 1) for start_index, end_index in secret_spans)


def is_secret_value(name: str, value: str) -> bool:
    """Whether `value` is a secret, given that it is stored under `name`."""
    value_pattern = get_value_pattern(name)
    return bool(
        value_pattern and _compile_pattern(value_pattern).match(value)
    ) and not _is_reference(value)


def get_value_pattern(name: str) -> str:
    """Return the pattern of a secret value under `name`, or "" if `name` indicates no secret."""
    return _classify_name(name[-_MAX_NAME_LENGTH:])


@lru_cache(maxsize=4096)
def _classify_name(name: str) -> str:
    if not any(keyword in name.lower() for keyword in table.NAME_KEYWORDS):
        return ""
    name_segments = _compile_pattern("(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+").split(name)
    snake_case = "_".join(filter(None, name_segments)).lower()
    value_patterns = (
        value
        for name_pattern, value in table.NAME_RULES
        if _compile_pattern(name_pattern).search(snake_case)
    )
    return next(value_patterns, "")


def _is_reference(value: str) -> bool:
    return _compile_pattern(table.REFERENCE).match(value) is not None


def _find_tokens(text: str, ascii_bytes: bytes) -> Iterator[Span]:
    """Yield the spans of tokens in `text`, searching only runs of at least `_MIN_TOKEN_RUN`."""
    find_flags = (ascii_bytes.translate(_TOKEN_CHARACTER_FLAGS) + b"\0").find
    if (run_start := find_flags(_MIN_TOKEN_RUN)) < 0:
        return
    search_prefix = _compile_pattern(table.TOKEN_PREFIX).search
    while run_start >= 0:
        index, run_end = run_start - 1, find_flags(0, run_start)
        while prefix_match := search_prefix(text, index, run_end):
            index = prefix_match.start(1)
            if body_match := _compile_pattern(_BODY_BY_PREFIX[prefix_match[1]]).match(
                text, prefix_match.end()
            ):
                yield index, body_match.end()
                index = body_match.end()
        run_start = find_flags(_MIN_TOKEN_RUN, max(index, run_end))


def _find_keyword(lowercase_text: str, keyword: str) -> Iterator[int]:
    index = -1
    while (index := lowercase_text.find(keyword, index + 1)) >= 0:
        yield index


def _find_shape(
    text: str, keyword_indexes: list[int], keyword_length: int, shape_pattern: str
) -> Iterator[Span]:
    match_shape = _compile_pattern(shape_pattern).match
    resume_index = 0  # Skip matched text, because rescanning it would take quadratic time.
    for index in keyword_indexes:
        if index >= resume_index and (match := match_shape(text, index + keyword_length)):
            start_index, end_index = _get_secret_span(match)
            if not _is_reference(text[start_index:end_index]):
                yield start_index, end_index
            resume_index = match.end()


def _find_assignments(text: str, keyword_indexes: list[int], keyword_length: int) -> Iterator[Span]:
    match_name_end = _compile_pattern(table.NAME_END).match
    resume_index = 0
    for index in keyword_indexes:
        if index < resume_index or not (name_end := match_name_end(text, index + keyword_length)):
            continue
        resume_index = name_end.end()
        name = _read_name(text, resume_index)
        if get_value_pattern(name) and (match := _match_value(text, resume_index, name)):
            start_index, resume_index = _get_secret_span(match)
            if is_secret_value(name, text[start_index:resume_index]):
                yield start_index, resume_index
            elif text[start_index - 1] in "\"'":
                resume_index = start_index  # A non-secret value may contain another assignment.


def _match_value(text: str, index: int, name: str) -> re.Match[str] | None:
    if name.startswith("--") and (match := _compile_pattern(table.FLAG_VALUE).match(text, index)):
        return match
    return _compile_pattern(table.ASSIGNED_VALUE).match(text, index)


def _read_name(text: str, end_index: int) -> str:
    preceding_text = text[max(end_index - _MAX_NAME_LENGTH, 0) : end_index]
    text_before_name = preceding_text.rstrip(_NAME_CHARACTERS)
    return preceding_text[
        len(text_before_name) + text_before_name.endswith("\\") :
    ]  # Exclude the letter of a preceding escape sequence, such as "\n", from the name.


def _get_secret_span(match: re.Match[str]) -> Span:
    """Return the span from the first matched group of `match` to the last."""
    group_spans = [match.span(index) for index, group in enumerate(match.groups(), 1) if group]
    return group_spans[0][0], group_spans[-1][1]
