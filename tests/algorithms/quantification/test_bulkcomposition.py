import numpy as np
import pytest
import shapely

from lithoscope.tests.support import (
    Log,
    layer,
    read_layer,
    refusal,
    run,
    write_minerals,
    write_stack,
)

ANALYSES = {"Qz": (100, 0), "Grt core": (40, 50), "Grt": (40, 60), "Hole": (3, 3), "Odd": (50, 50)}
HALVES = np.repeat([["Qz", "Grt"]], 20, axis=0).repeat(10, axis=1)


def inputs(tmp_path, names, unit="wt%"):
    values = np.array([ANALYSES.get(name, (np.nan,) * 2) for name in names.ravel()], np.float32)
    bands = dict(zip(["SiO2", "FeO"], values.T.reshape(2, *names.shape), strict=True))
    return {
        "INPUT": write_stack(tmp_path / "oxides.tif", bands, unit=unit),
        "MINERAL_MAP": write_minerals(tmp_path / "map.tif", names),
    }


def bulk_of(tmp_path, names, **parameters):
    return read_layer(run("bulkcomposition", **inputs(tmp_path, names), **parameters)["OUTPUT"])


def test_equal_volumes_of_quartz_and_garnet_worked_on_paper(tmp_path, tile_size):
    tile_size(16)
    results = run("bulkcomposition", **inputs(tmp_path, HALVES), MODES="memory:")
    bulk, modes = read_layer(results["OUTPUT"]).iloc[0], read_layer(results["MODES"])
    assert bulk.SiO2 == pytest.approx((2.65 * 100 + 4.05 * 40) / 6.7)
    assert bulk.FeO == pytest.approx(4.05 * 60 / 6.7)
    assert (bulk.density, bulk.total, bulk.area) == pytest.approx((3.35, 100, 400))
    assert modes.wt_pct.tolist() == pytest.approx([405 / 6.7, 265 / 6.7])
    assert modes.FeO.tolist() == [60, 0]


def test_cores_are_left_out_by_class_or_by_polygon(tmp_path):
    names = HALVES.astype("U8")
    names[:, 15:] = "Grt core"
    names[:2] = "Hole"
    expected = 4.05 * 60 / (2 * 2.65 + 4.05)
    assert bulk_of(tmp_path, names, EXCLUDE="Grt core").FeO[0] == pytest.approx(expected)
    cores = layer({}, [shapely.box(15, -20, 20, 0)])
    assert bulk_of(tmp_path, names, CORES=cores).FeO[0] == pytest.approx(expected)
    assert bulk_of(tmp_path, names, EXCLUDE="Qz, Grt", NORMALISE=True).FeO[0] == pytest.approx(
        5000 / 90
    )


def test_each_polygon_has_its_own_row(tmp_path):
    areas = layer({"name": ["=1+1", "007"]}, [shapely.box(0, -9, 9, 0), shapely.box(11, -9, 40, 9)])
    bulk = bulk_of(tmp_path, HALVES, AREAS=areas, NAME_FIELD="name")
    assert bulk.zone.tolist() == ["=1+1", "007"]
    assert bulk.SiO2.tolist() == pytest.approx([100, 40])
    assert bulk.SiO2_sd.tolist() == pytest.approx([0, 0], abs=1e-9)


def test_the_uncertainty_is_the_scatter_between_pieces_of_one_rock(tmp_path):
    cells = np.random.default_rng(0).choice(["Qz", "Grt"], (10, 1000), p=[0.7, 0.3])
    pieces = [shapely.box(x, -20, x + 20, 0) for x in range(0, 2000, 20)]
    bulk = bulk_of(tmp_path, cells.repeat(2, 0).repeat(2, 1), AREAS=layer({}, pieces))
    assert bulk.FeO_sd.mean() == pytest.approx(bulk.FeO.std(), rel=0.2)


def test_a_missing_major_oxide_is_pointed_out(tmp_path):
    given, log = inputs(tmp_path, HALVES), Log()
    given["INPUT"] = write_stack(tmp_path / "one.tif", {"SiO2": np.full(HALVES.shape, 60.0)})
    run("bulkcomposition", log, **given)
    assert "as little as 60%" in log.warnings


def test_a_class_with_no_density_needs_one(tmp_path):
    names = np.where(HALVES == "Qz", "Qz", "Odd")
    assert "No density is known for Odd" in refusal("bulkcomposition", **inputs(tmp_path, names))
    assert bulk_of(tmp_path, names, DENSITIES=["Odd", "2,65"]).FeO[0] == pytest.approx(25)


def test_an_uncalibrated_mineral_is_refused_unless_it_is_rare(tmp_path):
    names, log = HALVES.copy(), Log()
    names[0, 0] = "Ap"
    assert bulk_of(tmp_path, names, log=log).area[0] == 399
    assert "no values for Ap" in log.warnings
    names[:5] = "Ap"
    assert "no values for Ap" in refusal("bulkcomposition", **inputs(tmp_path, names))
    assert "raw counts" in refusal("bulkcomposition", **inputs(tmp_path, HALVES, "counts"))
