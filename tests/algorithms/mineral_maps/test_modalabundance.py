import pandas as pd
import pytest
import shapely

from lithoscope.tests.support import ODD_NAMES, Log, layer, read_layer, refusal, run, write_minerals

NAMES = [["Qz", "Qz", "Qz", "Grt"], ["Qz", "Hole", "_ND_", "Grt"], ["", "", "", ""]]


def modes(path, **parameters):
    return read_layer(run("modalabundance", INPUT=path, **parameters)["OUTPUT"])


def test_pixels_areas_and_percentages_leave_out_what_was_not_analysed(tmp_path):
    table = modes(write_minerals(tmp_path / "m.tif", NAMES, pixel_size=(100, 200)))
    assert table["mineral"].tolist() == ["Qz", "Grt", "Hole", "_ND_"]
    assert table["percent"].tolist() == [50, 25, 12.5, 12.5]
    assert table["area"].tolist() == pytest.approx([0.08, 0.04, 0.02, 0.02])
    assert set(table["area_unit"]) == {"mm²"}


def test_classes_left_out_are_not_part_of_the_total(tmp_path):
    table = modes(write_minerals(tmp_path / "m.tif", NAMES), EXCLUDE="hole, _ND_")
    assert table["percent"].tolist() == pytest.approx([200 / 3, 100 / 3])


def test_weight_is_area_times_density(tmp_path):
    table = modes(
        write_minerals(tmp_path / "m.tif", NAMES), BY_WEIGHT=True, DENSITIES=["Grt", "4,2"]
    )
    assert table["wt_percent"][:2].tolist() == pytest.approx([100 * 10.6 / 19, 100 * 8.4 / 19])
    assert table["wt_percent"][2:].isna().all()
    unknown = write_minerals(tmp_path / "u.tif", [["Qz", "Blob"]])
    assert "No density is known for Blob" in refusal(
        "modalabundance", INPUT=unknown, BY_WEIGHT=True
    )


def test_each_polygon_has_its_own_modes_across_tiles(tmp_path, tile_size):
    tile_size(2)
    boxes = [shapely.box(0, -3, 3, 0), shapely.box(2, -1, 4, 0), shapely.box(9, 9, 10, 10)]
    polygons, log = layer({"zone": ["left", "top", "away"]}, boxes), Log()
    path = write_minerals(tmp_path / "m.tif", NAMES)
    table = modes(path, POLYGONS=polygons, LABEL_FIELD="zone", log=log, CHART=tmp_path / "c.png")
    assert table[["polygon", "mineral", "pixels"]].to_numpy().tolist() == [
        ["left", "Qz", 4],
        ["left", "Hole", 1],
        ["left", "_ND_", 1],
        ["top", "Grt", 1],
        ["top", "Qz", 1],
    ]
    assert "covering no analysed pixel: 1" in log.warnings


def test_odd_names_stay_text_in_the_chart_and_in_a_spreadsheet(tmp_path):
    path = write_minerals(tmp_path / "m.tif", [ODD_NAMES])
    run("modalabundance", INPUT=path, CHART=tmp_path / "c.svg", OUTPUT=tmp_path / "t.csv")
    svg = (tmp_path / "c.svg").read_text()
    assert all(text in svg for text in ("&lt;b&gt;x&lt;/b&gt;", ">$a_b$<", ">Гранат<"))
    cells = pd.read_csv(tmp_path / "t.csv", dtype=str, keep_default_na=False)["mineral"]
    assert set(cells) == set(ODD_NAMES) - {"=1+1"} | {"'=1+1"}
