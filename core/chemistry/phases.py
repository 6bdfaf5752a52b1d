"""What the chemistry needs to know about a mineral map's classes and their edges."""

from __future__ import annotations

import re

import numpy as np

from ..minerals.library import Mineral, load_library
from ..rasters.legend import Legend


def minerals_named(name: str) -> tuple[Mineral, ...]:
    """The library's minerals for a class: `Grt`, `Mag/Hem`, or a zone such as `Grt 2`."""
    library = load_library()
    stem = re.sub(r"([\W_]+(core|mantle|rim|zone)\b.*|[\W\d_]+)$", "", name, flags=re.IGNORECASE)
    return library.members(name) or library.members(stem)


def density_of(name: str) -> float | None:
    """A class's density in g/cm³, if known. A joint name takes the mean of its minerals'."""
    known = [mineral.density for mineral in minerals_named(name) if mineral.density]
    return sum(known) / len(known) if known else None


def rock_ids(legend: Legend) -> list[int]:
    """The classes that are part of the rock: all but holes and resin."""
    return [
        number
        for number, name in legend.names.items()
        if not any(mineral.is_void for mineral in minerals_named(name))
    ]


def away_from_edges(ids: np.ndarray, width: int = 1) -> np.ndarray:
    """Where a pixel has only its own class within `width` pixels, diagonals included."""
    from scipy import ndimage

    size = 2 * width + 1
    return ndimage.minimum_filter(ids, size) == ndimage.maximum_filter(ids, size)
