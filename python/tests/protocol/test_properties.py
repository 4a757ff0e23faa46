"""Property-based tests of the protocol package. Example generation is deterministic."""

import json
from email.utils import formatdate
from uuid import UUID

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from band.errors import MentionError
from band.generated.platform import Participant
from band.protocol import mentions
from band.protocol.backoff import MAX_RETRY_AFTER_SECONDS, parse_retry_after
from band.protocol.frames import Frame, decode_frame
from band.protocol.redaction import redact, redact_data
from band.protocol.truncation import truncate_json, truncate_middle

seeded_settings = settings(derandomize=True, database=None, deadline=None, max_examples=60)

NOW_EPOCH_SECONDS = 1_800_000_000
JSON_STRATEGY = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda child_strategy: (
        st.lists(child_strategy, max_size=4)
        | st.dictionaries(st.text(), child_strategy, max_size=4)
    ),
    max_leaves=8,
)
WORD_STRATEGY = st.text("abc", min_size=1, max_size=3)
PARTICIPANTS_STRATEGY = st.lists(
    st.tuples(WORD_STRATEGY, WORD_STRATEGY, WORD_STRATEGY),
    min_size=1,
    unique_by=lambda participant: participant[:2],
).map(
    lambda rows: [
        Participant(id=str(UUID(int=index)), handle=f"{owner}/{slug}", name=name)
        for index, (owner, slug, name) in enumerate(rows)
    ]
)
TOKEN_STRATEGY = st.text("0123456789XYZ", min_size=20, max_size=40).map("Secret{}".format)
SECRET_FORMS = [
    "sk-{}",
    "band_a_{}",
    "ghp_{}",
    "Authorization: Bearer {}",
    "password={}",
    '"api_key": "{}"',
    "https://user:{}@db",
    "-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----",
]


@seeded_settings
@given(PARTICIPANTS_STRATEGY)
def test_id_or_handle_resolves_to_its_participant(participants):
    for participant in participants:
        for mention_identifier in (
            participant.id,
            f"@[[{participant.id}]]",
            participant.handle,
            f" @{participant.handle.upper()} ",
        ):
            assert mentions.find_participant(mention_identifier, participants) is participant


@seeded_settings
@given(PARTICIPANTS_STRATEGY, WORD_STRATEGY)
def test_ambiguous_name_raises_mention_error(participants, name):
    name_matches = [participant for participant in participants if participant.name == name]
    matching_participants = name_matches or [
        participant for participant in participants if participant.handle.endswith(f"/{name}")
    ]
    if len(matching_participants) > 1:
        with pytest.raises(MentionError):
            mentions.find_participant(name, participants)
    else:
        assert mentions.find_participant(name, participants) is next(
            iter(matching_participants), None
        )


@seeded_settings
@given(PARTICIPANTS_STRATEGY, st.text(" \n\tab"))
def test_rendering_replaces_each_marker_and_preserves_other_text(participants, text):
    mention_markers = "".join(f"@[[{participant.id}]] " for participant in participants)
    label_by_id = {
        participant.id: mentions.get_mention_label(participant) for participant in participants
    }

    rendered_text = mentions.render_mentions(mention_markers + text, label_by_id)

    assert (
        rendered_text == "".join(f"@{participant.handle} " for participant in participants) + text
    )
    assert mentions.split_leading_mentions(mention_markers + text) == (mention_markers, text)
    assert mentions.is_same_text(mention_markers + text, rendered_text, participants)
    assert not mentions.is_same_text(mention_markers + text, f"{rendered_text} more", participants)


@seeded_settings
@given(st.none() | st.text(), st.text(), st.dictionaries(st.text(), JSON_STRATEGY, max_size=3))
def test_frame_round_trips_through_encoding(ref, topic, payload):
    frame = Frame(ref, ref, topic, "event", payload)
    assert decode_frame(frame.encode()) == frame


@seeded_settings
@given(st.text() | st.binary() | st.lists(JSON_STRATEGY, max_size=6).map(json.dumps))
@example("[" * 100_000)
@example('[null, null, "topic", "event", []]')
def test_malformed_frame_decodes_to_none(text):
    frame = decode_frame(text)
    assert frame is None or (isinstance(frame.payload, dict) and list(frame) == json.loads(text))


@seeded_settings
@given(st.text(min_size=1), st.integers(1, 50), st.integers(0, 300))
def test_truncated_text_fits_limit_and_preserves_both_ends(fragment, repeat_count, limit):
    text = fragment * repeat_count
    truncated_text = truncate_middle(text, limit)
    assert len(truncated_text) <= limit
    if len(text) <= limit:
        assert truncated_text == text
    elif limit >= 100:
        assert (truncated_text[:20], truncated_text[-20:]) == (text[:20], text[-20:])


@seeded_settings
@given(JSON_STRATEGY, st.integers(1, 200), st.integers(400, 2000))
@example("\0" * 500, 1, 400)
@example('"', 200, 400)
def test_truncated_json_fits_limit_and_parses(value, repeat_count, limit):
    json_text = truncate_json({"name": "tool", "args": [value] * repeat_count}, "args", limit)
    assert len(json_text) <= limit
    assert json.loads(json_text)["name"] == "tool"


@seeded_settings
@given(st.text(), st.sampled_from(SECRET_FORMS), TOKEN_STRATEGY, st.text())
def test_secret_is_redacted_at_any_position(prefix, form, token, suffix):
    text = f"{prefix} {form.format(token)} {suffix}"
    assert token not in redact(text)
    assert token not in str(redact_data({"rows": [{"note": text, "Password": token}]}))


@seeded_settings
@given(st.lists(st.sampled_from(["the", "token", "task-list", "a@b.c", "http://x/y", "42"])))
def test_ordinary_text_is_not_redacted(words):
    assert redact(" ".join(words)) == " ".join(words)


@pytest.mark.parametrize(
    "fragment",
    ["a", " ", "@[[", "@[[a]]"],
)
def test_adversarial_text_is_parsed_in_linear_time(fragment):
    """At this input size, a quadratic scan would exceed the test timeout."""
    text = fragment * (600_000 // len(fragment))
    assert mentions.render_mentions(text, {}) == text
    assert "".join(mentions.split_leading_mentions(text)) == text
    assert mentions.is_same_text(text, text, [Participant(id="a", handle="a")])


@seeded_settings
@given(st.integers(0, 3600))
def test_all_retry_header_formats_yield_the_same_delay(seconds):
    for headers in (
        {"retry-after": str(seconds)},
        {"retry-after-ms": str(seconds * 1000)},
        {"retry-after": formatdate(NOW_EPOCH_SECONDS + seconds, usegmt=True)},
        {"x-ratelimit-reset": str(NOW_EPOCH_SECONDS + seconds)},
    ):
        assert parse_retry_after(headers, NOW_EPOCH_SECONDS) == seconds


@seeded_settings
@given(
    st.sampled_from(["retry-after", "retry-after-ms", "x-ratelimit-reset"]),
    st.text() | st.floats().map(str),
)
@example("retry-after", "Wed, 21 Oct 99999999999999999999 07:28:00 GMT")
def test_any_header_yields_bounded_delay_or_none(name, value):
    delay_seconds = parse_retry_after({name: value}, NOW_EPOCH_SECONDS)
    assert delay_seconds is None or 0 <= delay_seconds <= MAX_RETRY_AFTER_SECONDS
