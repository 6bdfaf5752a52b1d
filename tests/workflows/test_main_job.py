"""Real files through the main jobs, on the command line."""

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from lithoscope.core.rasters.stack import Stack
from lithoscope.tests.support import needs_data, qgis_process, read_minerals
from lithoscope.tools.few_areas import squares_in
from lithoscope.tools.real_data import DATA, authors_map

pytestmark = needs_data


@pytest.mark.parametrize("sample", ["AS14_1", "CELL1b_1"])
def test_a_folder_and_a_few_areas_give_the_authors_modes(tmp_path, sample):
    stack, areas, minerals = tmp_path / "stack.tif", tmp_path / "areas.shp", tmp_path / "map.tif"
    qgis_process("importmaps", FOLDER=DATA / "maps" / sample / "maps", PIXEL_SIZE=5, OUTPUT=stack)
    authors = authors_map(sample)
    names, top, left, size = map(
        np.array, zip(*squares_in(authors, np.random.default_rng(9)), strict=True)
    )
    boxes = shapely.box(*(0.005 * np.array([left, -top - size, left + size, -top])))
    geopandas.GeoDataFrame(
        {"Class": names}, geometry=boxes, crs=Stack.open(stack).grid.crs
    ).to_file(areas)

    qgis_process("classifyfromareas", INPUT=stack, AREAS=areas, OUTPUT=minerals)
    assert (read_minerals(minerals) == authors).mean() > 0.9

    qgis_process("modalabundance", INPUT=minerals, OUTPUT=tmp_path / "modes.csv")
    for mineral, percent in pd.read_csv(tmp_path / "modes.csv")[["mineral", "percent"]].to_numpy():
        # His map gives most boundary pixels to garnet, which is worth 3 to 4 points in AS14_1.
        assert percent == pytest.approx(100 * (authors == mineral).mean(), abs=5)


def test_a_shapefile_gives_a_stereoplot(tmp_path):
    table = pd.read_csv(DATA / "orientations" / "macduff.csv")
    places = shapely.points(table.index, 0)
    geopandas.GeoDataFrame(table, geometry=places, crs=27700).to_file(tmp_path / "macduff.shp")
    plot = tmp_path / "macduff.svg"
    qgis_process("stereoplot", INPUT=tmp_path / "macduff.shp", CONTOURS="Kamb", OUTPUT=plot)
    assert "East limb of Anticlines (n = 25)" in plot.read_text()
    assert "West limb of Anticlines (n = 15)" in plot.read_text()
