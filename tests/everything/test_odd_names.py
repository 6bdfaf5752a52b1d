"""Names that look like markup, formulas, paths, numbers or nothing stay that text at every step."""

import html
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import shapely

from lithoscope.tests.support import (
    ODD_NAMES,
    layer,
    read_layer,
    read_minerals,
    run,
    write_stack,
)

NAMES = set(ODD_NAMES)
STRIPE = 16  # pixels across each class


def names_in(table):
    """The odd names that are whole cells of a table."""
    return NAMES & set(read_layer(table).to_numpy().ravel())


def assert_drawn(svg):
    text = "\n".join(ElementTree.parse(svg).getroot().itertext())
    assert [name for name in ODD_NAMES if name not in text] == []


def assert_reported(report):
    text = report.read_text("utf-8")
    assert "<b>x</b>" not in text
    assert [name for name in ODD_NAMES if html.escape(name) not in text] == []


@pytest.fixture
def out(tmp_path):
    """The folder for outputs. `../x` must lead nothing out of it."""
    (tmp_path / "out").mkdir()
    yield tmp_path / "out"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_as_classes(out):
    stripes = np.repeat(np.arange(len(ODD_NAMES)), STRIPE) * np.ones((64, 1), int)
    random = np.random.default_rng(0)
    bands = {
        element: random.poisson(20 + 200 * (stripes == number)).astype(np.uint16)
        for number, element in enumerate(["Si", "Al", "Fe", "Mg", "Ca", "Na", "K"])
    }
    stack = write_stack(out / "stack.tif", bands)
    boxes = [shapely.box(STRIPE * n + 3, -60, STRIPE * n + 13, -4) for n in range(len(ODD_NAMES))]
    areas = layer({"Class": ODD_NAMES}, boxes)
    truth = np.array(ODD_NAMES)[stripes]

    def step(key, **parameters):
        path = run(key, **parameters, OUTPUT=out / f"{key}.tif")["OUTPUT"]
        assert (read_minerals(path) == truth).mean() > 0.95, key
        return path

    minerals = step("classifyfromareas", INPUT=stack, AREAS=areas, CONFIDENCE=out / "sure.tif")
    minerals = step("applythreshold", INPUT=minerals, CONFIDENCE=out / "sure.tif", THRESHOLD=0.1)
    minerals = step("modefilter", INPUT=minerals)
    minerals = step("editpixels", INPUT=minerals, AREAS=areas)
    minerals = step("refinephase", INPUT=minerals, PHASE="007")
    swap = ["NA", "NA", "#102030", "007", "007", "#405060"]
    minerals = step("editclasses", INPUT=minerals, CHANGES=swap, OUTPUT_PALETTE=out / "colours.csv")
    minerals = step(
        "editclasses",
        INPUT=run("modefilter", INPUT=minerals)["OUTPUT"],
        PALETTE=out / "colours.csv",
    )
    texts = {"OUTPUT": out / "names.txt", "IDS": out / "ids.txt", "FIGURE": out / "map.svg"}
    run("exportmineralmap", INPUT=minerals, **texts)
    assert_drawn(out / "map.svg")
    step("importmineralmap", INPUT=out / "ids.txt")
    minerals = step("importmineralmap", INPUT=out / "names.txt")

    dataset = out / "dataset.csv"
    run("builddataset", STACKS=[stack], MINERAL_MAPS=[minerals], OUTPUT=dataset)
    dataset = run("mergedatasets", DATASETS=[dataset, dataset])["OUTPUT"]
    dataset = run("subsampledataset", DATASET=dataset, CLASSES=",".join(ODD_NAMES))["OUTPUT"]
    for key in ("splitdataset", "balancedataset"):
        dataset = run(key, DATASET=dataset)["OUTPUT"]
    model = run("trainmodel", DATASET=dataset, DEGREE=1)["OUTPUT"]
    run("testmodel", MODEL=model, DATASET=dataset, REPORT=out / "test.html")
    assert_reported(out / "test.html")
    minerals = step("classifywithmodel", INPUT=stack, MODEL=model)
    run("assessaccuracy", INPUT=minerals, AREAS=areas, REPORT=out / "accuracy.html")
    assert_reported(out / "accuracy.html")

    for key, parameters, figure in [
        ("modalabundance", {"INPUT": minerals}, "CHART"),
        ("extractgrains", {"INPUT": minerals}, "PLOT"),
        ("phasecontacts", {"INPUT": minerals}, "PLOT"),
        ("phasestatistics", {"INPUT": stack, "MINERAL_MAP": minerals}, None),
    ]:
        drawn = {figure: out / f"{key}.svg"} if figure else {}
        run(key, **parameters, **drawn, OUTPUT=out / f"{key}.gpkg")
        assert names_in(out / f"{key}.gpkg") == NAMES, key
        for svg in drawn.values():
            assert_drawn(svg)


def imported(out, field):
    """Twenty planes for each name, through a text file."""
    random, count = np.random.default_rng(0), 20 * len(ODD_NAMES)
    table = {axis: random.uniform(0, 1000, count) for axis in "xy"}
    table |= {"strike": random.normal(120, 8, count), "dip": random.normal(50, 5, count)}
    pd.DataFrame(table | {field: ODD_NAMES * 20}).to_csv(out / "notes.csv", index=False)
    parameters = {"INPUT": out / "notes.csv", "CRS": "EPSG:32633", "OUTPUT": out / "survey.gpkg"}
    return run("importorientations", **parameters)["OUTPUT"]


@pytest.mark.parametrize("suffix", ["gpkg", "csv"])
def test_as_types(out, suffix):
    survey = imported(out, "Type")
    for key, parameters in [
        ("averageorientations", {"SIZE": 400}),
        ("rotateorientations", {"AXIS_TREND": 0, "AXIS_PLUNGE": 90, "ANGLE": 10}),
        ("slopekinematics", {"SLOPE_DIRECTION": 190, "SLOPE_DIP": 70}),
        ("findsets", {}),
    ]:
        survey = run(key, INPUT=survey, **parameters, OUTPUT=out / f"{key}.{suffix}")["OUTPUT"]
        assert names_in(run("orientationstatistics", INPUT=survey)["OUTPUT"]) == NAMES, key
    pairs = read_layer(run("anglesbetween", INPUT=survey, SECTION=90)["OUTPUT"])
    assert set(pairs["between"]) == {f"{name} and Section" for name in NAMES}
    for key in ("stereoplot", "rosediagram"):
        assert_drawn(run(key, INPUT=survey, OUTPUT=out / f"{key}.svg")["OUTPUT"])


def test_as_stations(out):
    survey = imported(out, "Station")
    assert (
        names_in(run("orientationstatistics", INPUT=survey, GROUP_BY="Station")["OUTPUT"]) == NAMES
    )
    plots = {"OUTPUT": out / "all.png", "STATIONS": out / "stations.gpkg", "DPI": 50}
    run("stereoplot", INPUT=survey, GROUP_BY="Station", **plots)
    assert names_in(out / "stations.gpkg") == NAMES
    pictures = [path for path in out.rglob("*.png") if path.parent != out]
    assert len(pictures) == len(NAMES)
    assert names_in(run("graphtohyperlink", INPUT=pictures)["OUTPUT"]) == NAMES
