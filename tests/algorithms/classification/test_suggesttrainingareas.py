import numpy as np

from lithoscope.core.synthetic.schist import garnet_schist
from lithoscope.tests import support
from lithoscope.tests.algorithms.training.rocks import rock
from lithoscope.tests.support import read_layer, read_minerals, run


def test_the_areas_are_pure_cover_every_mineral_and_train_a_good_map(tmp_path):
    section = garnet_schist((300, 400), seed=6)
    truth = np.array(section.names)[section.truth]
    stack = support.write_stack(tmp_path / "s.tif", section.maps, pixel_size=10)
    reference = support.write_minerals(tmp_path / "truth.tif", truth, pixel_size=10)
    areas = run("suggesttrainingareas", INPUT=stack, OUTPUT=tmp_path / "areas.gpkg")["OUTPUT"]
    table = read_layer(areas)
    assert set(table.Class) == set(section.names)
    assert table.Class[table.mean_Si.idxmax()] == "Qz"
    assert run("assessaccuracy", INPUT=reference, AREAS=areas)["ACCURACY"] > 0.98
    mapped = run("classifyfromareas", INPUT=stack, AREAS=areas)["OUTPUT"]
    assert np.mean(read_minerals(mapped) == truth) > 0.97


def test_bands_that_are_not_elements_give_numbered_areas(tmp_path):
    bands = {f"Channel {n}": band for n, band in enumerate(rock()[0].values())}
    stack = support.write_stack(tmp_path / "s.tif", bands)
    table = read_layer(run("suggesttrainingareas", INPUT=stack, CLUSTERS=3)["OUTPUT"])
    assert set(zip(table.Class, table.cluster, strict=True)) == {
        (f"Cluster {n}", n) for n in (1, 2, 3)
    }


def test_a_rock_with_no_uniform_patch_is_refused(tmp_path):
    stack = support.write_stack(tmp_path / "s.tif", rock(grain=1)[0])
    assert "s.tif are under three pixels" in support.refusal("suggesttrainingareas", INPUT=stack)
