"""Other people's samples in ../shared/data, for tests and benchmarks."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from PIL import Image

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

METAMORPHIC_SAMPLES = ("AS14_1", "CELL1b_1", "CELL1b_3")
NINE_ELEMENTS = ("Al", "Ca", "Fe", "K", "Mg", "Mn", "Na", "Si", "Ti")

_SAME_MINERAL = {
    **dict.fromkeys(["Kf", "Kfs-NO"], "Kfs"),
    **dict.fromkeys(["Wm^", "Wm^^"], "Wm"),
    **dict.fromkeys(["Hole", "Holes", "Unk", "ND", "_ND_", "Fract"], ""),
    "Pl-NO": "Pl",
    "Al^^Si": "AlSi",
    "FeOx^^": "FeOx",
}


def element_maps(sample: str) -> dict[str, np.ndarray]:
    """A sample's maps by name, as bytes, read without the plugin."""
    return {
        path.stem: np.loadtxt(path, np.uint8)
        if path.suffix == ".gz"
        else np.array(Image.open(path))
        for path in sorted((DATA / "maps" / sample / "maps").iterdir())
        if path.suffix == ".gz" or not path.with_suffix(".gz").exists()
    }


def authors_map(sample: str) -> np.ndarray:
    """The names in D'Agostino's mineral map, made uniform; "" where it names no mineral."""
    names = np.loadtxt(next((DATA / "maps" / sample).glob("*MLC*")), "U16")
    distinct, codes = np.unique(names, return_inverse=True)
    return np.array([_SAME_MINERAL.get(name, name) for name in distinct])[codes].reshape(
        names.shape
    )
