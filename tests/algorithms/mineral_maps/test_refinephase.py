from collections import Counter

import numpy as np
import pytest
import shapely
from scipy import ndimage

from lithoscope.tests.support import layer, read_minerals, refusal, run, write_minerals
from lithoscope.tests.textures import footprint, speckled

LOCAL = ["Erosion", "Dilation", "Opening", "Closing"]
CONNECTED = ["Erosion + Reconstruction", "Fill holes", "Remove small grains"]


@pytest.fixture(autouse=True)
def small_tiles(tile_size):
    tile_size(16)


def with_scipy(operation, mask, window, analysed=True, corners=True):
    def erode(image):
        return (
            ndimage.binary_erosion(image | ~np.array(analysed), window, border_value=1) & analysed
        )

    def dilate(image):
        return ndimage.binary_dilation(image, window) & analysed

    grain = footprint(3, "Square" if corners else "Diamond")
    labels, _ = ndimage.label(mask, grain)
    return {
        "Erosion": erode(mask),
        "Dilation": dilate(mask),
        "Opening": dilate(erode(mask)),
        "Closing": erode(dilate(mask)),
        "Erosion + Reconstruction": ndimage.binary_propagation(erode(mask), grain, mask),
        "Fill holes": ndimage.binary_fill_holes(mask) & analysed,
        "Remove small grains": mask & (np.bincount(labels.ravel())[labels] >= 10),
    }[operation]


def refined(tmp_path, names, operation, **parameters):
    source = write_minerals(tmp_path / "in.tif", names)
    results = run("refinephase", INPUT=source, PHASE="Grt", OPERATION=operation, **parameters)
    return read_minerals(results["OUTPUT"])


def expected_map(names, now):
    return np.where(now, "Grt", np.where(names == "Grt", "_ND_", names))


@pytest.mark.parametrize("operation", LOCAL + CONNECTED)
@pytest.mark.parametrize(("size", "shape"), [(3, "Square"), (5, "Circle"), (7, "Diamond")])
@pytest.mark.parametrize("invert", [False, True])
def test_equals_scipy_across_tile_seams(tmp_path, operation, size, shape, invert):
    names = speckled((49, 66), size)
    analysed, corners = names != "", size != 5
    mask = ((names == "Grt") ^ invert) & analysed
    now = (
        with_scipy(operation, mask, footprint(size, shape), analysed, corners) ^ invert
    ) & analysed
    options = {"SIZE": size, "SHAPE": shape, "INVERT": invert, "CORNERS": corners}
    result = refined(tmp_path, names, operation, REMOVED_TO="_ND_", **options)
    assert (result != names).any()
    assert (result == expected_map(names, now)).all()


def test_closing_never_removes_and_the_edge_does_not_erode(tmp_path):
    names = speckled((40, 40), 0)
    assert (refined(tmp_path, names, "Closing", SIZE=9)[names == "Grt"] == "Grt").all()
    assert (refined(tmp_path, np.full((5, 40), "Grt"), "Erosion", SIZE=9) == "Grt").all()


def test_a_hole_many_tiles_wide_is_filled_unless_it_leaks(tmp_path):
    names = np.where(np.pad(np.pad(np.zeros((60, 60)), 1, constant_values=1), 2), "Grt", "Qz")
    assert (refined(tmp_path, names, "Fill holes")[2:-2, 2:-2] == "Grt").all()
    names[-3, 40] = "Qz"
    assert (refined(tmp_path, names, "Fill holes") == names).all()


@pytest.mark.parametrize("spread", [1, 12])
def test_removed_pixels_take_the_commonest_of_the_nearest_other_phases(tmp_path, spread):
    names = speckled((50, 50), 4)
    names[ndimage.binary_dilation(np.eye(50), iterations=spread)] = "Grt"
    result = refined(tmp_path, names, "Remove small grains", MIN_SIZE=10**6)
    others = np.isin(names, ["Bt", "Qz"])
    for pixel in np.argwhere(names == "Grt"):
        squared = ((np.argwhere(others) - pixel) ** 2).sum(axis=1)
        votes = Counter(sorted(names[others][squared == squared.min()]))
        assert result[tuple(pixel)] == votes.most_common(1)[0][0]
    assert (result == names)[names != "Grt"].all()


def test_a_distant_phase_is_found_and_with_none_pixels_are_unclassified(tmp_path):
    names = np.full((3, 100), "Grt")
    assert (refined(tmp_path, names, "Remove small grains", MIN_SIZE=999) == "_ND_").all()
    names[0, 0] = "Qz"
    assert (refined(tmp_path, names, "Remove small grains", MIN_SIZE=999) == "Qz").all()


@pytest.mark.parametrize("where", ["Inside", "Outside"])
@pytest.mark.parametrize("operation", ["Opening", "Fill holes"])
def test_polygons_limit_the_change(tmp_path, where, operation):
    names = speckled((49, 66), 3)
    inside = np.zeros(names.shape, bool)
    inside[5:30, 10:40] = True
    areas = layer({}, [shapely.box(10, -30, 40, -5)])
    result = refined(tmp_path, names, operation, AREAS=areas, WHERE=where)
    everywhere = refined(tmp_path, names, operation)
    assert (result == np.where(inside == (where == "Inside"), everywhere, names)).all()


def test_the_map_of_changes_and_the_counts(tmp_path):
    source = write_minerals(tmp_path / "in.tif", [["Qz", "Qz", "Grt", "Grt", ""]])
    changes = tmp_path / "changes.tif"
    results = run("refinephase", INPUT=source, PHASE="grt", OPERATION="Dilation", CHANGES=changes)
    assert (results["ADDED"], results["REMOVED"]) == (1, 0)
    assert read_minerals(changes).tolist() == [
        ["Other classes", "Added", "Unchanged", "Unchanged", ""]
    ]
    results = run("refinephase", INPUT=source, PHASE="Grt", OPERATION="Erosion", CHANGES=changes)
    assert (results["ADDED"], results["REMOVED"]) == (0, 1)
    assert read_minerals(changes)[0, 2] == "Removed"


def test_refusals_name_the_cause(tmp_path):
    source = write_minerals(tmp_path / "in.tif", speckled((8, 8), 0))
    far = layer({}, [shapely.box(100, 100, 110, 110)])
    assert "no class named Ol" in refusal("refinephase", INPUT=source, PHASE="Ol")
    assert "lies on the raster" in refusal("refinephase", INPUT=source, PHASE="Qz", AREAS=far)
