"""k nearest neighbours, exactly as a plain search finds them, with a short cut for sure pixels."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.spatial import cKDTree

from ..errors import InputError
from ..progress import Progress
from .classifier import Classifier, Prediction, per_pixel
from .scaling import Scaling
from .training import Training

_SHORT_CUT_LIMIT = 30_000  # training pixels; with more, the tree alone is quicker
_BATCH = 192


def fit_neighbours(
    training: Training, scaling: Scaling, k: int, by_distance: bool, progress: Progress
) -> Classifier:
    """The confidence is the winner's share of the votes. A tie goes to the first class by name."""
    points, groups = scaling.features(training.pixels), training.pixels.groups
    if k > len(points):
        raise InputError(
            f"There are {len(points)} training pixels, fewer than the {k} neighbours asked for. "
            "Draw more, or lower the number of neighbours."
        )
    # Along the principal axes, the tree's boxes fit the data and it prunes more.
    axes = np.linalg.eigh(np.atleast_2d(np.cov(points.T)))[1]
    points = points @ axes
    tree = cKDTree(points, leafsize=32, balanced_tree=False)
    unanimous = _unanimous_vote(points, groups, k)

    def predict(values: np.ndarray) -> Prediction:
        pixels = scaling(values.T) @ axes
        classes, confidence = unanimous(pixels), np.ones(len(pixels))
        unsure = np.flatnonzero(classes < 0)
        distance, nearest = tree.query(pixels[unsure], range(1, k + 1))
        weight = 1 / np.maximum(distance, 1e-12) if by_distance else np.ones_like(distance)
        votes = np.zeros((len(unsure), len(training.names)))
        for voter, say in zip(groups[nearest].T, weight.T, strict=True):
            votes[np.arange(len(unsure)), voter] += say
        classes[unsure] = votes.argmax(axis=1)
        confidence[unsure] = votes.max(axis=1) / votes.sum(axis=1)
        return classes, confidence

    return per_pixel(training.names, predict, progress, scaling.coordinates)


def _unanimous_vote(
    points: np.ndarray, groups: np.ndarray, k: int
) -> Callable[[np.ndarray], np.ndarray]:
    """A function that gives the class of pixels whose k nearest all have it, and else -1.

    Distances to every point are one matrix product; it is sorting them that is slow. A vote is
    unanimous if k points of the nearest class are nearer than the nearest point of any other.
    """
    if len(points) > _SHORT_CUT_LIMIT:
        return lambda pixels: np.full(len(pixels), -1)
    # |x - p|² is |x|² - 2 x.p + |p|², whose first term is the same for every point.
    terms = np.column_stack([-2 * points, (points**2).sum(axis=1)]).astype(np.float32)
    by_class = [terms[groups == group] for group in range(groups.max() + 1)]
    rounding = 1e-5 * np.abs(terms).max(axis=0)

    def vote(pixels: np.ndarray) -> np.ndarray:
        extended = np.vstack([pixels.T, np.ones(len(pixels))]).astype(np.float32)
        nearest = np.empty((len(by_class), len(pixels)), np.float32)
        for start in range(0, len(pixels), _BATCH):
            some = slice(start, start + _BATCH)
            batch = np.ascontiguousarray(extended[:, some])
            for own, members in zip(nearest, by_class, strict=True):
                np.minimum.reduce(members @ batch, axis=0, out=own[some])
        classes = nearest.argmin(axis=0)
        rival = np.partition(nearest, 1, axis=0)[1] - (rounding @ np.abs(extended))
        for group, members in enumerate(by_class):
            own = np.flatnonzero(classes == group)
            for start in range(0, len(own), _BATCH):
                batch = own[start : start + _BATCH]
                nearer = (members @ extended[:, batch] < rival[batch]).sum(axis=0, dtype=np.uint16)
                classes[batch[nearer < k]] = -1
        return classes

    return vote
