"""Benchmark both SDKs against the vendor's: `python -m tests.benchmarks [names] [--quick]`."""

import argparse
import asyncio
import pkgutil
import sys
from collections import defaultdict
from collections.abc import Collection
from importlib import import_module
from statistics import median

from tests.benchmarks import measures, table
from tests.benchmarks.measure import IMPLEMENTATIONS, Measure, Row, Samples, Trial

MEASURE_NAMES = [module.name for module in pkgutil.iter_modules(measures.__path__)]
COLUMNS = [implementation.name.lower() for implementation in IMPLEMENTATIONS]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"by default all of: {', '.join(MEASURE_NAMES)}")
    parser.add_argument("--quick", action="store_true", help="one small round, as a check")
    parser.add_argument("--rounds", type=int, help="instead of each measure's own number")
    parser.add_argument("--only", nargs="+", choices=COLUMNS, default=COLUMNS)
    arguments = parser.parse_args()
    if unknown_names := set(arguments.names) - set(MEASURE_NAMES):
        parser.error(
            f"Unknown measure {min(unknown_names)!r}. Choose from {', '.join(MEASURE_NAMES)}."
        )
    return arguments


def plan_trials(
    measure: Measure, rounds: int, quick: bool, columns: Collection[str]
) -> list[Trial]:
    """Interleave the implementations, reversing their order each round to cancel out drift."""
    cpu_lock = asyncio.Lock()
    selected_implementations = [
        candidate for candidate in measure.implementations if candidate.name.lower() in columns
    ]
    return [
        Trial(implementation, quick, cpu_lock)
        for index in range(rounds)
        for implementation in (
            reversed(selected_implementations) if index % 2 else selected_implementations
        )
    ]


async def try_run_trial(measure: Measure, trial: Trial) -> Samples | None:
    try:
        return await measure.run(trial)
    except Exception as error:
        print(f"  {trial.implementation.name} failed: {error!r}", file=sys.stderr)
        return None


async def main(arguments: argparse.Namespace) -> int:
    medians_by_row: dict[Row, dict] = defaultdict(lambda: defaultdict(list))
    failure_count = 0
    for name in arguments.names or MEASURE_NAMES:
        print(f"Measuring {name}", file=sys.stderr)
        measure = import_module(f"{measures.__name__}.{name}").MEASURE
        round_count = arguments.rounds or (1 if arguments.quick else measure.rounds)
        trials = plan_trials(measure, round_count, arguments.quick, arguments.only)
        if measure.is_concurrent:
            trial_results = await asyncio.gather(
                *(try_run_trial(measure, trial) for trial in trials)
            )
        else:
            trial_results = [await try_run_trial(measure, trial) for trial in trials]
        failure_count += trial_results.count(None)
        for trial, samples_by_row in zip(trials, trial_results, strict=True):
            for row, samples in (samples_by_row or {}).items():
                medians_by_row[row][trial.implementation].append(median(samples))
    if not medians_by_row and not failure_count:
        sys.exit(
            "Nothing was measured. Check --only and --rounds against the measures' implementations."
        )
    print(table.render_results(medians_by_row))
    if arguments.quick:
        print("This was a quick run: its sizes are smaller than the rows say.")
    return 1 if failure_count else 0


sys.exit(asyncio.run(main(parse_arguments())))
