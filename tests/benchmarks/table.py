"""Renders the results as Markdown tables."""

from collections.abc import Mapping, Sequence
from statistics import median

from tests.benchmarks.growth import SCALES, ScaledRow
from tests.benchmarks.measure import FLOOR, PYTHON, TYPESCRIPT, VENDOR, Implementation, Row

Rounds = Mapping[Implementation, Sequence[float]]
"""The per-round median samples of each implementation."""

HEADINGS = ["Measure", "Vendor", "Python", "Ratio", "TypeScript", "Ratio", "Target", "Floor"]
GROWTH_HEADINGS = ["Job, at its usual size", "Usual", "Every number times ten", "Growth"]
LEGEND = """\
Figures are medians. A ratio is the vendor's value divided by this SDK's, unless its row
names another baseline. The lowest and highest round follow it, and ! marks a missed target.
The floor is a Python program that makes only the calls it must, on the same libraries."""


def render_results(results: Mapping[Row, Rounds]) -> str:
    comparison_rows, medians_by_job = [], {}
    for row, round_medians in results.items():
        if isinstance(row, ScaledRow):
            medians_by_job.setdefault(row.job, {})[row.scale] = median(round_medians[PYTHON])
        else:
            comparison_rows.append(_build_cells(row, round_medians))
    table_texts = [_format_table([HEADINGS, *comparison_rows]), LEGEND] if comparison_rows else []
    if medians_by_job:
        table_texts.append(
            _format_table(
                [
                    GROWTH_HEADINGS,
                    *(_build_growth_cells(*job_entry) for job_entry in medians_by_job.items()),
                ]
            )
        )
    return "\n\n".join(table_texts)


def _build_growth_cells(job: str, by_scale: Mapping[int, float]) -> list[str]:
    base_ms, scaled_ms = (by_scale[scale] for scale in SCALES)
    return [
        job,
        f"{_format_number(base_ms)} ms",
        f"{_format_number(scaled_ms)} ms",
        _format_number(_compute_ratio(scaled_ms, base_ms)),
    ]


def _format_table(lines: list[list[str]]) -> str:
    column_widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * column_width for column_width in column_widths])
    return "\n".join(
        "| " + " | ".join(map(str.ljust, line, column_widths)) + " |" for line in lines
    )


def _build_cells(row: Row, rounds: Rounds) -> list[str]:
    def format_median(implementation: Implementation) -> str:
        return (
            f"{_format_number(median(rounds[implementation]))} {row.unit}"
            if implementation in rounds
            else ""
        )

    def format_ratio(implementation: Implementation) -> str:
        if implementation not in rounds or row.baseline not in rounds:
            return ""
        baseline_medians, round_medians = rounds[row.baseline], rounds[implementation]
        ratio = _compute_ratio(median(baseline_medians), median(round_medians))
        round_ratios = [
            _compute_ratio(*median_pair)
            for median_pair in zip(baseline_medians, round_medians, strict=False)
        ]
        range_text = (
            f" ({_format_number(min(round_ratios))}-{_format_number(max(round_ratios))})"
            if len(round_ratios) > 1
            else ""
        )
        return f"{_format_number(ratio)}{range_text}{' !' if ratio < (row.target or 0) else ''}"

    return [
        row.title,
        format_median(VENDOR),
        format_median(PYTHON),
        format_ratio(PYTHON),
        format_median(TYPESCRIPT),
        format_ratio(TYPESCRIPT),
        f"{row.target:g}" if row.target else "",
        format_median(FLOOR),
    ]


def _compute_ratio(baseline: float, value: float) -> float:
    """Return infinity if `value` <= 0, which is possible for a net measurement."""
    return baseline / value if value > 0 else float("inf")


def _format_number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.{1 if abs(value) >= 10 else 2}f}"
