import numpy as np
import rasterio
from qgis.core import QgsRasterLayer

from lithoscope.tests.support import run, write_stack


def picture(tmp_path, bands, **parameters):
    stack = write_stack(tmp_path / "stack.tif", bands)
    with rasterio.open(run("composite", INPUT=stack, **parameters)["OUTPUT"]) as image:
        return image.read()


def test_four_bands_are_scaled_from_least_to_greatest(tmp_path, tile_size):
    tile_size(16)
    values = np.random.default_rng(0).normal(0, 30, (4, 20, 40))
    low, high = values.min((1, 2), keepdims=True), values.max((1, 2), keepdims=True)
    channels = {"RED": "d", "GREEN": "C", "BLUE": "B", "ALPHA": "A"}
    result = picture(tmp_path, dict(zip("ABCD", values, strict=True)), **channels)
    assert (result == np.rint(255 * (values - low) / (high - low))[::-1]).all()


def test_unused_colours_are_dark_and_missing_pixels_transparent(tmp_path):
    result = picture(tmp_path, {"Fe": np.array([[10, 30, np.nan]])}, GREEN="Fe")
    assert result[:, 0].T.tolist() == [[0, 0, 0, 255], [0, 255, 0, 255], [0, 0, 0, 0]]


def test_clipping_ignores_a_hot_pixel(tmp_path):
    values = np.append(np.arange(100.0), 1e6)[None]
    assert picture(tmp_path, {"Fe": values}, CLIP=1)[0, 0, [1, 50, 99]].tolist() == [0, 128, 255]


def test_qgis_opens_it_in_colour_and_the_figure_has_a_key(tmp_path):
    stack = write_stack(tmp_path / "stack.tif", dict.fromkeys(["Fe", "Al", "Ca", "K"], np.eye(3)))
    results = run("composite", INPUT=stack, FIGURE=tmp_path / "key.svg")
    layer = QgsRasterLayer(results["OUTPUT"])
    assert (layer.renderer().type(), layer.renderer().alphaBand()) == ("multibandcolor", 4)
    assert ">Ca<" in (tmp_path / "key.svg").read_text()
