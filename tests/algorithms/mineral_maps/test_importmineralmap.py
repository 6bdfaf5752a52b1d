import numpy as np
import pytest
from PIL import Image

from lithoscope.core.rasters.mineral_map import MineralMap
from lithoscope.tests.support import (
    ODD_NAMES,
    needs_data,
    read_layer,
    read_minerals,
    read_stack,
    refusal,
    run,
    write_minerals,
    write_stack,
)
from lithoscope.tools.real_data import DATA

NAMES = np.array([ODD_NAMES[:4], [*ODD_NAMES[4:], "_ND_"]])


def imported(path, **parameters):
    return read_minerals(run("importmineralmap", INPUT=path, **parameters)["OUTPUT"])


@pytest.mark.parametrize(
    ("separator", "encoding"), [(" ", "utf-8"), ("\t", "utf-16"), (";", "utf-8-sig")]
)
def test_a_matrix_of_names_with_its_confidences(tmp_path, separator, encoding):
    lines = "".join(separator.join(row) + "\r\n" for row in NAMES)
    (tmp_path / "map.txt").write_text(lines, encoding, newline="")
    (tmp_path / "map_probMap.txt").write_text("1.00 0.5 0.25 0.99\n0 0.1 0.2 0.3\n")
    assert (imported(tmp_path / "map.txt", CONFIDENCE=tmp_path / "c.tif") == NAMES).all()
    np.testing.assert_allclose(
        read_stack(tmp_path / "c.tif")["Confidence"][0], [1, 0.5, 0.25, 0.99]
    )


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a pickle was loaded",)


def test_x_min_learn_archives_are_read_without_their_pickles(tmp_path):
    pickled = np.array(Trap(), object)
    with (tmp_path / "a.mmp").open("wb") as file:
        np.savez(file, minmap=NAMES, probmap=np.ones(NAMES.shape), palette=pickled)
    assert (imported(tmp_path / "a.mmp") == NAMES).all()

    with (tmp_path / "a.rmp").open("wb") as file:
        np.savez(file, map_array=np.array([["Qz", "Qz", ""], ["", "", "Bt"]]), roilist=pickled)
    result = run("importmineralmap", INPUT=tmp_path / "a.rmp", AREAS="TEMPORARY_OUTPUT")
    areas = read_layer(result["AREAS"]).set_index("Class").geometry
    assert (areas["Qz"].bounds, areas["Bt"].bounds) == ((0, -1, 2, 0), (2, -2, 3, -1))

    (tmp_path / "a.mmp").write_bytes((tmp_path / "a.mmp").read_bytes()[:200])
    assert "damaged" in refusal("importmineralmap", INPUT=tmp_path / "a.mmp")


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_each_colour_of_an_image_is_a_class_in_that_colour(tmp_path, mode):
    pixels = np.array([[[255, 0, 0], [255, 0, 0], [0, 0, 255]]], np.uint8)
    Image.fromarray(pixels).convert(mode).save(tmp_path / "map.png")
    legend = MineralMap.open(run("importmineralmap", INPUT=tmp_path / "map.png")["OUTPUT"]).legend
    assert (legend.names, legend.colours) == (
        {1: "Class 1", 2: "Class 2"},
        {1: "#ff0000", 2: "#0000ff"},
    )
    (tmp_path / "key.csv").write_text("Colour,Class\n#ff0000,Grt\n#0000ff,Pl\n")
    assert imported(tmp_path / "map.png", NAMES=tmp_path / "key.csv").tolist() == [
        ["Grt", "Grt", "Pl"]
    ]


@pytest.mark.parametrize("shape", [(50, 50, 3), (50, 50)])
def test_a_photograph_is_refused(tmp_path, shape):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, shape, np.uint8)).save(
        tmp_path / "p.png"
    )
    assert "photograph" in refusal("importmineralmap", INPUT=tmp_path / "p.png")


@pytest.mark.parametrize(
    "table", ["Id,Class\n0,Qz\n7,NA\n", "Qz\t0\nNA\t7\n", "Mineral;Value\nQz;0\nNA;7\n"]
)
def test_numbers_are_named_from_a_table_which_may_name_zero(tmp_path, table):
    raster = write_stack(tmp_path / "ids.tif", {"": np.array([[0, 7, 300]], np.int16)})
    assert imported(raster).tolist() == [["_ND_", "7", "300"]]
    (tmp_path / "names.txt").write_text(table)
    assert imported(raster, NAMES=tmp_path / "names.txt").tolist() == [["Qz", "NA", "300"]]


def test_it_takes_the_place_of_a_stack_of_its_size(tmp_path):
    source = write_minerals(tmp_path / "map.tif", NAMES)
    stack = write_stack(tmp_path / "s.tif", {"Si": np.ones(NAMES.shape)}, pixel_size=4)
    placed = MineralMap.open(run("importmineralmap", INPUT=source, STACK=stack)["OUTPUT"])
    assert placed.grid.pixel_size == (0.004, 0.004)
    small = write_stack(tmp_path / "small.tif", {"Si": np.ones((2, 2))})
    assert "is 2 x 2" in refusal("importmineralmap", INPUT=source, STACK=small)


@needs_data
def test_a_real_map_comes_in_name_for_name_and_an_element_map_is_refused():
    path = DATA / "maps" / "CELL1b_1" / "CELL1b_1 MLC.txt"
    assert (imported(path) == np.loadtxt(path, "U16")).all()
    assert "element map" in refusal("importmineralmap", INPUT=path.parent / "maps" / "Si.gz")


def test_a_dim_grey_photograph_is_refused_but_a_speckled_map_of_as_many_classes_is_not(tmp_path):
    rng = np.random.default_rng(0)
    shading = np.linspace(100, 130, 60) + rng.normal(0, 1.5, (60, 60))
    Image.fromarray(shading.astype(np.uint8)).save(tmp_path / "photo.png")
    assert "photograph" in refusal("importmineralmap", INPUT=tmp_path / "photo.png")
    Image.fromarray(rng.integers(1, 41, (60, 60), np.uint8)).save(tmp_path / "ids.png")
    imported = run("importmineralmap", INPUT=tmp_path / "ids.png")["OUTPUT"]
    assert len(np.unique(read_minerals(imported))) == 40
