"""Builds speaker labels that a participant cannot spoof with a display name."""

import re
import unicodedata
from collections.abc import Collection

from band.generated import texts
from band.protocol.escaping import escape_text, find_code_labels, quote_text

MAX_NAME_CHARACTERS = 100

_BRACKET_CHARACTERS = re.escape(texts.OPENING_BRACKETS + texts.CLOSING_BRACKETS)
_UNSAFE_IN_LABEL = re.compile(f"[{_BRACKET_CHARACTERS}{re.escape(texts.LINE_SEPARATORS)}]")
# A colon inside a word, as in `slack:U1`, cannot end a label.
_UNSAFE_IN_NAME = re.compile(
    rf"(?!(?<=[A-Za-z0-9]):[A-Za-z0-9])"
    rf"[{_BRACKET_CHARACTERS}{re.escape(texts.COLONS + texts.RESERVED_IN_NAMES)}"
    rf"{texts.BLANK_LETTERS}]"
)
_HOMOGLYPH_TABLE = {
    ord(homoglyph_pair[0]): homoglyph_pair[1] for homoglyph_pair in texts.HOMOGLYPHS.split()
}
# `_LATIN_LIKE` and `_MIXED_SCRIPTS` are slow to compile, so `re` compiles them on first use.
_LATIN_LIKE = f"[{texts.LATIN_LIKE_RANGES}]"
# Matches an ASCII letter adjacent to a letter that is neither Latin nor East Asian.
_OTHER_LETTER = r"[^\W\d\x00-\u017f\u2e80-\ud7ff]"
_MIXED_SCRIPTS = f"[A-Za-z]{_OTHER_LETTER}|{_OTHER_LETTER}[A-Za-z]"
_WORD_PATTERN = re.compile(r"[^\W_]+")
_PLAIN_WORD = r"[\w'/-]+(?:\.[\w'/-]+)*"
_PLAIN_VALUE = re.compile(rf"{_PLAIN_WORD}(?: {_PLAIN_WORD}){{0,2}}")
_SYSTEM_SKELETON = texts.SYSTEM_SPEAKER.lower()


def format_message(label: str, text: str, code_labels: Collection[str] = ()) -> str:
    """Return `[label]: text`, escaped so that it parses as exactly one message."""
    label = _UNSAFE_IN_LABEL.sub(" ", label)
    return texts.speaker_line(label=label, text=escape_text(text, code_labels))


def sanitize_name(name: str) -> str:
    """Return `name` on one line, without control characters or label punctuation."""
    normalized_name = unicodedata.normalize("NFKC", name[:MAX_NAME_CHARACTERS])
    visible_name = "".join(
        " " if unicodedata.category(character)[0] in "CZ" else character
        for character in normalized_name
    )
    return " ".join(_UNSAFE_IN_NAME.sub(" ", visible_name).split())


def quote_value(value: str) -> str:
    """Quote a file name or title for a notice, unless `value` is at most 3 plain words."""
    return value if _PLAIN_VALUE.fullmatch(value) else quote_text(value)


def quote_name(name: str) -> str:
    """Sanitize and quote a participant's name or handle for use in a notice."""
    return quote_value(sanitize_name(name)) if name else ""


class SpeakerDirectory:
    """The current and previous participants of a room, indexed by confusable skeleton."""

    def __init__(self) -> None:
        self._entries: set[tuple[str, str]] = set()
        self._handle_by_id: dict[str, str] = {}
        self._ids_by_skeleton: dict[str, set[str]] = {}
        self._reserved_words = {_SYSTEM_SKELETON, _get_skeleton(texts.SPEAKER_SELF)}

    def add(self, id: str, name: str | None, handle: str | None = None) -> None:
        if handle and self._handle_by_id.get(id) != handle:
            self._handle_by_id[id] = handle
            self._reserved_words.update(_list_skeletons(handle))
        if name and (id, name) not in self._entries:
            self._entries.add((id, name))
            self._ids_by_skeleton.setdefault(_get_skeleton(name), set()).add(id)
            self._reserved_words.update(_list_skeletons(name))

    def get_label(self, id: str, name: str | None, sender_type: str) -> str:
        """Return the sender's `name`, with its handle and kind if `name` alone is ambiguous."""
        if sender_type == texts.SYSTEM_SPEAKER:
            return texts.SYSTEM_SPEAKER
        name = name or sender_type or texts.UNKNOWN_SPEAKER
        sanitized_name, skeleton = sanitize_name(name), _get_skeleton(name)
        sender_ids = self._ids_by_skeleton.get(skeleton, ())
        is_ambiguous = (
            any(other_id != id for other_id in sender_ids)
            or not skeleton
            or _SYSTEM_SKELETON in skeleton
            or sanitized_name != name
            or (not name.isascii() and _has_confusable_letters(name))
        )
        if not is_ambiguous:
            return name
        return texts.speaker_with_handle(
            name=sanitized_name or texts.UNKNOWN_SPEAKER,
            handle=sanitize_name(self._handle_by_id.get(id) or id) or texts.UNKNOWN_SPEAKER,
            kind=texts.ROSTER_KIND_AGENT if sender_type == "Agent" else texts.ROSTER_KIND_PERSON,
        )

    def list_code_labels(self, text: str) -> tuple[str, ...]:
        """Return the code labels in `text` that match no speaker and so need no escaping."""
        return tuple(
            label
            for label in dict.fromkeys(find_code_labels(text))
            if "@" not in label and self._reserved_words.isdisjoint(_list_skeletons(label))
        )


def _has_confusable_letters(name: str) -> bool:
    return bool(re.search(_LATIN_LIKE, name) or re.search(_MIXED_SCRIPTS, _remove_marks(name)))


def _remove_marks(name: str) -> str:
    decomposed_name = unicodedata.normalize("NFKD", name[:MAX_NAME_CHARACTERS])
    return "".join(
        character for character in decomposed_name if unicodedata.category(character)[0] != "M"
    )


def _split_words(name: str) -> list[str]:
    base_characters = name[:MAX_NAME_CHARACTERS] if name.isascii() else _remove_marks(name)
    return _WORD_PATTERN.findall(
        base_characters.translate(_HOMOGLYPH_TABLE).lower().translate(_HOMOGLYPH_TABLE)
    )


def _get_skeleton(name: str) -> str:
    """Return a key that is equal for visually confusable names, based on Unicode TR39."""
    return "".join(_split_words(name)).replace("rn", "m")


def _list_skeletons(name: str) -> list[str]:
    """Return the skeletons of `name` and its words, except single characters as in `Agent 1`."""
    word_skeletons = [word.replace("rn", "m") for word in _split_words(name) if len(word) > 1]
    return [_get_skeleton(name), *word_skeletons]
