import numpy as np
import pytest

from lithoscope.core.rasters.grid import Grid
from lithoscope.core.rasters.tiles import Tile
from lithoscope.core.rasters.writers import confidence_writer
from lithoscope.tests.support import Log, read_minerals, run, write_minerals


def thresholded(tmp_path, names, confidences, threshold, log=None):
    grid = Grid(len(names), 1)
    with confidence_writer(tmp_path / "confidence.tif", grid) as write:
        write(Tile.whole(grid), np.array([confidences], np.float32))
    source = write_minerals(tmp_path / "map.tif", [names])
    given = {"INPUT": source, "CONFIDENCE": tmp_path / "confidence.tif", "THRESHOLD": threshold}
    return read_minerals(run("applythreshold", log, **given)["OUTPUT"])[0].tolist()


@pytest.mark.parametrize("steps", [0, 100, 350, 700, 951, 1000])
def test_a_pixel_at_the_threshold_stays(tmp_path, steps):
    result = thresholded(tmp_path, ["Qz"] * 1001, np.arange(1001) / 1000, steps / 1000)
    assert result == ["_ND_"] * steps + ["Qz"] * (1001 - steps)


def test_edited_and_unanalysed_pixels_stay_and_lost_classes_are_reported(tmp_path):
    names, log = ["Qz", "", "_ND_"], Log()
    assert thresholded(tmp_path, names, [np.nan, 0.1, 0.4], 0.3, log) == names
    assert "1 pixels reach this threshold" in log.warnings
