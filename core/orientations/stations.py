"""Where measurements are: their centroid, and the polygons that they fall in."""

from __future__ import annotations

import numpy as np
import shapely
from numpy.typing import NDArray

from .measurements import Indices, positions_by_label
from .vectors import Floats

Geometries = NDArray[np.object_]


def positions(geometries: Geometries) -> Floats:
    """The x and y of each geometry's centroid, and NaN where there is no geometry."""
    xy, owner = shapely.get_coordinates(shapely.centroid(geometries), return_index=True)
    found = np.full((len(geometries), 2), np.nan)
    found[owner] = xy
    return found


def centroid(xy: Floats, geographic: bool) -> tuple[float, float] | None:
    """The mean position, or None if there are none. Longitudes may straddle 180 degrees."""
    x, y = xy[np.isfinite(xy).all(axis=1)].T
    if not len(x):
        return None
    if geographic and np.ptp(x % 360) < np.ptp(x) - 1:
        return float((np.mean(x % 360) + 180) % 360 - 180), float(y.mean())
    return float(x.mean()), float(y.mean())


def rows_in_polygons(xy: Floats, polygons: Geometries, names: Geometries) -> dict[str, Indices]:
    """The positions inside, or on the edge of, the polygons of each name."""
    polygon, row = shapely.STRtree(shapely.points(xy)).query(polygons, "intersects")
    return {name: np.unique(row[at]) for name, at in positions_by_label(names[polygon]).items()}


def members(groups: dict[str, Indices], rows: Indices) -> dict[str, Indices]:
    """Groups of rows as groups of the measurements from them. `rows` is sorted; empty groups go."""
    found = {}
    for name, own in groups.items():
        start = np.searchsorted(rows, own)
        count = np.searchsorted(rows, own, "right") - start
        if count.any():
            found[name] = np.repeat(start + count - np.cumsum(count), count) + np.arange(count.sum())
    return found
