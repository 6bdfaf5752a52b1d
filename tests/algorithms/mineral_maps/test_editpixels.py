import numpy as np
import pytest
import shapely

from lithoscope.tests.support import (
    ODD_NAMES,
    Log,
    layer,
    needs_data,
    read_minerals,
    read_stack,
    refusal,
    run,
    write_minerals,
    write_stack,
)
from lithoscope.tests.textures import speckled
from lithoscope.tools.real_data import NINE_ELEMENTS, authors_map, element_maps


def square(row, column, side):
    return shapely.box(column, -row - side, column + side, -row)


def by_equations_38_and_39(names, values, drawn, tolerance, proximity):
    """`drawn` maps each new name, in the order of their ids, to the mask of its pixels."""
    result, least = names.astype(object), np.full(names.shape, np.inf)
    rows, columns = np.indices(names.shape)
    for name, mask in drawn.items():
        for row, column in np.argwhere(mask & (names != "")):
            p = proximity * tolerance / np.sqrt((rows - row) ** 2 + (columns - column) ** 2 + 1)
            v = np.abs(values - values[:, row, column, None, None])
            total = v.sum(axis=0) - len(v) * p
            better = (v - p <= tolerance).all(axis=0) & (total < least)
            result[better], least[better] = name, total[better]
    for name, mask in drawn.items():
        result[mask] = name
    return np.where(names == "", "", result)


@pytest.mark.parametrize("proximity", [False, True])
@pytest.mark.parametrize(("tolerance", "whole"), [(0, True), (3, True), (2.5, False), (9, True)])
def test_similar_pixels_follow_the_equations(tmp_path, tile_size, tolerance, whole, proximity):
    tile_size(16)
    names = speckled((30, 40), 0)
    values = np.random.default_rng(1).normal(20, 5, (3, *names.shape)).astype(np.float32)
    values = np.rint(values) if whole else values
    values[1, 3, 3] = values[0, 20, 20] = np.nan
    corners = {"Qz": (2, 2), "Ap": (12, 13), "Zrn": (24, 30)}
    drawn = {name: np.zeros(names.shape, bool) for name in corners}
    for name, (row, column) in corners.items():
        drawn[name][row : row + 5, column : column + 5] = True
    bands = dict(zip("ABC", values, strict=True)) | {"Unused": values[0, ::-1] * 9}
    results = run(
        "editpixels",
        INPUT=write_minerals(tmp_path / "map.tif", names),
        AREAS=layer({"Class": list(corners)}, [square(*at, 5) for at in corners.values()]),
        STACK=write_stack(tmp_path / "stack.tif", bands),
        BANDS="A,B,C",
        TOLERANCE=tolerance,
        PROXIMITY=proximity,
    )
    expected = by_equations_38_and_39(names, values.astype(float), drawn, tolerance, proximity)
    assert (read_minerals(results["OUTPUT"]) == expected).all()
    assert results["CHANGED"] == (expected != names).sum()


def test_polygons_relabel_and_only_changed_pixels_lose_confidence(tmp_path):
    names = np.array([["Qz", "Bt", "Grt", "", "Bt"]])
    log = Log()
    results = run(
        "editpixels",
        log,
        INPUT=write_minerals(tmp_path / "map.tif", names),
        AREAS=layer({}, [square(0, 0, 4), square(0, 4, 0.2)]),
        NEW_CLASS="qz",
        PHASES="Qz, Bt",
        CONFIDENCE=write_stack(tmp_path / "c.tif", {"c": np.full((1, 5), 0.9)}),
        OUTPUT_CONFIDENCE=tmp_path / "new.tif",
    )
    assert read_minerals(results["OUTPUT"]).tolist() == [["Qz", "Qz", "Grt", "", "Bt"]]
    assert "no pixel's centre: 1" in log.warnings
    confidence = read_stack(tmp_path / "new.tif")["Confidence"]
    np.testing.assert_allclose(confidence, [[0.9, np.nan, 0.9, 0.9, 0.9]])


def test_new_classes_widen_a_full_legend_and_keep_odd_names(tmp_path):
    names = np.array([[*(f"C{number}" for number in range(254)), ""]], object)
    new = [*ODD_NAMES, "_ND_"]
    points = [shapely.Point(column + 0.5, -0.5) for column in range(len(new))]
    source = write_minerals(tmp_path / "map.tif", names.astype(str))
    results = run("editpixels", INPUT=source, AREAS=layer({"n": new}, points), CLASS_FIELD="n")
    names[0, : len(new)] = new
    assert (read_minerals(results["OUTPUT"]) == names).all()


@needs_data
def test_one_patch_of_quartz_finds_the_rest_with_no_tolerance_given(tmp_path):
    maps, names = element_maps("AS14_1"), authors_map("AS14_1")
    results = run(
        "editpixels",
        INPUT=write_minerals(tmp_path / "map.tif", np.full(names.shape, "_ND_")),
        AREAS=layer({"Class": ["Qtz"]}, [square(200, 485, 20)]),
        STACK=write_stack(tmp_path / "stack.tif", {name: maps[name] for name in NINE_ELEMENTS}),
    )
    found = read_minerals(results["OUTPUT"]) == "Qtz"
    assert found[names == "Qtz"].mean() > 0.6
    assert (names[found] == "Qtz").mean() > 0.99


def test_refusals_name_the_cause(tmp_path):
    source = write_minerals(tmp_path / "map.tif", np.full((4, 4), "Qz"))
    stack = write_stack(tmp_path / "stack.tif", {"Si": np.ones((4, 4))})
    unnamed, blank = layer({}, [square(0, 0, 1)]), layer({"Class": [None]}, [square(0, 0, 1)])
    assert "Type the new class" in refusal("editpixels", INPUT=source, AREAS=unnamed)
    assert "has no class" in refusal("editpixels", INPUT=source, AREAS=blank)
    given = {"INPUT": source, "AREAS": unnamed, "NEW_CLASS": "Ap"}
    assert "choose the stack" in refusal("editpixels", **given, TOLERANCE=3)
    assert "Give a tolerance" in refusal("editpixels", **given, STACK=stack)
