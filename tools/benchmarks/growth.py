"""How each job's time and memory grow when its input grows tenfold."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from .inputs import Inputs
from .jobs import FIXED, WORKFLOWS, Job
from .measuring import Stopwatch, figure, print_table

GROWTH_LIMIT = 12
CANCEL_LIMIT = 2  # seconds


def _flagged(value: float, limit: float) -> str:
    return f"**{figure(value)} (over {limit})**" if value > limit else figure(value)


def report_growth(
    title: str, jobs: Sequence[Job], root: Path, watch: Stopwatch, quick: bool
) -> None:
    seconds: dict[str, float] = {}

    def rows() -> Iterator[list[object]]:
        for job in jobs:
            sizes = [job.unit.small] if job.unit is FIXED else [job.unit.small, 10 * job.unit.small]
            with tempfile.TemporaryDirectory() as folder:
                outputs = job.outputs(Path(folder))
                warm_up, *runs = (
                    job.inputs(Inputs(root, size)) | outputs for size in (job.unit.tiny, *sizes)
                )
                watch.processing_run(job.key, warm_up)
                times, waits = zip(*(watch.processing_run(job.key, p) for p in runs), strict=True)
                commands = [] if quick else [watch.qgis_process(job.key, p) for p in runs]
            seconds[job.name] = times[-1]
            yield [
                job.name,
                "" if job.unit is FIXED else f"{sizes[0]:,} {job.unit.name}",
                " / ".join(map(figure, times)),
                "" if job.unit is FIXED else _flagged(times[1] / times[0], GROWTH_LIMIT),
                " / ".join(figure(time) for time, _ in commands),
                " / ".join(figure(memory) for _, memory in commands),
                # A workflow's steps ask QGIS's own feedback, which cannot be watched.
                "" if job in WORKFLOWS else _flagged(max(waits), CANCEL_LIMIT),
            ]

    header = ["Algorithm", "Small input", "processing.run, s", "Growth", "qgis_process, s"]
    header += ["Peak memory, MB", "Longest wait for a cancel, s"]
    print_table(f"{title}: small input / ten times larger", header, rows())
    print_table(
        f"{title}: slowest per unit of the larger input",
        ["Unit", "Algorithm", "Microseconds each"],
        _slowest(jobs, seconds),
    )


def _slowest(jobs: Sequence[Job], seconds: dict[str, float]) -> Iterator[list[object]]:
    for unit in dict.fromkeys(job.unit.name for job in jobs if job.unit is not FIXED):
        costs = {
            job.name: 1e6 * seconds[job.name] / (10 * job.unit.small)
            for job in jobs
            if job.unit.name == unit
        }
        for name in sorted(costs, key=costs.get, reverse=True)[:5]:
            yield [unit, name, costs[name]]
