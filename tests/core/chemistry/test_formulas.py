import numpy as np
import pytest

from lithoscope.core.chemistry.formulas import RECIPES, formula, on_oxygens, recipe_for
from lithoscope.core.minerals.chemistry import parse_component


def recalculated(analysis, recipe, ferric=None):
    values, oxides = np.array([*analysis.values()])[:, None], [*map(parse_component, analysis)]
    return {name: n.item() for name, n in formula(values, oxides, recipe, ferric).items()}


def assert_close(found, expected, tolerance):
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=tolerance)


def test_the_olivine_worked_by_deer_howie_and_zussman():
    analysis = {"SiO2": 34.96, "FeO": 36.77, "MnO": 0.52, "MgO": 27.04}
    expected = {"Si": 0.989, "Fe2": 0.870, "Mn": 0.012, "Mg": 1.140}
    assert_close(recalculated(analysis, RECIPES["Olivine"]), expected, 0.001)


def test_the_hornblende_worked_by_deer_howie_and_zussman_with_its_measured_ferric_iron():
    analysis = {"SiO2": 51.63, "Al2O3": 7.39, "Fe2O3": 2.50, "FeO": 5.30, "MnO": 0.17}
    analysis |= {"MgO": 18.09, "CaO": 12.32, "Na2O": 0.61, "H2O": 2.31}
    expected = {"Si": 7.196, "Al": 1.214, "Fe3": 0.263, "Fe2": 0.618, "Mn": 0.020}
    expected |= {"Mg": 3.759, "Ca": 1.840, "Na": 0.165}
    # Their basis is 24 (O, OH), of which 2.148 are OH.
    assert_close(recalculated(analysis, on_oxygens(24 - 2.148 / 2)), expected, 0.002)


def test_a_fixed_share_of_ferric_iron_keeps_the_charges_balanced():
    found = recalculated({"SiO2": 36.0, "FeO": 30.0, "K2O": 9.0}, RECIPES["Mica"], 0.2)
    assert found["Fe3"] / found["Fe2"] == pytest.approx(0.25)
    assert 4 * found["Si"] + 3 * found["Fe3"] + 2 * found["Fe2"] + found["K"] == pytest.approx(22)


@pytest.mark.parametrize(
    ("name", "oxygens"),
    [("garnet core", 12), ("Wm^", 11), ("Crd", 18), ("Srp", 7), ("Cal", 1), ("Sil/Ky/And", 5)],
)
def test_a_class_gets_its_basis_from_its_name(name, oxygens):
    assert recipe_for(name).oxygens == oxygens


@pytest.mark.parametrize("name", ["Py", "Mag/Hem", "Tur", "Hole", "Cluster 3"])
def test_no_basis_is_guessed(name):
    assert recipe_for(name) is None
