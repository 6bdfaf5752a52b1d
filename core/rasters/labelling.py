"""Named classes on a grid, whether they come from a mineral map or from drawn areas."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .legend import UNCLASSIFIED
from .mineral_map import MineralMap
from .tiles import Tile


@dataclass(frozen=True)
class Labelling:
    """`read(tile)` gives each pixel's position in `names`, or a negative number for none."""

    title: str
    names: Sequence[str]
    read: Callable[[Tile], np.ndarray]

    @classmethod
    def of(cls, minerals: MineralMap) -> Labelling:
        """A map's classes, and then `_ND_`."""
        numbers = [*minerals.legend.names, UNCLASSIFIED]
        positions = np.full(minerals.legend.nodata + 1, -1, np.int32)
        positions[numbers] = range(len(numbers))
        names = [minerals.legend.name(number) for number in numbers]
        return cls(minerals.name, names, lambda tile: positions[minerals.read(tile)])
