"""Types for the modules in `measures/`. Each module defines `MEASURE` and is loaded by name."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Implementation:
    """A benchmarked SDK or baseline: one column of the results table."""

    name: str
    interpreter: str
    suffix: str

    def build_command(self, script: Path) -> list[str]:
        """Pass `script` without a suffix: `agent` selects agent.py, agent.mjs or agent_floor.py."""
        return [self.interpreter, f"{script}{self.suffix}"]


VENDOR = Implementation("Vendor", str(ROOT / ".venv-vendor/bin/python"), ".py")
PYTHON = Implementation("Python", sys.executable, ".py")
TYPESCRIPT = Implementation("TypeScript", "node", ".mjs")
FLOOR = Implementation("Floor", sys.executable, "_floor.py")
IMPLEMENTATIONS = (VENDOR, PYTHON, TYPESCRIPT, FLOOR)


@dataclass(frozen=True)
class Row:
    """One table row. Lower is better, and the ratio is `baseline`'s value over the SDK's."""

    title: str
    target: float | None = None
    unit: str = "ms"
    baseline: Implementation = VENDOR


@dataclass(frozen=True)
class Trial:
    """The parameters of a single benchmark round for one measure and implementation."""

    implementation: Implementation
    quick: bool = False
    cpu_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Concurrent trials hold this lock during their CPU-bound phases."""

    def select_size(self, full_size: float, *, quick: float):
        return quick if self.quick else full_size


Samples = Mapping[Row, Sequence[float]]


@dataclass(frozen=True)
class Measure:
    run: Callable[[Trial], Awaitable[Samples]]
    rounds: int = 3
    implementations: Sequence[Implementation] = IMPLEMENTATIONS
    is_concurrent: bool = False
    """Whether all trials run concurrently, which suits a measure that is mostly idle."""
