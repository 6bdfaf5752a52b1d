from collections import Counter

import numpy as np
import pytest
from scipy import ndimage

from lithoscope.tests.support import (
    ODD_NAMES,
    qgis_process,
    read_minerals,
    read_stack,
    refusal,
    run,
    write_minerals,
    write_stack,
)
from lithoscope.tests.textures import footprint, speckled


def by_definition(names, window, blank="_ND_", tolerance=50):
    distinct, codes = np.unique(names, return_inverse=True)

    def mode(values):
        around = distinct[values.astype(int)].tolist()
        own = around[len(around) // 2]
        votes = Counter(name for name in around if name)
        if own and 100 * votes[blank] > tolerance * votes.total():
            return distinct.tolist().index(blank)
        del votes[blank]
        winners = [name for name in votes if votes[name] == max(votes.values())]
        return distinct.tolist().index(own if own in ["", *winners] or not votes else min(winners))

    codes = codes.reshape(names.shape)
    return distinct[ndimage.generic_filter(codes, mode, footprint=window, mode="nearest")]


def filtered(tmp_path, names, **parameters):
    source = write_minerals(tmp_path / "in.tif", names)
    return read_minerals(run("modefilter", INPUT=source, **parameters)["OUTPUT"])


@pytest.mark.parametrize("shape", ["Square", "Circle", "Diamond"])
@pytest.mark.parametrize("size", [1, 3, 5, 13, 19])
def test_equals_the_definition_across_tile_seams(tmp_path, tile_size, shape, size):
    tile_size(16)
    names = speckled((23, 37), size)
    result = filtered(tmp_path, names, SIZE=size, SHAPE=shape)
    assert (result == by_definition(names, footprint(size, shape))).all()


@pytest.mark.parametrize(
    ("blank", "tolerance"), [("_ND_", 0), ("_ND_", 20), ("_ND_", 100), ("Qz", 40), ("", 0)]
)
def test_the_no_data_class_spreads_beyond_its_tolerance(tmp_path, blank, tolerance):
    names = speckled((30, 30), 1)
    result = filtered(tmp_path, names, SIZE=5, NODATA_CLASS=blank, NODATA_TOLERANCE=tolerance)
    assert (result == by_definition(names, footprint(5), blank, tolerance)).all()


def test_a_tie_keeps_the_pixels_own_class(tmp_path):
    names = np.array([list("AAB"), list("ABB"), list("CAB")])
    assert filtered(tmp_path, names)[1, 1] == "B"


def test_preserved_borders_are_as_wide_as_the_windows_reach(tmp_path, tile_size):
    tile_size(16)
    names = speckled((33, 34), 2)
    expected = names.copy()
    expected[3:-3, 3:-3] = by_definition(names, footprint(7))[3:-3, 3:-3]
    assert (filtered(tmp_path, names, SIZE=7, PRESERVE_BORDERS=True) == expected).all()


def test_hundreds_of_classes_and_odd_names(tmp_path):
    labels = np.array([*ODD_NAMES, *(f"Class {number}" for number in range(393))])
    names = np.random.default_rng(0).permutation(np.tile(labels, 2)).reshape(20, 40)
    assert (filtered(tmp_path, names) == by_definition(names, footprint(3))).all()


def test_a_changed_pixel_loses_its_confidence_on_the_command_line(tmp_path):
    names = speckled((20, 20), 3)
    results = qgis_process(
        "modefilter",
        INPUT=write_minerals(tmp_path / "in.tif", names),
        CONFIDENCE=write_stack(tmp_path / "c.tif", {"c": np.full(names.shape, 0.7, np.float32)}),
        OUTPUT=tmp_path / "out.tif",
        OUTPUT_CONFIDENCE=tmp_path / "new.tif",
    )
    changed = read_minerals(tmp_path / "out.tif") != names
    assert results["CHANGED"] == changed.sum() > 0
    confidence = read_stack(tmp_path / "new.tif")["Confidence"]
    np.testing.assert_allclose(confidence, np.where(changed, np.nan, 0.7))


def test_refusals_name_the_cause(tmp_path):
    source = write_minerals(tmp_path / "in.tif", speckled((8, 8), 0))
    counts = write_stack(tmp_path / "si.tif", {"Si": np.full((8, 8), 90, np.uint8)})
    new = tmp_path / "new.tif"
    assert "even" in refusal("modefilter", INPUT=source, SIZE=4)
    assert "no class named Hole" in refusal("modefilter", INPUT=source, NODATA_CLASS="Hole")
    assert "needs the confidence" in refusal("modefilter", INPUT=source, OUTPUT_CONFIDENCE=new)
    message = refusal("modefilter", INPUT=source, CONFIDENCE=counts, OUTPUT_CONFIDENCE=new)
    assert "not a confidence map" in message
    assert not new.exists()
