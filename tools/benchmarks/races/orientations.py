"""Densities, contoured plots and sets of 100,000 synthetic planes, against mplstereonet's grid."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import geopandas
import mplstereonet
import numpy as np

from lithoscope.core.orientations.density import density_grid
from lithoscope.core.orientations.options import SET_METHODS
from lithoscope.core.orientations.vectors import Floats, pole_vectors, strike_dip
from lithoscope.tools.benchmarks.race import Race, run


def joints(count: int) -> tuple[Floats, Floats]:
    """The strikes and dips of three sets, with a tenth of the data scattered uniformly."""
    random = np.random.default_rng(0)
    poles = pole_vectors([20, 115, 250], [88, 70, 15])[random.choice(3, count, p=[0.5, 0.3, 0.2])]
    scatter = np.where(random.random((count, 1)) < 0.1, 100, 0.14)
    return strike_dip(poles + scatter * random.normal(size=(count, 3)))


def write_joints(path: Path, count: int) -> Path:
    strike, dip = joints(count)
    points = geopandas.points_from_xy(*np.random.default_rng(1).uniform(0, 1e4, (2, count)))
    geopandas.GeoDataFrame({"strike": strike, "dip": dip}, geometry=points, crs=32633).to_file(path)
    return path


def races(folder: Path) -> Iterator[Race]:
    strike, dip = joints(100_000)
    layer = write_joints(folder / "joints.gpkg", 100_000)

    def baseline() -> object:
        return mplstereonet.density_grid(strike.copy(), dip.copy())

    def grid() -> object:
        return density_grid(pole_vectors(strike, dip), size=100)

    peer = "mplstereonet.density_grid"
    plot = partial(
        run, "stereoplot", INPUT=layer, CONTOURS="Exponential Kamb", OUTPUT=folder / "net.png"
    )
    yield Race("Density grid, 100,000 planes", grid, peer, baseline, 50)
    yield Race("Contoured stereoplot, file to file", plot, peer, baseline, 5)
    for method in SET_METHODS:
        sets = partial(run, "findsets", INPUT=layer, METHOD=method, OUTPUT=folder / "sets.gpkg")
        yield Race(f"findsets {method}, file to file", sets, peer, baseline, 1)
