"""Writing stacks, mineral maps and confidence maps, a tile at a time.

Each writer is a context manager that yields `write(tile, array)`. The array may include the
tile's halo or not.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from numpy.typing import DTypeLike
from osgeo import gdal

from .grid import Grid
from .legend import UNCLASSIFIED, Legend
from .mineral_map import CLASSES_TAG
from .stack import DUMMY_TAG, Band
from .tiles import Tile

Write = Callable[[Tile, np.ndarray], None]

CONFIDENCE_STEPS = 1000


@contextmanager
def _geotiff(
    path: Path, grid: Grid, count: int, dtype: DTypeLike, nodata: float | None, **options: Any
) -> Iterator[tuple[Any, Write]]:
    layout = {"tiled": True, "interleave": "band", "photometric": "minisblack"}
    # Level 1 is several times faster than the default, and noisy counts shrink no further.
    packing = {"compress": "deflate", "zlevel": 1, "bigtiff": "if_safer"}
    with rasterio.open(
        path,
        "w",
        driver="GTiff",
        width=grid.width,
        height=grid.height,
        count=count,
        dtype=dtype,
        nodata=nodata,
        crs=grid.crs or None,
        transform=grid.transform,
        **(layout | packing | options),
    ) as dataset:

        def write(tile: Tile, array: np.ndarray) -> None:
            inner = tile.crop(array) if array.shape[-2:] == tile.shape else array
            inner = inner.astype(dtype, copy=False).reshape(count, *tile.inner.shape)
            dataset.write(inner, window=tile.inner.window)

        yield dataset, write


@contextmanager
def stack_writer(
    path: Path,
    grid: Grid,
    bands: Sequence[Band],
    dtype: DTypeLike = np.float32,
    nodata: float | None = None,
    tags: Mapping[str, str] | None = None,
    **options: Any,
) -> Iterator[Write]:
    """Write named bands. Floats take NaN as nodata. `options` are GDAL's creation options."""
    if nodata is None and np.dtype(dtype).kind == "f":
        nodata = np.nan
    with _geotiff(path, grid, len(bands), dtype, nodata, **options) as (dataset, write):
        dataset.descriptions = [band.name for band in bands]
        dataset.units = [band.unit for band in bands]
        dataset.update_tags(**(tags or {}))
        for index, band in enumerate(bands, 1):
            if band.dummy:
                dataset.update_tags(index, **{DUMMY_TAG: "yes"})
        yield write


@contextmanager
def mineral_map_writer(path: Path | None, grid: Grid, legend: Legend) -> Iterator[Write]:
    """Write class ids, with `legend.nodata` where not analysed. With no path, write nothing."""
    if path is None:
        yield lambda tile, ids: None
        return
    numbers = [UNCLASSIFIED, *legend.names]
    with _geotiff(path, grid, 1, legend.dtype, legend.nodata, photometric="palette") as opened:
        dataset, write = opened
        dataset.descriptions = ["Mineral"]
        dataset.update_tags(**{CLASSES_TAG: json.dumps(dict(legend.names))})
        dataset.write_colormap(1, {number: legend.rgb(number) for number in numbers})
        yield write
    _attach_attribute_table(path, legend, numbers)


def _attach_attribute_table(path: Path, legend: Legend, numbers: Sequence[int]) -> None:
    """With only a colour table, QGIS would list 256 unnamed classes."""
    table = gdal.RasterAttributeTable()
    table.CreateColumn("Value", gdal.GFT_Integer, gdal.GFU_MinMax)
    table.CreateColumn("Mineral", gdal.GFT_String, gdal.GFU_Name)
    for name, usage in [("Red", gdal.GFU_Red), ("Green", gdal.GFU_Green), ("Blue", gdal.GFU_Blue)]:
        table.CreateColumn(name, gdal.GFT_Integer, usage)
    for row, number in enumerate(numbers):
        table.SetValueAsInt(row, 0, int(number))
        table.SetValueAsString(row, 1, legend.name(number))
        for column, level in enumerate(legend.rgb(number), 2):
            table.SetValueAsInt(row, column, level)
    with gdal.ExceptionMgr():
        dataset = gdal.Open(str(path), gdal.GA_Update)
        dataset.GetRasterBand(1).SetDefaultRAT(table)
        del dataset  # closes the file


@contextmanager
def confidence_writer(path: Path | None, grid: Grid) -> Iterator[Write]:
    """Write confidences from 0 to 1, with NaN for none. With no path, nothing is written.

    Values are rounded down to thousandths, so that a threshold given to three decimals divides
    the stored map as it divided the computed one.
    """
    if path is None:
        yield lambda tile, confidence: None
        return
    nodata = np.iinfo(np.uint16).max
    with _geotiff(path, grid, 1, np.uint16, nodata) as (dataset, write):
        dataset.descriptions = ["Confidence"]
        dataset.scales = [1 / CONFIDENCE_STEPS]

        def write_steps(tile: Tile, confidence: np.ndarray) -> None:
            # The margin keeps 0.7, which float32 holds as 0.69999999, at 700.
            steps = np.clip(confidence, 0, 1) * CONFIDENCE_STEPS + 1e-3
            write(tile, np.where(np.isnan(steps), nodata, steps))

        yield write_steps
