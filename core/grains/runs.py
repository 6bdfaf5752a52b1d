"""An image as runs of equal pixels along its rows, and its connected patches."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


@dataclass(frozen=True)
class Runs:
    """Runs in reading order that cover an image. `starts` counts pixels from the top left."""

    shape: tuple[int, ...]
    starts: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, image: np.ndarray) -> Runs:
        begins = np.ones(image.shape, bool)
        np.not_equal(image[:, 1:], image[:, :-1], out=begins[:, 1:])
        starts = np.flatnonzero(begins).astype(np.int32)
        return cls(image.shape, starts, image.ravel()[starts])

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts, append=np.int32(self.shape[0] * self.shape[1]))

    def image(self) -> np.ndarray:
        return np.repeat(self.values, self.lengths).reshape(self.shape)

    def with_values(self, values: np.ndarray) -> Runs:
        return replace(self, values=values)

    def sizes(self) -> np.ndarray:
        """The number of pixels that hold each value from 0 up."""
        return np.bincount(self.values, self.lengths).astype(np.int64)

    def patches(self) -> Runs:
        """Number from 0, in reading order, the patches of one value that are joined by sides."""
        height, width = self.shape
        pairs = []
        # Where two runs overlap, one of them starts directly above or below the other.
        for step in (-width, width):
            first, stop = np.searchsorted(self.starts, [-step, height * width - step])
            beside = self.starts[first:stop] + np.int32(step)
            other = np.searchsorted(self.starts, beside, "right") - 1
            same = np.flatnonzero(self.values[first:stop] == self.values[other])
            pairs.append(np.array([same + first, other[same]], np.int32))
        return self.with_values(components(*np.hstack(pairs), size=len(self.starts)))


def components(first: np.ndarray, second: np.ndarray, *, size: int) -> np.ndarray:
    """The group of each of `size` items, given linked pairs. Groups count up from item 0's."""
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(size, size))
    return connected_components(links, directed=False)[1]
