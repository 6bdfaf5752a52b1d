"""How well Contextual and k-NN map a rock from five small squares in each mineral.

Run `python tools/dev.py run python -m lithoscope.tools.few_areas` for the figures in the manual.
"""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import shapely
from scipy import ndimage

from lithoscope.core.synthetic.schist import garnet_schist, training_squares
from lithoscope.tools.headless import start_qgis
from lithoscope.tools.real_data import (
    DATA,
    METAMORPHIC_SAMPLES,
    NINE_ELEMENTS,
    authors_map,
    element_maps,
)

Square = tuple[str, int, int, int]


def maps_from(bands: Mapping[str, np.ndarray], squares: Sequence[Square]) -> dict[str, np.ndarray]:
    """The names that each method gives, and Contextual's confidence."""
    from lithoscope.tests.support import layer, read_minerals, read_stack, run, write_stack

    boxes = [shapely.box(left, -top - size, left + size, -top) for _, top, left, size in squares]
    areas = layer({"Class": [square[0] for square in squares]}, boxes)
    with tempfile.TemporaryDirectory() as folder:
        given = {"INPUT": write_stack(Path(folder, "stack.tif"), bands), "AREAS": areas}
        contextual = run("classifyfromareas", **given, CONFIDENCE="TEMPORARY_OUTPUT")
        nearest = run("classifyfromareas", **given, METHOD="k-NN")["OUTPUT"]
    return {
        "Contextual": read_minerals(contextual["OUTPUT"]),
        "k-NN": read_minerals(nearest),
        "k-NN, mode filter": read_minerals(run("modefilter", INPUT=nearest, SIZE=3)["OUTPUT"]),
        "confidence": read_stack(contextual["CONFIDENCE"])["Confidence"],
    }


def _wrong(
    maps: Mapping[str, np.ndarray], truth: np.ndarray, where: np.ndarray
) -> dict[str, float]:
    return {k: 100 * (v != truth)[where].mean() for k, v in maps.items() if k != "confidence"}


def squares_in(authors: np.ndarray, rng: np.random.Generator) -> list[Square]:
    """Five squares in each class that keeps over 3 pixels after a 5 x 5 erosion."""
    squares = []
    for name in sorted(set(np.unique(authors)) - {""}):
        centres = np.argwhere(ndimage.binary_erosion(authors == name, np.ones((5, 5))))
        if len(centres) > 3:
            squares += [(str(name), r - 2, c - 2, 5) for r, c in rng.choice(centres, 5)]
    return squares


def differences(sample: str, share: float, seed: int) -> dict[str, float]:
    """Percent of pixels that differ from the author's map, with `share` of the counts."""
    rng, maps, authors = np.random.default_rng(seed), element_maps(sample), authors_map(sample)
    squares = squares_in(authors, rng)
    bands = {name: rng.binomial(maps[name], share).astype(np.uint8) for name in NINE_ELEMENTS}
    return _wrong(maps_from(bands, squares), authors, np.isin(authors, [s[0] for s in squares]))


def synthetic_errors(dwell: float, seed: int) -> dict[str, dict[str, float]]:
    """Percent of wrong pixels: overall, in features under 3 pixels wide, and in unmixed pixels."""
    section = garnet_schist(seed=seed, dwell=dwell)
    truth = np.array(section.names)[section.truth]
    maps = maps_from(section.maps, training_squares(section, np.random.default_rng(seed)))
    wide = [ndimage.binary_opening(truth == name, np.ones((3, 3))) for name in section.names]
    parts = {"all": truth != "", "thin": ~np.any(wide, axis=0), "unmixed": section.purity == 1}
    errors = {part: _wrong(maps, truth, where) for part, where in parts.items()}
    errors["all"]["expected from confidence"] = 100 * (1 - maps["confidence"].mean())
    return errors


def _print_mean(title: str, runs: Sequence[Mapping[str, float]]) -> None:
    print(f"{title}:", "; ".join(f"{k} {np.mean([r[k] for r in runs]):.2f}" for k in runs[0]))


if __name__ == "__main__":
    start_qgis()
    for share in (1, 1 / 8) if DATA.is_dir() else ():
        found = {s: [differences(s, share, seed) for seed in range(5)] for s in METAMORPHIC_SAMPLES}
        for sample, runs in found.items():
            _print_mean(f"{sample} at {share:g} of the counts", runs)
        _print_mean("Mean", [run for runs in found.values() for run in runs])
    for dwell in (0.25, 0.5, 1, 4):
        results = [synthetic_errors(dwell, seed) for seed in range(3)]
        for part in results[0]:
            _print_mean(f"Synthetic schist, dwell {dwell}, {part}", [r[part] for r in results])
