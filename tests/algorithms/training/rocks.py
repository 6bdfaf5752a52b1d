"""Small synthetic rocks with Poisson counts, for the tests of datasets and models."""

import numpy as np
import pandas as pd

BANDS = ["Si", "Al", "Fe", "K", "Ca"]
COUNTS = {
    "Qz": [190, 5, 2, 3, 3],
    "Pl": [95, 85, 2, 5, 35],
    "Bt": [55, 45, 35, 42, 5],
    "Grt": [55, 48, 75, 4, 12],
    "Ap": [6, 4, 2, 3, 130],
}


def rock(minerals=tuple(COUNTS), size=96, grain=8, seed=0, gain=1.0, background=0.0):
    """Maps by band, and the true names: square grains, each of a random mineral."""
    random = np.random.default_rng(seed)
    grains = random.integers(len(minerals), size=(size // grain, size // grain))
    labels = np.kron(grains, np.ones((grain, grain), int))
    expected = np.array([COUNTS[name] for name in minerals])[labels] * gain + background
    maps = np.moveaxis(random.poisson(expected), 2, 0).astype(np.uint16)
    return dict(zip(BANDS, maps, strict=True)), np.array(minerals)[labels]


def table(sample="A", **settings):
    maps, names = rock(**settings)
    rows, columns = np.indices(names.shape)
    cells = {band: counts.astype(int) for band, counts in maps.items()}
    cells |= {"Class": names, "Sample": np.full(names.shape, sample)}
    cells |= {"Row": rows, "Column": columns}
    return pd.DataFrame({name: values.ravel() for name, values in cells.items()})


def save(frame, path):
    frame.to_csv(path, index=False)
    return path


def load(path):
    return pd.read_csv(path, keep_default_na=False, dtype={"Class": str, "Sample": str})
