"""Released SDKs persist these constants. Changing one would lose unacknowledged messages."""

import pytest

from band.generated import limits

RELEASED_VALUES = {
    "ATTEMPT_INTERRUPTED": "interrupted: the agent's process ended during this attempt",
    "ATTEMPT_PAUSED": "paused: the agent shut down during this attempt",
    "QUESTION_MARKER": "[question]",
    "NOTICE_MARKER": "[notice]",
}


@pytest.mark.parametrize("name", RELEASED_VALUES)
def test_stored_constant_keeps_its_released_value(name):
    assert getattr(limits, name) == RELEASED_VALUES[name]
