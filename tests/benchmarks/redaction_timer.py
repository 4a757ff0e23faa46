"""Prints the CPU time, in milliseconds, of redacting the JSON value on standard input."""

import json
import sys
import time

from band.protocol.held_secrets import hold_secret
from band.protocol.redaction import redact, redact_data

value = json.load(sys.stdin)
redact_value = redact if isinstance(value, str) else redact_data
hold_secret("held-key-" + "0" * 32)
samples = []
for _ in range(6):
    start_time = time.process_time()
    redact_value(value)
    samples.append((time.process_time() - start_time) * 1000)
print(json.dumps(samples[1:]))  # The first call compiles the patterns.
