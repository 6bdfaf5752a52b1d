"""Timing a run in this process or as a command, and printing the figures."""

from __future__ import annotations

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import processing
import psutil
from qgis.core import QgsProcessingFeedback


@dataclass(frozen=True)
class Stopwatch:
    """Wall-clock seconds, or with `cpu` processor seconds, which a busy machine disturbs less."""

    cpu: bool = False

    def now(self) -> float:
        return time.process_time() if self.cpu else time.perf_counter()

    def call(self, work: Callable[[], object]) -> float:
        start = self.now()
        work()
        return self.now() - start

    def processing_run(self, key: str, parameters: dict[str, Any]) -> tuple[float, float]:
        """The seconds that a run takes, and the longest for which it would not notice a cancel."""
        moments, now = [self.now()], self.now

        class Watched(QgsProcessingFeedback):
            def isCanceled(self) -> bool:
                moments.append(now())
                return False

        processing.run(f"lithoscope:{key}", dict(parameters), feedback=Watched())
        moments.append(now())
        return moments[-1] - moments[0], np.diff(sorted(moments)).max()

    def qgis_process(self, key: str, parameters: dict[str, Any]) -> tuple[float, float]:
        """The seconds from start to exit, and the whole process's peak resident memory in MB."""
        arguments = [
            f"{name}={item}"
            for name, value in parameters.items()
            for item in (value if isinstance(value, list) else [value])
        ]
        command = ["qgis_process", "run", f"lithoscope:{key}", "--", *arguments]
        with tempfile.TemporaryFile("w+") as log:
            start, peak, busy = time.perf_counter(), 0, 0.0
            process = psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT)
            while process.poll() is None:
                with suppress(psutil.Error):  # it has just ended
                    peak = max(peak, process.memory_info().rss)
                    busy = sum(process.cpu_times()[:2])
                time.sleep(0.02)
            if process.returncode:
                log.seek(0)
                raise RuntimeError(f"{' '.join(command)} failed:\n{log.read()}")
        return busy if self.cpu else time.perf_counter() - start, peak / 1e6


def figure(value: float) -> str:
    """About three significant digits."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time as each is measured."""
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (figure(cell) if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
