"""Pixels like those that were edited, by equations 38 and 39 of D'Agostino (2023).

A pixel m matches an edited pixel e if |m - e| - P <= t in every band, where t is the tolerance and
P = t / sqrt(distance in pixels ** 2 + 1), or 0 without proximity. It takes the class of the match
with the least sum of |m - e| - P over the bands; in a tie, the lowest id.

Comparing every pair is slow, so search trees bound the answer, and only the pixels that the bounds
leave open are compared with every edited pixel.
"""

from __future__ import annotations

import math

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ..errors import InputError
from ..progress import Progress
from ..rasters.sampling import Pixels

NO_MATCH = -1
_PIXELS_AT_ONCE = 8192
_PAIRS_AT_ONCE = 2**19


def _places(pixels: Pixels) -> np.ndarray:
    return np.column_stack([pixels.rows, pixels.columns]).astype(float)


class _Examples:
    """The edited pixels of one class."""

    def __init__(self, pixels: Pixels, tolerance: float, proximity: bool) -> None:
        self.tolerance, self.proximity = tolerance, proximity
        self.by_value = KDTree(pixels.values, leafsize=32)
        self.by_place = KDTree(_places(pixels))

    def bonus(self, distance: np.ndarray) -> np.ndarray:
        """P of equation 39."""
        return self.proximity * self.tolerance / np.sqrt(distance**2 + 1)

    def largest_bonus(self, places: np.ndarray) -> np.ndarray:
        if not self.proximity:
            return np.zeros(len(places))
        return self.bonus(self.by_place.query(places)[0])

    def matches(self, values: np.ndarray, places: np.ndarray, progress: Progress) -> np.ndarray:
        """Which pixels match any of these."""
        t, tree = self.tolerance, self.by_value
        found = np.zeros(len(values), bool)
        outside = np.maximum(tree.mins - values, values - tree.maxes).max(axis=1)
        near = np.flatnonzero(outside <= t * (1 + self.proximity))
        # An approximate search gives up early, and still finds a match for most that have one.
        for slack in (3, 0):
            reach = t + (0 if slack else self.largest_bonus(places[near]))
            bound = np.max(reach, initial=t) * (1 + 1e-9) + 1e-30
            gap, _ = tree.query(values[near], eps=slack, p=np.inf, distance_upper_bound=bound)
            found[near[gap <= t]] = True
            near = near[(gap > t) & (bool(slack) | (gap <= reach))]
        found[near] = np.isfinite(self.least_sum(values[near], places[near], progress))
        return found

    def bounds(self, values: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Numbers that `least_sum` cannot be below, and cannot be above."""
        total, closest = self.by_value.query(values, p=1)
        is_match = np.abs(values - self.by_value.data[closest]).max(axis=1) <= self.tolerance
        low = total - values.shape[1] * self.largest_bonus(places)
        return low, np.where(is_match, total, np.inf)

    def least_sum(self, values: np.ndarray, places: np.ndarray, progress: Progress) -> np.ndarray:
        """The best match's sum of differences, by the definition; infinite if there is none."""
        least = np.empty(len(values))
        step = max(_PAIRS_AT_ONCE // self.by_value.n, 1)
        for start in range(0, len(values), step):
            progress.check()
            part = slice(start, start + step)
            bonus = self.bonus(cdist(places[part], self.by_place.data)) if self.proximity else 0
            sums = cdist(values[part], self.by_value.data, "cityblock") - values.shape[1] * bonus
            is_match = (
                cdist(values[part], self.by_value.data, "chebyshev") - bonus <= self.tolerance
            )
            least[part] = sums.min(axis=1, where=is_match, initial=np.inf)
        return least


class Similarity:
    """Edited pixels, whose groups are their new ids, ready to be compared with others."""

    def __init__(self, edited: Pixels, tolerance: float, proximity: bool) -> None:
        self._ids = np.unique(edited.groups)
        self._classes = [
            _Examples(edited.take(edited.groups == number), tolerance, proximity)
            for number in self._ids
        ]

    def classes_of(self, pixels: Pixels, progress: Progress) -> np.ndarray:
        """The new id of each pixel, or NO_MATCH."""
        values, places = pixels.values.astype(float), _places(pixels)
        ids = np.empty(len(pixels), int)
        for start in range(0, len(pixels), _PIXELS_AT_ONCE):
            progress.check()
            part = slice(start, start + _PIXELS_AT_ONCE)
            ids[part] = self._best(values[part], places[part], progress)
        return ids

    def _best(self, values: np.ndarray, places: np.ndarray, progress: Progress) -> np.ndarray:
        running = np.array([own.matches(values, places, progress) for own in self._classes])
        low, high = np.full((2, *running.shape), np.inf)
        for k, among in enumerate(running & (running.sum(axis=0) > 1)):
            low[k, among], high[k, among] = self._classes[k].bounds(values[among], places[among])
        running &= low <= high.min(axis=0) * (1 + 1e-9)
        sums = np.where(running, 0, np.inf)
        for k, among in enumerate(running & (running.sum(axis=0) > 1)):
            sums[k, among] = self._classes[k].least_sum(values[among], places[among], progress)
        return np.where(running.any(axis=0), self._ids[sums.argmin(axis=0)], NO_MATCH)


def natural_tolerance(edited: Pixels) -> float:
    """The tolerance at which nine in ten edited pixels would match another of their class.

    It follows the noise of the maps, whatever their unit.
    """
    gaps = []
    for number in np.unique(edited.groups):
        values = edited.values[edited.groups == number]
        if len(values) > 1:
            some = values[:: math.ceil(len(values) / 2000)]
            gaps.append(KDTree(values).query(some, k=[2], p=np.inf)[0].ravel())
    if not gaps:
        raise InputError(
            "One pixel of a class is too few to choose a tolerance from. Give a tolerance, "
            "or draw larger areas."
        )
    return float(np.quantile(np.concatenate(gaps), 0.9, method="higher"))
