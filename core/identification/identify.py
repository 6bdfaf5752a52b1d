"""From a stack of unknown gains to named training pixels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ..classification.training import Training
from ..errors import InputError, listing
from ..minerals.library import Mineral
from ..progress import Progress
from ..rasters.sampling import Pixels
from ..rasters.stack import Stack
from .bands import find_signals
from .interiors import Interiors, find_interiors
from .naming import Naming, name_phases
from .patches import Patches, sample_patches
from .phases import Labels, find_phases, group_means

_TRAINING_PIXELS = 400  # of each phase


@dataclass(frozen=True)
class Identification:
    """`stack` holds the element bands, in the order of `elements` and of `training`'s values."""

    stack: Stack
    elements: Sequence[str]
    factors: NDArray[np.floating]  # oxide over element weight, for each band
    naming: Naming
    training: Training
    patches: Patches
    phase_map: Labels  # on the patches: the phase of each pixel that is inside a grain, or -1


def identify(
    stack: Stack, minerals: Sequence[Mineral], seed: int, progress: Progress
) -> Identification:
    """Find the phases of a stack and name them among `minerals`, from a bounded sample."""
    signals = find_signals(["" if band.dummy else band.name for band in stack.bands])
    count = len(signals.positions)
    if count < 2:
        raise InputError(
            f"Naming minerals needs at least two bands named for elements or oxides, such as Si or "
            f"Al2O3, but {stack.name} has {listing(stack.names)}. Name the bands with Import "
            "element maps, or use Cluster pixels."
        )
    backscatter = [] if signals.backscatter is None else [signals.backscatter]
    used = [*signals.positions, *backscatter]
    if unused := [name for position, name in enumerate(stack.names) if position not in used]:
        progress.info(f"Bands left out as dummies, repeats or not elements: {listing(unused)}.")
    patches = sample_patches(stack.take(used), progress.part(0, 0.4))
    valid = ~np.isnan(patches.values).any(axis=-1)
    values = np.where(valid[..., None], patches.values[..., :count], 0)
    values /= signals.factors.astype(np.float32)

    rng = np.random.default_rng(seed)
    with threadpool_limits(1, "blas"):  # the matrices are small, and sums keep their order
        interiors = find_interiors(values, valid, progress.part(0.4, 0.6))
        phases, labels = find_phases(interiors, rng, progress.part(0.6, 0.75))
        brightness = patches.values.reshape(-1, len(used))[interiors.places[labels >= 0], -1:]
        naming = name_phases(
            phases,
            signals.elements,
            minerals,
            group_means(brightness, labels[labels >= 0])[:, 0] if backscatter else None,
            rng,
            progress.part(0.75, 1),
        )
    phase_map = np.full(valid.shape, -1)
    phase_map.flat[interiors.places] = labels
    patches = replace(patches, values=patches.values[..., :count])
    return Identification(
        stack=stack.take(signals.positions),
        elements=signals.elements,
        factors=signals.factors,
        naming=naming,
        training=_training(patches, interiors, labels, naming, rng),
        patches=patches,
        phase_map=phase_map,
    )


def _training(
    patches: Patches, interiors: Interiors, labels: Labels, naming: Naming, rng: np.random.Generator
) -> Training:
    """The centres of some windows of each phase, or every pixel of them where they are few."""
    reach = np.arange(interiors.size) - interiors.size // 2
    window = np.add.outer(reach * patches.values.shape[2], reach).ravel()
    parts = []
    for position, named in enumerate(naming.classes):
        for phase in named.phases:
            places = interiors.places[labels == phase]
            if len(places) < 30:
                places = np.unique(places[:, None] + window)
            places = rng.permutation(places)[:_TRAINING_PIXELS]
            values = patches.values[np.unravel_index(places, patches.values.shape[:3])]
            rows, columns = patches.locate(places).T
            parts.append(Pixels(values, rows, columns, np.full(len(places), position)))
    return Training([named.name for named in naming.classes], Pixels.join(parts))
