"""From a mineral map to a table of grains with their polygons."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import ndimage

from ..errors import InputError
from ..progress import Progress
from ..rasters.mineral_map import MineralMap
from ..rasters.stack import Stack
from ..rasters.tiles import Tile, map_tiles
from .outlines import Rings, trace
from .runs import Runs
from .shapes import Spans, ellipses, hull_pixels
from .splitting import split_at_necks

MAX_PIXELS = 100_000_000
MAX_PIXELS_TO_SPLIT = 25_000_000


@dataclass(frozen=True)
class Grains:
    """Grain n is row n - 1 of `table` and of `polygons`, and has the value n in `labels`."""

    table: pd.DataFrame
    polygons: np.ndarray
    labels: np.ndarray


def extract_grains(
    minerals: MineralMap,
    ids: Collection[int],
    progress: Progress,
    min_pixels: int = 1,
    reference: float = 0,
    neck: float | None = None,
) -> Grains:
    """The grains of some classes, in reading order. Pixels that share a side are one grain.

    Azimuths are clockwise from `reference`. With `neck`, touching grains are split.
    """
    grid, legend = minerals.grid, minerals.legend
    grid.require_at_most(MAX_PIXELS, "Extracting grains")
    if neck is not None:
        grid.require_at_most(MAX_PIXELS_TO_SPLIT, "Splitting touching grains")
    image = np.empty(grid.shape, legend.dtype)
    for tile, part in map_tiles(grid, minerals.read, progress.part(0, 0.1)):
        image[tile.window.toslices()] = part
    patches = Runs.of(image).patches()
    progress.step(0.2)
    if neck is not None:
        patches = split_at_necks(patches, neck, grid.pixel_size, progress.part(0.2, 0.4))

    sizes = patches.sizes()
    classes = np.empty(len(sizes), legend.dtype)
    classes[patches.values] = image.ravel()[patches.starts]
    wanted = np.isin(classes, list(ids))
    kept = wanted & (sizes >= min_pixels)
    if not wanted.any():
        raise InputError(f"{minerals.name} has no pixels of the minerals to extract.")
    if not kept.any():
        raise InputError(
            f"The largest grain in {minerals.name} has {sizes[wanted].max():,} pixels. "
            "Lower the minimum size."
        )
    if (small := wanted & ~kept).any():
        progress.info(
            f"Left out {small.sum():,} specks of fewer than {min_pixels} pixels, "
            f"{sizes[small].sum() / sizes[wanted].sum():.1%} of the minerals' area."
        )
    labelled = patches.with_values((np.cumsum(kept, dtype=np.int32) * kept)[patches.values])
    labels, pixels = labelled.image(), sizes[kept]

    spans = Spans.of(labelled)
    long_axis, short_axis, azimuth = ellipses(spans, grid.transform)
    progress.step(0.5)
    solidity = pixels / hull_pixels(spans)
    del spans, patches, labelled
    progress.step(0.6)
    edges = trace(labels)
    progress.step(0.7)
    rings = Rings.of(edges)
    progress.step(0.8)
    perimeter = rings.around_outside(edges.true_lengths(grid.pixel_size))
    area, enclosed = pixels * grid.pixel_area, rings.enclosed_pixels() * grid.pixel_area
    names = np.array([legend.name(number) for number in range(classes[kept].max() + 1)], object)
    table = pd.DataFrame(
        {
            "grain": np.arange(1, len(pixels) + 1),
            "mineral": names[classes[kept]],
            "pixels": pixels,
            "area": area,
            "diameter": 2 * np.sqrt(area / np.pi),
            "perimeter": perimeter,
            "long_axis": long_axis,
            "short_axis": short_axis,
            "aspect": long_axis / short_axis,
            "azimuth": np.round(azimuth - reference, 6) % 180,
            "roundness": np.minimum(4 * np.pi * enclosed / perimeter**2, 1),
            "solidity": solidity,
            "on_edge": _on_edge(labels, image == legend.nodata, len(pixels)),
            "unit": grid.unit,
        }
    )
    progress.step(0.9)
    return Grains(table, rings.polygons(grid.transform), labels)


def _on_edge(labels: np.ndarray, not_analysed: np.ndarray, count: int) -> np.ndarray:
    """Which grains reach the map's border or a part that was not analysed."""
    rim = ndimage.binary_dilation(not_analysed) if not_analysed.any() else not_analysed
    rim[[0, -1]] = rim[:, [0, -1]] = True
    return np.bincount(labels[rim], minlength=count + 1)[1:] > 0


def band_means(grains: Grains, stack: Stack, progress: Progress) -> pd.DataFrame:
    """The mean of each band in each grain, in columns such as `mean_Si`."""

    def add_up(tile: Tile) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        codes, present = pd.factorize(grains.labels[tile.window.toslices()].ravel())
        bands = stack.read(tile).reshape(len(stack.bands), -1)
        sums = [np.bincount(codes, np.nan_to_num(band)) for band in bands]
        return present, np.array(sums), np.array([np.bincount(codes, b == b) for b in bands])

    totals, counts = np.zeros((2, len(stack.bands), len(grains.table) + 1))
    for _, (present, sums, valid) in map_tiles(stack.grid, add_up, progress):
        totals[:, present] += sums
        counts[:, present] += valid
    means = totals / np.where(counts, counts, np.nan)
    return pd.DataFrame(means.T[1:], columns=[f"mean_{name}" for name in stack.names])
