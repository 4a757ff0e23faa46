import json
import random

import pytest

from band.converters.anthropic import AnthropicHistoryConverter
from band.converters.gemini import GeminiHistoryConverter
from band.converters.openai import OpenAIHistoryConverter
from band.core.transcript import Said, ToolUse, Transcript, parse_history
from band.engines.rendering import TranscriptRenderer
from band.tools.calls import ToolCall, ToolResult

SEEDS = range(30)


def build_text_item(content, sender="Ana", role="user"):
    return {"role": role, "content": content, "sender_name": sender, "message_type": "text"}


def build_event_item(message_type, **event_fields):
    return {"role": "assistant", "content": json.dumps(event_fields), "message_type": message_type}


def generate_item(rng):
    call_id = rng.choice(["1", "2", "", "a b", "x" * 80])
    return rng.choice(
        [
            build_text_item(rng.choice(["Hello", " ", ""])),
            build_text_item("Mine", "Bot", "assistant"),
            build_event_item(
                "tool_call",
                name="a.tool",
                args=rng.choice([{"q": 1}, [], "{"]),
                tool_call_id=call_id,
            ),
            build_event_item(
                "tool_result", output=rng.choice(["Found", None, {"a": 1}]), tool_call_id=call_id
            ),
            build_event_item("tool_call", name=7),
            {"message_type": "tool_result", "content": rng.choice(["{", "[]", "[" * 5000])},
            {"message_type": "thought", "content": "Hmm"},
        ]
    )


def generate_turns(rng, transcript):
    """Add 60 random turns to `transcript`, yielding the turn's message after each change."""
    for index in range(60):
        message = Said(f"{index} " + "x" * rng.randrange(900), "Ana")
        transcript.begin_turn(message, roster=f"Roster {index}" if index % 25 == 0 else None)
        yield message
        for _ in range(rng.choice([0, 0, 1, 2, 12])):
            result = ToolResult(ToolCall("tool", {}), "y" * rng.randrange(900))
            transcript.add(ToolUse((result,)))
            yield message
        transcript.add(Said("z" * rng.randrange(1, 300), own=True))
        yield message


def count_characters(transcript):
    return sum(entry.size for entry in transcript)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_history_converts_to_valid_provider_messages(seed):
    rng = random.Random(seed)
    raw_history = [build_text_item("Mine", "Bot", "assistant")] + [
        generate_item(rng) for _ in range(60)
    ]
    messages = AnthropicHistoryConverter("Bot").convert(raw_history)
    assert messages[0]["role"] == "user"
    call_ids = []
    for index, message in enumerate(messages):
        if isinstance(message["content"], str):
            assert message["content"].strip()
        elif message["role"] == "assistant":
            [call], [result] = message["content"], messages[index + 1]["content"]
            assert (call["name"], type(call["input"])) == ("a_tool", dict)
            assert call["id"] == result["tool_use_id"]
            call_ids.append(call["id"])
    assert len(call_ids) == len(set(call_ids))
    assert all(0 < len(call_id) <= 40 and " " not in call_id for call_id in call_ids)


@pytest.mark.parametrize("seed", SEEDS)
def test_transcript_is_bounded_and_retains_the_message_and_the_roster(seed):
    transcript = Transcript(limit=6000)
    for message in generate_turns(random.Random(seed), transcript):
        roster_item = Said(f"Roster {int(message.text.split()[0]) // 25 * 25}")
        assert count_characters(transcript) <= 6000
        assert message in transcript.current and roster_item in transcript
        first_entry = next(iter(transcript))
        assert isinstance(first_entry, Said) and not first_entry.own


@pytest.mark.parametrize("seed", range(5))
def test_messages_rendered_incrementally_equal_a_full_render(seed):
    transcript, converter = Transcript(limit=6000), OpenAIHistoryConverter()
    renderer = TranscriptRenderer(converter)
    for _ in generate_turns(random.Random(seed), transcript):
        assert renderer.render_entries(transcript) == TranscriptRenderer(converter).render_entries(
            transcript
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_shrinking_always_reduces_size_and_terminates(seed):
    rng = random.Random(seed)
    transcript = Transcript()
    list(generate_turns(rng, transcript))
    transcript.begin_turn(Said("Question " + "x" * rng.randrange(90_000), "Ana"))
    character_counts = [count_characters(transcript)]
    while transcript.shrink():
        character_counts.append(count_characters(transcript))
        assert character_counts[-1] < character_counts[-2] and len(character_counts) < 20
    assert count_characters(transcript) <= 2000
    assert transcript.current[0].text.startswith("Question")


def test_one_oversized_message_does_not_permanently_shrink_the_transcript():
    transcript = Transcript()
    transcript.begin_turn(Said("x" * 60_000, "Ana"))
    while transcript.shrink():
        pass
    for index in range(40):
        transcript.begin_turn(Said(f"Fact {index}. " + "y" * 200, "Ana"))
    assert any(entry.text.startswith("Fact 10.") for entry in transcript)


def test_sender_with_the_same_name_is_not_the_agent():
    same_name_item = build_text_item("Not mine", "Bot", "assistant") | {"is_own": False}
    assert parse_history([same_name_item], "Bot") == [Said("Not mine", "Bot (@Unknown, person)")]


def test_converters_return_provider_specific_messages():
    raw_history = [
        build_text_item("Hello"),
        build_text_item("Looking", "Bot", "assistant"),
        build_event_item("tool_call", name="look", args={"q": 1}, tool_call_id="1"),
        build_event_item("tool_result", name="look", output="Found", tool_call_id="1"),
    ]
    user_message, model_message, tool_response_message = GeminiHistoryConverter("Bot").convert(
        raw_history
    )
    assert user_message.parts[0].text == "[Ana]: Hello"
    assert (model_message.parts[0].text, model_message.parts[1].function_call.args) == (
        "Looking",
        {"q": 1},
    )
    assert tool_response_message.parts[0].function_response.response == {"output": "Found"}

    user_message, assistant_message, tool_message = OpenAIHistoryConverter("Bot").convert(
        raw_history
    )
    assert user_message == {"role": "user", "content": "[Ana]: Hello"}
    assert (assistant_message["content"], assistant_message["tool_calls"][0]["id"]) == (
        "Looking",
        "1",
    )
    assert tool_message == {"role": "tool", "tool_call_id": "1", "content": "Found"}
