"""Resolves names to participants, and parses and renders `@[[id]]` mention markers."""

import re
from collections.abc import Iterable, Mapping
from typing import Protocol

from band.errors import MentionError
from band.generated import texts
from band.protocol.held_secrets import remove_held_secrets

_MARKER_PATTERN = re.compile(r"@\[\[([\w-]{1,64})\]\]")
_LEADING_MARKERS = re.compile(rf"(?:{_MARKER_PATTERN.pattern} ?)*")


class Named(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str | None: ...
    @property
    def handle(self) -> str | None: ...


def _hyphenate_name(name: str) -> str:
    return "-".join(name.split())


def get_mention_label(participant: Named) -> str:
    """Return the text after the @ in a mention of `participant`."""
    return (participant.handle or _hyphenate_name(participant.name or participant.id)).lstrip("@")


def list_handles(participants: Iterable[Named]) -> str:
    return (
        ", ".join(f"@{get_mention_label(participant)}" for participant in participants)
        or texts.NO_HANDLES
    )


class Directory[NamedT: Named]:
    """An index of participants by id, handle, name and slug, for repeated lookups."""

    def __init__(self, participants: Iterable[NamedT]) -> None:
        self._by_id_or_handle: dict[str, list[NamedT]] = {}
        self._by_name: dict[str, list[NamedT]] = {}
        self._by_slug: dict[str, list[NamedT]] = {}
        for participant in participants:
            for lookup_key in {
                participant.id.lower(),
                (participant.handle or "").lstrip("@").lower(),
            }:
                self._by_id_or_handle.setdefault(lookup_key, []).append(participant)
            self._by_name.setdefault(_hyphenate_name(participant.name or "").lower(), []).append(
                participant
            )
            self._by_slug.setdefault(
                get_mention_label(participant).lower().rpartition("/")[2], []
            ).append(participant)

    def find(self, name: str) -> NamedT | None:
        """Look up `name` as an id, a handle, a display name or a slug, ignoring case.

        Earlier forms take precedence. Raise `MentionError` if one form has several matches.
        """
        lookup_key = _MARKER_PATTERN.sub(r"\1", name.strip()).lstrip("@").lower()
        if not lookup_key:
            return None
        matching_participants = (
            self._by_id_or_handle.get(lookup_key)
            or self._by_name.get(_hyphenate_name(lookup_key))
            or self._by_slug.get(lookup_key, [])
        )
        if len(matching_participants) > 1:
            candidate_list = ", ".join(
                f"@{participant.handle}" if participant.handle else participant.id
                for participant in matching_participants
            )
            raise MentionError(texts.name_ambiguous(name=name, candidates=candidate_list))
        return matching_participants[0] if matching_participants else None


def find_participant[NamedT: Named](name: str, participants: Iterable[NamedT]) -> NamedT | None:
    return Directory(participants).find(name)


def parse_mentioned_ids(content: str) -> list[str]:
    return _MARKER_PATTERN.findall(content)


def render_mentions(content: str, labels: Mapping[str, str]) -> str:
    """Replace each marker in `content` with its @handle. Ids not in `labels` are unchanged."""
    return _MARKER_PATTERN.sub(
        lambda match: f"@{labels[match[1]]}" if match[1] in labels else match[0], content
    )


def split_leading_mentions(content: str) -> tuple[str, str]:
    """Split `content` into its leading mention markers and the remaining text."""
    leading_match = _LEADING_MARKERS.match(content)
    end_index = leading_match.end() if leading_match else 0
    return content[:end_index], content[end_index:]


def remove_mention(markers: str, id: str) -> str:
    return markers.replace(f"@[[{id}]] ", "").replace(f"@[[{id}]]", "")


def is_same_text(first_text: str, second_text: str, participants: Iterable[Named]) -> bool:
    """Whether two texts are equal, ignoring mentions and held secrets, which sending rewrites."""
    participant_names = {
        name
        for participant in participants
        for name in (participant.handle, participant.name)
        if name
    }
    mention_patterns = [
        _MARKER_PATTERN.pattern,
        *(re.escape(f"@{name}") for name in sorted(participant_names, key=len)[::-1]),
    ]
    # The platform may replace only the owner's handle with a marker, leaving `/slug` after it.
    mention_regex = re.compile(rf"(?:{'|'.join(mention_patterns)})(?:/[\w-]+)?", re.IGNORECASE)
    first_text, second_text = (
        mention_regex.sub("", remove_held_secrets(text)) for text in (first_text, second_text)
    )
    return first_text.split() == second_text.split()
