"""A model as a classifier of one stack: bands matched, gain allowed for, strangers noticed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ..classification.classifier import Classifier, Prediction, per_pixel
from ..classification.context import PASSES, in_context, softmax
from ..datasets.dataset import dummy_notice
from ..errors import InputError, listing
from ..progress import Progress
from ..rasters.sampling import random_pixels
from ..rasters.stack import Stack, name_key
from ..rasters.tiles import Tile
from .drift import Drift, fit_drift
from .model import Model
from .strangers import Strangers, find_strangers
from .terms import Scaling

SAMPLE_PIXELS = 10_000


def bands_for(model: Model, stack: Stack, mapping: Sequence[Sequence[str]] = ()) -> Stack:
    """The stack's bands in the model's order. `mapping` pairs a model's name with the stack's."""
    sources = {name_key(band): band for band in model.bands}
    for ours, theirs in mapping:
        if name_key(ours) not in sources or not theirs:
            raise InputError(
                f"The band mapping pairs '{ours}' with '{theirs}'. Put first one of the model's "
                f"bands ({listing(model.bands, 40)}), and then the stack's name for it."
            )
        sources[name_key(ours)] = theirs
    if missing := [band for band in sources.values() if not stack.has(band)]:
        raise InputError(
            f"The model needs {listing(missing, 40)}, which {stack.name} lacks. Its bands are "
            f"{listing(stack.names, 40)}. If one is there under another name, pair the names in "
            "the band mapping. A minor element that was not measured can be a Dummy map."
        )
    return stack.select(sources.values())


@dataclass(frozen=True)
class _Fit:
    """What was learned about one sample, on its `real` bands, in the space of `scaling`."""

    real: NDArray
    scaling: Scaling
    drift: Drift | None
    strangers: Strangers | None

    def prepare(self, values: NDArray) -> tuple[NDArray, NDArray]:
        """Pixels (bands, pixels) at the model's gain, and which of them are of no known class."""
        points = self.scaling.apply(values[self.real])
        if self.drift:
            points, values = self.drift.undo(points), values.copy()
            values[self.real] = self.scaling.undo(points)
        unknown = self.strangers.find(points) if self.strangers else np.zeros(len(points[0]), bool)
        return values, unknown


def _fit_sample(
    model: Model, stack: Stack, adjust: bool, reject: bool, seed: int, progress: Progress
) -> _Fit | None:
    bands = zip(model.bands, stack.bands, strict=True)
    real = np.flatnonzero([not (own.dummy or name in model.dummy_bands) for name, own in bands])
    if model.clouds is None or not len(real) or not (adjust or reject):
        return None
    clouds = model.clouds.on_bands(real)
    points = clouds.scaling.apply(
        random_pixels(stack, SAMPLE_PIXELS, seed, progress).values.T[real]
    )
    with threadpool_limits(1, "blas"):
        drift = fit_drift(clouds, points) if adjust else None
        if drift:
            gains = (f"{model.bands[n]} {g:.2f}" for n, g in zip(real, drift.slope**2, strict=True))
            progress.info(f"Adjusted for this sample's background and gain: {', '.join(gains)}.")
            points = drift.undo(points)
        extra_noise = drift.extra_noise if drift else np.zeros(len(real))
        strangers = find_strangers(clouds, points, extra_noise) if reject else None
        share = strangers.find(points).mean() if strangers else 0
    if share > 0.05:
        progress.warn(
            f"About {share:.0%} of the pixels are unlike any class of the model, and are left "
            "unclassified. They may be a mineral that it was never taught, holes, or maps "
            "recorded under very different conditions."
        )
    return _Fit(real, clouds.scaling, drift, strangers)


def model_classifier(
    model: Model,
    stack: Stack,
    progress: Progress,
    context: bool = True,
    adjust: bool = True,
    reject: bool = True,
    seed: int = 0,
) -> Classifier:
    """A classifier for a stack from `bands_for`. A stranger has no class, and no confidence.

    `adjust` fits the sample's gain and background, and `reject` looks for unknown minerals.
    Both need a model trained here.
    """
    if model.dummy_bands:
        progress.warn(f"The model's training data: {dummy_notice(model.dummy_bands)}")
    if dummies := [band.name for band in stack.bands if band.dummy]:
        progress.warn(f"{stack.name}: {dummy_notice(dummies)}")
    fit = _fit_sample(model, stack, adjust, reject, seed, progress)

    def evidence(values: NDArray) -> tuple[NDArray, NDArray]:
        values, unknown = fit.prepare(values) if fit else (values, np.zeros(len(values[0]), bool))
        return model.logits(values), unknown

    def alone(values: NDArray) -> Prediction:
        logits, unknown = evidence(values)
        return np.where(unknown, -1, logits.argmax(axis=0)), softmax(logits).max(axis=0) * ~unknown

    def among_neighbours(values: NDArray, valid: NDArray, tile: Tile) -> Prediction:
        logits, unknown = evidence(values.reshape(len(values), -1))
        progress.check()
        unknown = unknown.reshape(tile.shape)
        classes, confidence = in_context(logits.reshape(-1, *tile.shape), valid & ~unknown)
        return np.where(unknown, -1, classes), confidence * ~unknown

    if context:
        return Classifier(model.classes, among_neighbours, PASSES)
    return per_pixel(model.classes, alone, progress)
