"""Times a job at its base size and at ten times that size, to show how it scales."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from tests.benchmarks.measure import PYTHON, Measure, Row, Trial

SCALES = (1, 10)
QUICK_SCALE = 0.1

Jobs = Callable[[float], AsyncIterator[tuple[str, Sequence[float]]]]
"""Takes a scale and yields each job's title and samples. The title states the base size."""


@dataclass(frozen=True)
class ScaledRow(Row):
    job: str = ""
    scale: int = 1


def create_growth_measure(*job_generators: Jobs, rounds: int = 1) -> Measure:
    async def run_trial(trial: Trial) -> Mapping[Row, Sequence[float]]:
        return {
            ScaledRow(f"{job_title} (x{scale})", job=job_title, scale=scale): samples
            for job_generator in job_generators
            for scale in SCALES
            async for job_title, samples in job_generator(
                trial.select_size(scale, quick=QUICK_SCALE)
            )
        }

    return Measure(run_trial, rounds, implementations=[PYTHON])


def scale_count(base_count: int, scale: float) -> int:
    return max(1, round(base_count * scale))


async def measure_duration(
    operation: Callable[..., Awaitable[object]], *arguments: object
) -> float:
    """Return the duration of `operation(*arguments)` in milliseconds."""
    start_time = time.perf_counter()
    await operation(*arguments)
    return (time.perf_counter() - start_time) * 1000


async def measure_durations(
    repeat_count: int, operation: Callable[..., Awaitable[object]], *arguments
) -> list[float]:
    return [await measure_duration(operation, *arguments) for _ in range(repeat_count)]
