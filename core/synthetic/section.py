"""From a texture and its minerals' compositions to the counts that an instrument would record."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ..minerals.chemistry import atomic_number, weight_fractions

FINE = 3  # textures are drawn this many times finer than the maps, so that edge pixels are mixed


@dataclass(frozen=True)
class Phase:
    """A mineral by its formula. With a `rim` formula it is zoned from core to rim."""

    name: str
    core: str
    rim: str = ""


@dataclass(frozen=True)
class Texture:
    """On the fine grid: each cell's position in the list of phases, and 0 at cores to 1 at rims."""

    phases: np.ndarray
    zoning: np.ndarray


@dataclass(frozen=True)
class Section:
    """`truth` is the position in `names` of the phase that fills `purity` of each pixel."""

    maps: dict[str, np.ndarray]
    names: tuple[str, ...]
    truth: np.ndarray
    purity: np.ndarray


def fine_grid(shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Row and column coordinates of the fine cells, in map pixels."""
    rows, columns = (np.indices((shape[0] * FINE, shape[1] * FINE), np.float32) + 0.5) / FINE
    return rows, columns


def mosaic(
    rows: np.ndarray,
    columns: np.ndarray,
    shares: Sequence[float],
    grain: float,
    rng: np.random.Generator,
) -> Texture:
    """Polygonal grains about `grain` wide, dealt to the phases in proportion to `shares`.

    Stretch or bend the coordinates from `fine_grid` to give the grains a fabric.
    """
    cells = np.column_stack([rows.ravel(), columns.ravel()])
    low, high = cells.min(axis=0), cells.max(axis=0)
    count = max(int(np.prod(high - low) / grain**2), len(shares))
    distance, nearest = cKDTree(rng.uniform(low, high, (count, 2))).query(cells)
    dealt = np.searchsorted(np.cumsum(shares) / np.sum(shares), (np.arange(count) + 0.5) / count)
    phases = dealt.astype(np.uint8)[nearest].reshape(rows.shape)
    return Texture(phases, np.minimum(distance / (0.7 * grain), 1).reshape(rows.shape))


def measure(
    texture: Texture,
    phases: Sequence[Phase],
    gains: Mapping[str, float],
    backgrounds: Mapping[str, float],
    rng: np.random.Generator,
) -> Section:
    """Poisson counts of gain x weight percent + background for each element, and a BSE image."""

    def coarse(fine: np.ndarray) -> np.ndarray:
        steps = range(FINE)
        cells = (fine[i::FINE, j::FINE].astype(np.float32) for i in steps for j in steps)
        return np.asarray(sum(cells)) / FINE**2

    masks = [texture.phases == position for position in range(len(phases))]
    shares = np.stack([coarse(mask) for mask in masks])
    rims = np.stack([coarse(mask * texture.zoning) for mask in masks])
    amounts = np.concatenate([shares - rims, rims])
    formulas = [phase.core for phase in phases] + [phase.rim or phase.core for phase in phases]
    fractions = [weight_fractions(formula) for formula in formulas]

    maps = {}
    for element, gain in gains.items():
        percent = np.tensordot([100 * f.get(element, 0) for f in fractions], amounts, 1)
        maps[element] = rng.poisson(gain * percent + backgrounds[element]).astype(np.uint16)
    mean_z = [sum(share * atomic_number(e) for e, share in f.items()) for f in fractions]
    brightness = 130 * np.log(np.tensordot(mean_z, amounts, 1) / 5)
    maps["BSE"] = np.clip(rng.normal(brightness, 7), 0, 255).astype(np.uint16)
    names = tuple(phase.name for phase in phases)
    return Section(maps, names, shares.argmax(axis=0), shares.max(axis=0))
