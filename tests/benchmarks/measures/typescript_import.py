"""Measure the import time of the TypeScript package and of its two dependencies."""

import asyncio
import subprocess

from tests.benchmarks.measure import FLOOR, ROOT, TYPESCRIPT, Measure, Row

IMPORT_ROW = Row("Import, against ws and zod alone (the floor)", target=0.5, baseline=FLOOR)
PACKAGES = {TYPESCRIPT: ["@band-ai/sdk"], FLOOR: ["ws", "zod"]}
SCRIPT = """
const start = performance.now();
await Promise.all(process.argv.slice(1).map((name) => import(name)));
console.log(performance.now() - start);
"""


async def run_trial(trial):
    command = ["node", "--input-type=module", "--eval", SCRIPT, *PACKAGES[trial.implementation]]
    return {
        IMPORT_ROW: [float(await asyncio.to_thread(subprocess.check_output, command, cwd=ROOT))]
    }


MEASURE = Measure(run_trial, rounds=9, implementations=list(PACKAGES))
