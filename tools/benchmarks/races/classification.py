"""Classification from areas against X-Min Learn's k-NN recipe."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import geopandas
import numpy as np
import shapely
from sklearn.neighbors import KNeighborsClassifier

from lithoscope.core.rasters.grid import Grid
from lithoscope.core.rasters.stack import Band
from lithoscope.core.rasters.tiles import Tile
from lithoscope.core.rasters.writers import stack_writer
from lithoscope.core.synthetic.schist import garnet_schist

from ..race import Race, run

BASELINE = "X-Min Learn's k-NN recipe, in memory"
SHARE = 0.1


@cache
def megapixel(folder: Path) -> tuple[Path, Path, Callable[[], object]]:
    """A synthetic stack of 10 bands, 5,000 training points on it, and the recipe on a `SHARE`."""
    section, rng = garnet_schist((1000, 1000), seed=11, dwell=2), np.random.default_rng(0)
    maps = {name: values for name, values in section.maps.items() if name != "P"}
    values, grid = np.stack(list(maps.values())), Grid.thin_section(1000, 1000, 10, 10)
    stack, areas = folder / "megapixel.tif", folder / "points.gpkg"
    with stack_writer(stack, grid, [Band(name) for name in maps], np.uint16) as write:
        write(Tile.whole(grid), values)
    pure = [np.flatnonzero((section.truth == n) & (section.purity == 1)) for n in range(10)]
    taught = np.concatenate([rng.permutation(own)[:500] for own in pure])
    labels = np.array(section.names)[section.truth.ravel()[taught]]
    points = shapely.points(*grid.transform * (taught % 1000 + 0.5, taught // 1000 + 0.5))
    geopandas.GeoDataFrame({"Class": labels}, geometry=points, crs=grid.crs).to_file(areas)
    pixels = values.reshape(10, -1).T.astype(np.float64)
    pixels = (pixels - pixels.mean(axis=0)) / pixels.std(axis=0)

    def recipe() -> object:
        machine = KNeighborsClassifier(5, n_jobs=2).fit(pixels[taught], labels)
        some = pixels[:: round(1 / SHARE)]
        return machine.predict(some), machine.predict_proba(some)

    return stack, areas, recipe


def races(folder: Path) -> Iterator[Race]:
    stack, areas, recipe = megapixel(folder)
    outputs = {"OUTPUT": folder / "classes.tif", "CONFIDENCE": folder / "confidence.tif"}
    for method, target in (("k-NN", 5), ("Contextual", 30)):
        ours = partial(run, "classifyfromareas", INPUT=stack, AREAS=areas, METHOD=method, **outputs)
        job = f"classifyfromareas, {method}, 1 megapixel x 10 bands, file to file"
        yield Race(job, ours, BASELINE, recipe, target, SHARE)
