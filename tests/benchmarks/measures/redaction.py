"""Measure the CPU time of redacting 500 KB of each type of tool output."""

import asyncio
import json
import random
import subprocess
from itertools import count
from uuid import UUID

from tests.benchmarks.measure import PYTHON, ROOT, TYPESCRIPT, Measure, Row

INPUT_SIZE = 500_000


def read_files(pattern):
    text = "".join(path.read_text() for path in sorted(ROOT.glob(pattern)))
    return (text * (INPUT_SIZE // len(text) + 1))[:INPUT_SIZE]


def generate_records():
    rng = random.Random(0)
    total_size = 0
    for index in count():
        record = {
            "id": str(UUID(int=rng.getrandbits(128))),
            "created_at": f"2027-01-08T12:{index % 60:02}:00Z",
            "url": f"https://example.test/orders/{index}",
            "status": rng.choice([200, 404, 500]),
            "message": f"Order {index} was shipped to the customer's address.",
        }
        if index % 100 == 0:
            record["password"] = f"{rng.getrandbits(64):x}"
        if (total_size := total_size + len(json.dumps(record))) > INPUT_SIZE:
            return
        yield record


def build_inputs():
    records = list(generate_records())
    lines = (
        " ".join(f"{field_name}={field_value}" for field_name, field_value in record.items())
        for record in records * 2
    )
    return {
        "prose": read_files("docs/**/*.md"),
        "source code": read_files("python/src/band/**/*.py"),
        "logs": "\n".join(lines)[:INPUT_SIZE],
        "JSON text": json.dumps(records),
        "JSON data": records,
    }


async def run_trial(trial):
    command = trial.implementation.build_command(ROOT / "tests/benchmarks/redaction_timer")
    return {
        Row(f"CPU to redact 500 KB of {input_name}"): json.loads(
            await asyncio.to_thread(
                subprocess.check_output, command, input=json.dumps(tool_output), text=True
            )
        )
        for input_name, tool_output in build_inputs().items()
    }


MEASURE = Measure(run_trial, implementations=[PYTHON, TYPESCRIPT])
