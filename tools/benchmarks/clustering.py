"""How well each clustering method recovers the minerals of synthetic and real samples.

python tools/dev.py run python -m lithoscope.tools.benchmarks.clustering
"""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from lithoscope.core.synthetic.schist import garnet_schist
from lithoscope.tests.support import read_minerals, run, write_stack
from lithoscope.tools import real_data
from lithoscope.tools.headless import start_qgis

_RUNS = [("Contextual", False), ("Contextual", True), ("K-means", True)]
_RUNS += [("Gaussian mixture", True), ("Mean shift", True)]


@dataclass(frozen=True)
class Match:
    """With one cluster to a mineral. A mineral is found if its cluster has an F1 above 0.5."""

    agreement: float
    found: int
    missed: list[str]


def match(clusters: np.ndarray, reference: np.ndarray) -> Match:
    """Pair clusters with minerals so that most pixels agree. Unnamed pixels are left out."""
    named = reference != ""
    minerals, rows = np.unique(reference[named], return_inverse=True)
    columns = np.unique(clusters[named], return_inverse=True)[1]
    counts = np.zeros((len(minerals), columns.max() + 1))
    np.add.at(counts, (rows, columns), 1)
    own, partner = linear_sum_assignment(counts, maximize=True)
    f1 = 2 * counts[own, partner] / (counts.sum(axis=1)[own] + counts.sum(axis=0)[partner])
    missed = np.delete(minerals, own[f1 > 0.5]).tolist()
    return Match(counts[own, partner].sum() / counts.sum(), len(minerals) - len(missed), missed)


def _samples() -> Iterator[tuple[str, dict[str, np.ndarray], np.ndarray]]:
    for seed, dwell in enumerate((4, 1, 0.25), 11):
        section = garnet_schist(seed=seed, dwell=dwell)
        name = f"Synthetic schist, {dwell} x counts"
        yield name, section.maps, np.array(section.names)[section.truth]
    if real_data.DATA.is_dir():
        for name in (*real_data.METAMORPHIC_SAMPLES, "PAL12a_1"):
            yield name, real_data.element_maps(name), real_data.authors_map(name)
        for name in real_data.METAMORPHIC_SAMPLES:
            maps, rng = real_data.element_maps(name), np.random.default_rng(0)
            thin = {e: rng.binomial(maps[e], 1 / 8).astype("u1") for e in real_data.NINE_ELEMENTS}
            yield f"{name}, 1/8 counts", thin, real_data.authors_map(name)


def main() -> None:
    start_qgis()
    headings = [method + ("" if given else ", number chosen") for method, given in _RUNS]
    print("| Sample | Minerals |", " | ".join(headings), "| Missed by the default |")
    print("|---" * (len(_RUNS) + 3) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, maps, reference in _samples():
            stack = write_stack(Path(folder) / "stack.tif", maps)
            count, matches = len(set(reference.ravel()) - {""}), []
            for method, given in _RUNS:
                made = run("clusterpixels", INPUT=stack, METHOD=method, CLUSTERS=count * given)
                matches.append(match(read_minerals(made["OUTPUT"]), reference))
            cells = " | ".join(f"{100 * m.agreement:.1f} ({m.found})" for m in matches)
            print(f"| {name} | {count} | {cells} | {', '.join(matches[0].missed)} |")


if __name__ == "__main__":
    main()
