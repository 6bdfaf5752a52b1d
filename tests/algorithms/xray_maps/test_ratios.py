import warnings

import numpy as np
import pytest
from qgis.core import QgsRasterLayer
from scipy import ndimage

from lithoscope.tests.support import (
    Log,
    read_layer,
    read_minerals,
    read_stack,
    refusal,
    run,
    write_minerals,
    write_stack,
)
from lithoscope.tests.textures import speckled

ELEMENTS = ("Si", "Al", "Fe", "Ca", "Mg")


def median_inside(values, inside, size):
    values = np.where(inside, values, np.nan)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # windows that are all outside
        medians = ndimage.generic_filter(values, np.nanmedian, size, mode="constant", cval=np.nan)
    return np.where(np.isnan(values), np.nan, medians)


def uniform(tmp_path, unit="", **values):
    bands = {name: np.full((3, 3), value, np.float32) for name, value in values.items()}
    return write_stack(tmp_path / "stack.tif", bands, unit=unit)


@pytest.mark.parametrize("size", [1, 3, 7])
def test_a_ratio_equals_the_definition_inside_phases(tmp_path, tile_size, size):
    tile_size(16)
    names = speckled((30, 37), 1)
    mg, fe = np.random.default_rng(0).poisson(1.5, (2, *names.shape)).astype(np.uint8)
    log = Log()
    results = run(
        "elementratio",
        log,
        INPUT=write_stack(tmp_path / "stack.tif", {"Fe": fe, "Mg": mg}),
        NUMERATOR="Mg",
        DENOMINATOR="Mg + Fe",
        MINERAL_MAP=write_minerals(tmp_path / "map.tif", names),
        PHASES="Grt, Bt",
        SIZE=size,
    )
    inside = np.isin(names, ["Grt", "Bt"])
    expected = median_inside(mg / np.where(mg + fe, mg + fe, np.nan), inside, size)
    np.testing.assert_allclose(read_stack(results["OUTPUT"])["Mg / (Mg + Fe)"], expected, 1e-6)
    assert results["MEAN"] == pytest.approx(np.nanmean(expected))
    assert f"{(inside & (mg + fe == 0)).sum()} pixels are left out" in log.warnings
    assert QgsRasterLayer(results["OUTPUT"]).renderer().type() == "singlebandpseudocolor"


def test_a_sum_of_bytes_does_not_overflow(tmp_path):
    stack = write_stack(tmp_path / "s.tif", dict.fromkeys("AB", np.full((2, 2), 200, np.uint8)))
    assert run("elementratio", INPUT=stack, NUMERATOR="A,B")["MEAN"] == 400


def test_the_index_of_counts_in_the_binder(tmp_path):
    names = np.char.replace(speckled((30, 30), 2), "Qz", "Binder")
    random = np.random.default_rng(1)
    means = zip(ELEMENTS, (np.linspace(0, 200, 30), 4, 2, 90, 5), strict=True)
    maps = {name: random.poisson(mean, names.shape).astype(np.uint16) for name, mean in means}
    results = run(
        "hydraulicityindex",
        INPUT=write_stack(tmp_path / "stack.tif", maps),
        MINERAL_MAP=write_minerals(tmp_path / "map.tif", names),
        TABLE=tmp_path / "table.gpkg",
    )
    ratio = (maps["Si"] + maps["Al"] + maps["Fe"]) / (maps["Ca"] + maps["Mg"])
    expected = median_inside(ratio, names == "Binder", 5)
    np.testing.assert_allclose(read_stack(results["OUTPUT"])["Hydraulicity index"], expected, 1e-6)
    counts, _ = np.histogram(expected[names == "Binder"], [0, 0.1, 0.16, 0.31, 0.42, 0.5, 1.5, 99])
    table = read_layer(results["TABLE"])
    assert table["pixels"].tolist() == counts.tolist()
    np.testing.assert_allclose(table["percent"], 100 * counts / counts.sum())


def test_boyntons_limits(tmp_path):
    si = np.array([[9, 10, 16, 31, 42, 50, 150, 151]], np.uint8)
    maps = dict.fromkeys(ELEMENTS, 0 * si) | {"Si": si, "Ca": 0 * si + 100}
    stack = write_stack(tmp_path / "stack.tif", maps)
    run("hydraulicityindex", INPUT=stack, SIZE=1, CLASSES=tmp_path / "classes.tif")
    words = [name.split()[0] for name in read_minerals(tmp_path / "classes.tif")[0]]
    assert " ".join(words) == "Aerial Feebly Moderately Properly Eminently Cement Cement Above"


@pytest.mark.parametrize(
    ("iron", "as_ferric"),
    [
        ({"Fe2O3": 2}, 2),
        ({"FeO": 2}, 2 * 1.1113),
        ({"FeO": 2, "Fe2O3": 1}, 1 + 2 * 1.1113),
        ({"FeO": 1, "Fe2O3": 1, "FeOt": 2}, 2 * 1.1113),
    ],
)
def test_oxides_win_over_elements_and_iron_is_ferric(tmp_path, iron, as_ferric):
    oxides = {"SiO2": 10, "Al2O3": 3, "CaO": 48, "MgO": 2}
    stack = uniform(tmp_path, **dict.fromkeys(ELEMENTS, 7), **oxides, **iron)
    index = run("hydraulicityindex", INPUT=stack)["MEAN"]
    assert index == pytest.approx((13 + as_ferric) / 50, 1e-4)


def test_element_weights_become_oxides(tmp_path):
    stack = uniform(tmp_path, "wt%", Si=5, Al=2, Fe=1, Ca=30, Mg=1)
    expected = (5 * 2.1393 + 2 * 1.8895 + 1.4297) / (30 * 1.3992 + 1.6583)
    assert run("hydraulicityindex", INPUT=stack)["MEAN"] == pytest.approx(expected, 1e-3)
    assert run("hydraulicityindex", INPUT=stack, CONVERT=False)["MEAN"] == pytest.approx(8 / 31)


def test_refusals_name_the_cause(tmp_path):
    minerals = write_minerals(tmp_path / "map.tif", np.full((3, 3), "Cal"))
    stack = uniform(tmp_path, Si=1, Al=1, Fe=1, Ca=0)
    assert "no map of Mg" in refusal("hydraulicityindex", INPUT=stack)
    assert "named Binder" in refusal("hydraulicityindex", INPUT=stack, MINERAL_MAP=minerals)
    assert "above zero" in refusal("elementratio", INPUT=stack, NUMERATOR="Si", DENOMINATOR="Ca")
    assert "mineral map" in refusal("elementratio", INPUT=stack, NUMERATOR="Si", PHASES="Cal")
    stack = uniform(tmp_path, SiO2=1, Al=1, Fe=1, Ca=1, Mg=1)
    assert "mixes" in refusal("hydraulicityindex", INPUT=stack)
