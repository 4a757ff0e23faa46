import json
import random
import re
from pathlib import Path
from string import ascii_letters, ascii_uppercase, digits
from urllib.parse import quote, quote_plus

import pytest
import yaml

from band.generated import redaction as table
from tests.conformance.arguments.drivers import CHECKOUT, start_drivers

DRIVER_DIRECTORY = Path(__file__).parent
CASES = yaml.safe_load((DRIVER_DIRECTORY / "cases.yaml").read_bytes())
MASK = "[redacted]"
ALPHABETS = {"a": ascii_letters, "h": "abcdef", "U": ascii_uppercase, "d": digits}
SECRET = re.compile("«(.*?)»", re.DOTALL)


@pytest.fixture(scope="module")
def redact(tmp_path_factory):
    """Yield a function that redacts a value in both SDKs and asserts equal results."""
    with start_drivers(
        CHECKOUT, tmp_path_factory.mktemp("package"), driver_directory=DRIVER_DIRECTORY
    ) as drivers:

        def redact_in_both_sdks(value, **options):
            python_response, typescript_response = (
                driver.send_request(value=value, **options) for driver in drivers.values()
            )
            assert python_response == typescript_response
            return python_response

        yield redact_in_both_sdks


def fill_template(template):
    rng = random.Random(template)

    def generate_characters(match):
        alphabet = ALPHABETS[match[1]]
        suffix_characters = rng.choices(alphabet + digits, k=int(match[2]) - 2)
        return rng.choice(alphabet) + rng.choice(digits) + "".join(suffix_characters)

    return re.sub(r"\{([ahUd])(\d+)\}", generate_characters, template).replace("{}", "")


def build_case(template):
    """Return the input text and the expected output for `template`."""
    text = fill_template(template)
    return SECRET.sub(r"\1", text), SECRET.sub(MASK, text)


def list_cases(section):
    return [
        pytest.param(case, id=f"{group_title} {index}")
        for group_title, group_cases in CASES[section].items()
        for index, case in enumerate(group_cases)
    ]


@pytest.mark.parametrize("template", list_cases("text"))
def test_masks_only_secrets_in_text(redact, template):
    text, expected = build_case(template)
    assert redact(text) == expected
    assert redact(f"first line\n{text}\nlast line") == f"first line\n{expected}\nlast line"
    assert redact(expected) == expected


@pytest.mark.parametrize("template", list_cases("text"))
def test_masks_secrets_in_json_encoded_text(redact, template):
    text, expected = build_case(template)
    assert json.loads(redact(json.dumps({"out": f"a\n{text}\nb"}))) == {"out": f"a\n{expected}\nb"}


@pytest.mark.parametrize("template", list_cases("data"))
def test_masks_only_secrets_in_data(redact, template):
    input_value, expected = map(json.loads, build_case(json.dumps(template, ensure_ascii=False)))
    assert redact(input_value) == expected


def test_a_numeric_password_is_masked(redact):
    assert redact({"password": 123456, "secret": 1}) == {"password": MASK, "secret": 1}


@pytest.mark.parametrize("key", CASES["provider keys"]["placeholders"])
def test_placeholder_provider_key_is_not_masked_in_reply(redact, key):
    assert redact(f"Use {key}.", provider_key=key, is_reply=True) == f"Use {key}."


@pytest.mark.parametrize("template", CASES["provider keys"]["issued"])
def test_an_issued_provider_key_is_removed_from_a_reply(redact, template):
    provider_key = fill_template(template)
    assert (
        redact(f"Use {provider_key}.", provider_key=provider_key, is_reply=True) == f"Use {MASK}."
    )


@pytest.mark.parametrize("template", CASES["passwords"])
def test_configured_password_is_redacted_in_any_encoding(redact, template):
    password = fill_template(template)
    escaped_password = json.dumps(password)[1:-1]
    encoded_passwords = [
        *(
            password,
            escaped_password,
            escaped_password.replace("/", "\\/"),
            json.dumps(escaped_password)[1:-1],
        ),
        *(json.dumps(password, ensure_ascii=False)[1:-1], quote_plus(password)),
        *(quote(password), quote(password, safe=""), quote(quote(password))),
    ]
    expected = [MASK] * len(encoded_passwords)
    assert redact(" ".join(encoded_passwords), password=password, is_reply=True) == " ".join(
        expected
    )
    assert redact(encoded_passwords, password=password) == expected


def test_sdks_redact_random_text_identically(redact):
    rng = random.Random(0)
    input_texts = [
        build_case(case)[0] for group_cases in CASES["text"].values() for case in group_cases
    ]
    fragments = [fragment for text in input_texts for fragment in re.findall(r"\w+|\W", text)]
    fragments += [*table.KEYWORDS, *"\n\\\"'=:éİ😀"] * 10
    random_texts = ["".join(rng.choices(fragments, k=12)) for _ in range(3000)]
    assert redact(random_texts) != random_texts


@pytest.mark.parametrize(
    "fragment",
    [
        *("-eyJ", "eyJaaaaaaaa.", "sk-", "-hf_", "-SG.", "://a:", "a", " ", "\\", "token ", "key"),
        *("token=", 'password="', "password=a.", "secret: a ", "cookie: a=", "authorization: a b="),
        *(
            "-----BEGIN PRIV" + "ATE KEY-----",
            "curl ",
            "--token ",
            "bearer ",
            "a_key=",
            "a_key='",
            'a_key=\\"',
            "?key=",
        ),
    ],
)
def test_adversarial_text_is_scanned_in_linear_time(redact, fragment):
    """At this size, a scan that restarts at each `fragment` would exceed the suite's timeout."""
    text = fragment * (300_000 // len(fragment))
    assert redact(f"{text}\n\nghp_{'a' * 36}").endswith(MASK)


def test_multi_megabyte_token_is_masked(redact):
    assert redact("ghp_" + "a" * 10_000_000) == MASK
