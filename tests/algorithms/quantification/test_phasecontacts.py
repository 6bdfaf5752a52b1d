import numpy as np
import pytest

from lithoscope.tests.support import ODD_NAMES, read_layer, refusal, run, write_minerals


def contacts_of(tmp_path, names, pixel_size=None, **parameters):
    path = write_minerals(tmp_path / "map.tif", names, pixel_size)
    table = read_layer(run("phasecontacts", INPUT=path, **parameters)["OUTPUT"])
    pairs = zip(table.mineral_a, table.mineral_b, strict=True)
    return table.set_axis(["-".join(sorted(pair)) for pair in pairs])


def test_three_blocks_on_oblong_pixels_worked_on_paper(tmp_path):
    names = np.full((40, 60), "Qz")
    names[:20, 30:], names[20:, 30:] = "Bt", "Pl"
    table = contacts_of(tmp_path, names, (10, 20))
    assert table.length.to_dict() == pytest.approx({"Bt-Qz": 0.4, "Pl-Qz": 0.4, "Bt-Pl": 0.3})
    # Areas of 2 : 1 : 1 give products of 2 : 2 : 1.
    assert table.expected.to_dict() == pytest.approx({"Bt-Qz": 0.44, "Pl-Qz": 0.44, "Bt-Pl": 0.22})
    assert set(table.unit) == {"mm"}


def test_a_corona_has_the_circumferences_of_its_circles(tmp_path):
    radius = np.hypot(*(np.indices((120, 120)) - 59.3))
    table = contacts_of(tmp_path, np.select([radius < 30, radius < 40], ["Ol", "Opx"], "Pl"))
    expected = {"Ol-Opx": 60 * np.pi, "Opx-Pl": 80 * np.pi, "Ol-Pl": 0}
    assert table.length.to_dict() == pytest.approx(expected, rel=0.015)
    assert table.ratio["Ol-Opx"] > 3


@pytest.mark.parametrize("chance", ["Area", "Boundary length"])
def test_a_random_mosaic_is_as_chance_would_have_it(tmp_path, chance):
    cells = np.random.default_rng(0).choice(list("ABCD"), (150, 150), p=[0.4, 0.3, 0.15, 0.15])
    table = contacts_of(tmp_path, cells.repeat(3, 0).repeat(3, 1), CHANCE=chance)
    assert table.ratio.tolist() == pytest.approx([1] * 6, abs=0.05)


def test_tiles_and_turning_change_nothing(tmp_path, tile_size):
    rng = np.random.default_rng(1)
    names = rng.choice(["Qz", "Pl", "Bt", "_ND_", ""], (6, 9)).repeat(27, 0).repeat(11, 1)
    names[rng.random(names.shape) < 0.02] = "Bt"
    whole = contacts_of(tmp_path, names).length.to_dict()
    tile_size(32)
    assert contacts_of(tmp_path, np.rot90(names)).length.to_dict() == pytest.approx(whole)


def test_minerals_that_meet_only_across_a_crack_do_not_touch(tmp_path):
    path = write_minerals(tmp_path / "map.tif", np.array([["Qz", "Hole", "Pl"]] * 3))
    assert "touch" in refusal("phasecontacts", INPUT=path)


def test_odd_names_reach_the_heat_map(tmp_path):
    contacts_of(tmp_path, np.array([ODD_NAMES] * 3), PLOT=tmp_path / "heat.svg")
    assert "$a_b$" in (tmp_path / "heat.svg").read_text()
