"""Synthetic DEMs, 600 m square, with their south-west corner at 500,000 E, 4,000,000 N."""

import numpy as np
import rasterio
from affine import Affine


def sloping(direction, dip):
    """The heights of a plane, from metres east and north."""
    east, north = np.sin(np.radians(direction)), np.cos(np.radians(direction))
    return lambda x, y: 1000 - np.tan(np.radians(dip)) * (x * east + y * north)


def write_dem(path, surface, crs="EPSG:32633", transform=None):
    x, y = np.meshgrid(np.arange(2.5, 600, 5), np.arange(597.5, 0, -5))
    transform = transform or Affine(5, 0, 500_000, 0, -5, 4_000_600)
    with rasterio.open(path, "w", "GTiff", 120, 120, 1, crs, transform, "float64", -9999) as dem:
        dem.write(surface(x, y), 1)
    return path
