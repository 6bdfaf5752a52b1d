"""Every classifier inside phases or a mask, and the merging of its result."""

import numpy as np
import pytest
import shapely

from lithoscope.core.synthetic.schist import garnet_schist
from lithoscope.tests import support
from lithoscope.tests.algorithms.training import rocks
from lithoscope.tests.support import Log, read_minerals, read_stack, refusal, run, write_minerals
from lithoscope.tools.benchmarks.clustering import match

INSIDE = ["Qz", "Pl", "Grt"]
CLASSIFIERS = [
    *(("classifyfromareas", m) for m in ["Contextual", "k-NN", "Random forest", "SVM"]),
    ("classifyfromareas", "Maximum likelihood"),
    *(("clusterpixels", m) for m in ["Contextual", "K-means", "Gaussian mixture", "Mean shift"]),
    ("classifywithmodel", None),
    ("identifyminerals", None),
]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder, (maps, truth) = tmp_path_factory.mktemp("sample"), rocks.rock()
    inside = np.isin(truth, INSIDE)
    corners = [np.argwhere(truth == name)[0] for name in rocks.COUNTS]
    squares = [shapely.box(c + 1, -r - 7, c + 7, -r - 1) for r, c in corners]
    dataset = rocks.save(rocks.table(seed=1), folder / "dataset.csv")
    parent = write_minerals(folder / "parent.tif", np.where(inside, "Light", truth))
    return {
        "stack": support.write_stack(folder / "stack.tif", maps),
        "truth": truth,
        "phases": {"PARENT_MAP": parent, "PHASES": "light"},
        "mask": {"MASK": support.write_stack(folder / "mask.tif", {"m": inside.astype(np.uint8)})},
        "classifyfromareas": {"AREAS": support.layer({"Class": list(rocks.COUNTS)}, squares)},
        "classifywithmodel": {"MODEL": run("trainmodel", DATASET=dataset)["OUTPUT"]},
        "clusterpixels": {"CLUSTERS": 3},
        "identifyminerals": {},
    }


@pytest.mark.parametrize("part", ["phases", "mask"])
@pytest.mark.parametrize(("algorithm", "method"), CLASSIFIERS)
def test_a_classifier_divides_the_chosen_part_and_nothing_else(sample, algorithm, method, part):
    settings = sample[algorithm] | sample[part] | ({"METHOD": method} if method else {})
    results = run(algorithm, INPUT=sample["stack"], CONFIDENCE="TEMPORARY_OUTPUT", **settings)
    found, truth = read_minerals(results["OUTPUT"]), sample["truth"]
    inside = np.isin(truth, INSIDE)
    assert ((found != "") == inside).all()
    assert (np.isfinite(read_stack(results["CONFIDENCE"])["Confidence"]) == inside).all()
    assert match(found[inside], truth[inside]).agreement > 0.99

    parent = sample["phases"]["PARENT_MAP"]
    merged = read_minerals(
        run("mergesubphases", INPUT=parent, SUBPHASES=[results["OUTPUT"]])["OUTPUT"]
    )
    assert (merged[~inside] == truth[~inside]).all()
    assert match(merged, truth).agreement > 0.99


def test_garnet_has_zones_from_core_to_rim_and_quartz_has_none(tmp_path):
    section = garnet_schist((230, 460), seed=2)
    stack = support.write_stack(tmp_path / "s.tif", section.maps)
    parent = write_minerals(tmp_path / "m.tif", np.array(section.names)[section.truth])
    settings = {"INPUT": stack, "PARENT_MAP": parent}
    zones = read_minerals(run("clusterpixels", **settings, PHASES="Grt", CLUSTERS=3)["OUTPUT"])
    manganese = [section.maps["Mn"][zones == f"Grt {n}"].mean() for n in (1, 2, 3)]
    assert (np.diff(manganese) < -0.4).all()
    speckle = (zones[1:] != zones[:-1])[(zones[1:] != "") & (zones[:-1] != "")]
    assert speckle.mean() < 0.15
    assert run("clusterpixels", **settings, PHASES="Qz")["COUNT"] == 1


def merge(tmp_path, parent, *parts, **parameters):
    paths = [write_minerals(tmp_path / f"{n}.tif", [row]) for n, row in enumerate([parent, *parts])]
    results = run("mergesubphases", INPUT=paths[0], SUBPHASES=paths[1:], **parameters)
    return read_minerals(results["OUTPUT"])[0].tolist()


def test_zones_take_their_minerals_name_and_minerals_keep_their_own(tmp_path):
    parent = ["Grt", "Grt", "Grt", "Pl", "Pl", "Px", "Px", "_ND_", ""]
    garnet = ["Cluster 1", "Rim", "_ND_", "", "", "", "", "", ""]
    plagioclase = ["", "", "", "Pl 1", "Rim", "", "", "", ""]
    pyroxene = ["", "", "", "", "", "Cpx", "Opx", "", ""]
    assert merge(tmp_path, parent, garnet, plagioclase, pyroxene) == [
        *("Grt 1", "Grt Rim", "Grt", "Pl 1", "Pl Rim", "Cpx", "Opx", "_ND_", "")
    ]
    assert merge(tmp_path, parent, garnet, PREFIX=False)[:3] == ["Cluster 1", "Rim", "Grt"]


def test_clusters_of_two_masks_stay_apart(tmp_path):
    first, second = ["Cluster 1", "Cluster 1", "", ""], ["", "", "Cluster 1", "Cluster 1"]
    merged = merge(tmp_path, ["Qz", "Pl", "Bt", "Ms"], first, second)
    assert merged[0] == merged[1] != merged[2] == merged[3]


def test_the_later_map_wins_with_a_warning(tmp_path):
    log = Log()
    assert merge(tmp_path, ["G", "G"], ["x", "x"], ["", "y"], log=log) == ["G x", "G y"]
    assert "overlap on 1 pixels" in log.warnings


def test_odd_names_and_many_classes_survive(tmp_path):
    names = [*support.ODD_NAMES, *(f"z{n}" for n in range(300))]
    merged = merge(tmp_path, ["G"] * 307 + ["", "Qz"], [*names, "", ""], PREFIX=False)
    assert merged == [*names, "", "Qz"]


def test_maps_that_do_not_fit_are_refused(tmp_path):
    parent = write_minerals(tmp_path / "parent.tif", [["Grt", "Qz"]])
    for row, message in [(["a"] * 3, "3 x 1"), (["", "_ND_"], "part.tif has no classified")]:
        part = write_minerals(tmp_path / "part.tif", [row])
        assert message in refusal("mergesubphases", INPUT=parent, SUBPHASES=[part])
