import random
import re

import pytest

from band.integrations.slack.mrkdwn import MAX_MESSAGE_CHARACTERS, to_messages


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("# A **b**\n**b** *i* ~~s~~ `a**b**`", "*A b*\n\n*b* _i_ ~s~ `a**b**`"),
        ("[a](https://x.example/?a=1&b=2|c)", "<https://x.example/?a=1&amp;b=2%7Cc|a>"),
        ("- a\n  - b\n\n3. c", "• a\n    • b\n\n3. c"),
        ("> a\n> b", "> a\n> b"),
        ("1. a\n   ```sh\n   x < *y*\n   ```", "1. a\n```\nx &lt; *y*\n```"),
        ("````\n```\n**x**\n````", "```\n`\u200b``\n**x**\n```"),
        ("|a|\n|-|\n|1|", "```\n|a|\n|-|\n|1|\n```"),
        ("<!channel> &lt;!here> <@U1>", "&lt;!channel&gt; &lt;!here&gt; &lt;@U1&gt;"),
        ("[all](!everyone) ![x](@U1)", "all (!everyone) x (@U1)"),
        ("[only]: https://x.example", "[only]: https://x.example"),
    ],
)
def test_markdown_converts_to_equivalent_mrkdwn(markdown, expected):
    assert to_messages(markdown) == [expected]


def test_deeply_nested_emphasis_is_sent():
    assert "word" in "".join(to_messages("*" * 3000 + "word" + "*" * 3000))


@pytest.mark.parametrize("seed", range(30))
def test_arbitrary_text_fits_limit_preserves_content_and_has_no_mentions(seed):
    markdown_fragments = [
        "\n```\n",
        "\n````\n",
        "`",
        "\n",
        "\n\n",
        "\n> ",
        "\n- ",
        "**",
        " ",
        "&",
        "<!channel>",
    ]
    markdown_fragments += ["[a](!here)", "[a b](https://x.example)", "é" * 900, "<" * 300]
    markdown = "".join(random.Random(seed).choices(markdown_fragments, k=200))
    # Slack does not support language tags on fenced code blocks.
    markdown = re.sub(r"(```+)[^\n]+", r"\1", markdown)
    message_texts = to_messages(markdown)
    assert "".join(message_texts).count("é") == markdown.count("é")
    for message_text in message_texts:
        assert len(message_text) <= MAX_MESSAGE_CHARACTERS
        assert message_text.count("```") % 2 == 0
        assert not re.search(r"<(?!https://[^<>]*>)|&(?!amp;|lt;|gt;)", message_text)
