"""Synthetic rocks for trying mineral identification, of typical analyses and random gains."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lithoscope.core.minerals.chemistry import parse_component
from lithoscope.core.synthetic.section import Phase, Section, fine_grid, measure, mosaic

MAJOR_ELEMENTS = ("Si", "Al", "Fe", "Mg", "Ca", "Na", "K", "Ti", "Mn")
_ALSO_MAPPED = {
    "granite": ("P",),
    "peridotite": ("Cr",),
    "serpentinite": ("Cr",),
    "marble": ("S",),
    "sulphide ore": ("S", "Cu", "Zn", "Pb", "As"),
    "nickel ore": ("S", "Cu", "Ni"),
}

# Each phase's area %, the names that count as right for it, and its analysis in weight %.
# fmt: off
ROCKS = {
    "granite": {
        "Qz": (30, "Qz", "SiO2 99.8"),
        "Kfs": (28, "Kfs", "SiO2 64.7 Al2O3 18.7 K2O 14.6 Na2O 1.4 CaO 0.1 BaO 0.4"),
        "Pl": (28, "Pl", "SiO2 62.4 Al2O3 23.5 CaO 4.9 Na2O 8.5 K2O 0.4 FeO 0.15"),
        "Bt": (7, "Bt", "SiO2 35.6 TiO2 3.4 Al2O3 15.4 FeO 23.2 MnO 0.5 MgO 8.4 K2O 9.4 Na2O 0.1"),
        "Ms": (3, "Ms", "SiO2 45.9 TiO2 0.6 Al2O3 33.4 FeO 2.9 MgO 1.0 K2O 10.5 Na2O 0.6"),
        "Mag": (0.6, "Mag", "FeO 91.8 TiO2 0.8 Al2O3 0.2 MnO 0.2"),
        "Ap": (0.3, "Ap", "CaO 54.6 P2O5 41.6 F 3.1 MnO 0.4"),
        "Ttn": (0.15, "Ttn", "SiO2 30.2 TiO2 36.1 Al2O3 1.9 FeO 1.6 CaO 27.6"),
    },
    "basalt": {
        "Pl": (48, "Pl", "SiO2 51.6 Al2O3 30.1 CaO 13.3 Na2O 3.8 K2O 0.2 FeO 0.7 MgO 0.15"),
        "Cpx": (33, "Cpx", "SiO2 50.4 TiO2 1.2 Al2O3 3.4 FeO 9.3 MgO 15.2 CaO 19.6 Na2O 0.35"),
        "Ol": (13, "Ol", "SiO2 38.2 FeO 22.6 MgO 38.4 MnO 0.35 CaO 0.3"),
        "Mag": (4, "Mag", "FeO 72.5 TiO2 19.5 Al2O3 2.1 MgO 1.7 MnO 0.6"),
        "Ilm": (1.5, "Ilm", "FeO 46.4 TiO2 49.6 MgO 1.9 MnO 0.6"),
        "Ap": (0.3, "Ap", "CaO 54.2 P2O5 41.2 F 2.5 FeO 0.6 SiO2 0.4"),
    },
    "glassy basalt": {
        "Gl": (55, "Gl", "SiO2 51 TiO2 2.6 Al2O3 13.5 FeO 12.2 MgO 6 CaO 10.4 Na2O 2.6 K2O 0.5"),
        "Pl": (22, "Pl", "SiO2 49.8 Al2O3 31.2 CaO 14.8 Na2O 3.0 K2O 0.1 FeO 0.7 MgO 0.2"),
        "Cpx": (13, "Cpx", "SiO2 51.8 TiO2 0.9 Al2O3 2.8 FeO 7.6 MgO 17.4 CaO 18.6 Na2O 0.25"),
        "Ol": (10, "Ol", "SiO2 39.5 FeO 16.4 MgO 43.4 MnO 0.25 CaO 0.3"),
    },
    "peridotite": {
        "Ol": (58, "Ol", "SiO2 40.8 FeO 9.6 MgO 49.0 MnO 0.14 NiO 0.38"),
        "Opx": (25, "Opx", "SiO2 55.2 Al2O3 4.1 Cr2O3 0.4 FeO 6.2 MgO 33.0 CaO 0.75 Na2O 0.1"),
        "Cpx": (13, "Cpx", "SiO2 52.3 TiO2 0.5 Al2O3 6 Cr2O3 1 FeO 2.8 MgO 15.3 CaO 20.6 Na2O 1.5"),
        "Spl": (3, "Spl Chr", "Al2O3 54.5 Cr2O3 13.2 FeO 11.2 MgO 20.4 NiO 0.35 TiO2 0.15"),
    },
    "marble": {
        "Cal": (58, "Cal", "CaO 54.1 MgO 1.4 FeO 0.2 MnO 0.1"),
        "Dol": (25, "Dol", "CaO 30.6 MgO 20.7 FeO 1.0 MnO 0.1"),
        "Di": (6, "Cpx", "SiO2 54.7 Al2O3 0.7 FeO 1.4 MgO 17.6 CaO 25.4 Na2O 0.1"),
        "Fo": (6, "Ol", "SiO2 41.9 FeO 3.3 MgO 54.5 MnO 0.1"),
        "Phl": (4, "Phl Bt", "SiO2 41.5 TiO2 0.6 Al2O3 14.6 FeO 1.3 MgO 26.6 K2O 10.3 Na2O 0.3"),
        "Py": (0.3, "Py", "Fe 46.4 S 53.3"),
    },
    "sulphide ore": {
        "Py": (36, "Py", "Fe 46.2 S 53.0 As 0.4"),
        "Sp": (20, "Sp", "Zn 59.3 Fe 6.8 S 33.3 Mn 0.2"),
        "Ccp": (14, "Ccp", "Cu 34.3 Fe 30.6 S 34.9"),
        "Pyh": (10, "Pyh", "Fe 60.6 S 39.1"),
        "Gn": (7, "Gn", "Pb 86.2 S 13.4"),
        "Qz": (10, "Qz", "SiO2 99.9"),
        "Cal": (2, "Cal", "CaO 54.5 MnO 0.9 FeO 0.5"),
        "Apy": (1, "Apy", "Fe 35.0 As 43.6 S 21.2"),
    },
    "amphibolite": {
        "Hbl": (50, "Hbl", "SiO2 43.6 TiO2 1 Al2O3 12.4 FeO 16 MgO 10.3 CaO 11.5 Na2O 1.5 K2O 0.6"),
        "Pl": (34, "Pl", "SiO2 58.6 Al2O3 26.0 CaO 7.8 Na2O 7.1 K2O 0.15"),
        "Grt": (8, "Grt", "SiO2 37.9 Al2O3 21.2 FeO 26.4 MnO 2.0 MgO 3.6 CaO 9.0"),
        "Ep": (4, "Ep Zo", "SiO2 38.0 Al2O3 25.5 FeO 9.5 CaO 23.4 MnO 0.2"),
        "Ilm": (1.5, "Ilm", "FeO 45.6 TiO2 51.8 MgO 0.3 MnO 1.8"),
        "Ttn": (1, "Ttn", "SiO2 30.4 TiO2 38.2 Al2O3 1.3 FeO 0.6 CaO 28.4"),
    },
    "eclogite": {
        "Omp": (45, "Omp", "SiO2 55.8 Al2O3 10.6 FeO 5.4 MgO 8.2 CaO 13.2 Na2O 6.8"),
        "Grt": (33, "Grt", "SiO2 38.9 Al2O3 22.0 FeO 23.2 MnO 0.6 MgO 6.6 CaO 9.0"),
        "Gln": (9, "Gln", "SiO2 57.6 Al2O3 11.0 FeO 9.6 MgO 11.2 CaO 1.2 Na2O 6.9"),
        "Ms": (5, "Ms", "SiO2 51.4 TiO2 0.3 Al2O3 26.6 FeO 2.1 MgO 3.7 K2O 10.4 Na2O 0.6"),
        "Qz": (4, "Qz", "SiO2 99.9"),
        "Zo": (3, "Zo Ep", "SiO2 39.4 Al2O3 31.8 FeO 1.9 CaO 24.2"),
        "Rt": (1, "Rt", "TiO2 99.0 FeO 0.5"),
    },
    "pelite": {
        "Qz": (30, "Qz", "SiO2 99.9"),
        "Ms": (22, "Ms", "SiO2 46.2 TiO2 0.5 Al2O3 35.8 FeO 1.1 MgO 0.6 K2O 9.3 Na2O 1.3"),
        "Bt": (16, "Bt", "SiO2 35.9 TiO2 1.7 Al2O3 19.5 FeO 19.2 MgO 10.3 K2O 8.8 Na2O 0.3"),
        "Pl": (12, "Pl", "SiO2 63.0 Al2O3 23.2 CaO 4.4 Na2O 9.1 K2O 0.1"),
        "Grt": (7, "Grt", "SiO2 37.2 Al2O3 21.0 FeO 34.2 MnO 2.6 MgO 3.0 CaO 2.2"),
        "St": (5, "St", "SiO2 27.8 TiO2 0.6 Al2O3 53.8 FeO 13.5 MgO 1.6 ZnO 0.5"),
        "Ky": (4, "Ky", "SiO2 36.9 Al2O3 62.6 FeO 0.3"),
        "Crd": (3, "Crd", "SiO2 48.4 Al2O3 32.8 FeO 8.4 MgO 8.2 Na2O 0.2"),
        "Ilm": (0.7, "Ilm", "FeO 46.0 TiO2 52.6 MnO 0.9"),
        "Tur": (0.3, "Tur", "SiO2 36.2 TiO2 0.8 Al2O3 32.5 FeO 6.8 MgO 6.6 CaO 0.7 Na2O 2.0"),
    },
    "greenschist": {
        "Ab": (32, "Pl", "SiO2 68.2 Al2O3 19.7 CaO 0.3 Na2O 11.6"),
        "Chl": (24, "Chl", "SiO2 26.6 Al2O3 20.4 FeO 22.8 MnO 0.3 MgO 17.6"),
        "Act": (20, "Act", "SiO2 53.8 Al2O3 2.4 FeO 12.8 MgO 15.4 CaO 12.3 Na2O 0.4 MnO 0.3"),
        "Ep": (16, "Ep", "SiO2 37.6 Al2O3 23.4 FeO 11.8 CaO 23.2"),
        "Cal": (5, "Cal", "CaO 55.0 FeO 0.5 MgO 0.3"),
        "Ttn": (2, "Ttn", "SiO2 30.6 TiO2 37.6 Al2O3 1.8 FeO 0.6 CaO 28.6"),
    },
    "serpentinite": {
        "Srp": (70, "Srp", "SiO2 42.4 Al2O3 1.2 FeO 3.4 MgO 39.4 NiO 0.2"),
        "Ol": (17, "Ol", "SiO2 41.0 FeO 8.6 MgO 50.0 NiO 0.4"),
        "Mag": (5, "Mag", "FeO 91.5 MgO 0.6 Cr2O3 0.5"),
        "Chr": (2, "Chr Spl", "Cr2O3 48.5 Al2O3 17.5 FeO 22.5 MgO 10.4 TiO2 0.2"),
        "Tlc": (3, "Tlc", "SiO2 62.2 FeO 1.8 MgO 30.2"),
        "Mgs": (3, "Mgs", "MgO 44.8 FeO 3.6 CaO 0.3"),
    },
    "syenite": {
        "Kfs": (48, "Kfs", "SiO2 65.4 Al2O3 19.0 K2O 12.2 Na2O 3.0 CaO 0.2"),
        "Nph": (24, "Nph", "SiO2 43.8 Al2O3 33.2 Na2O 16.2 K2O 5.9 FeO 0.6"),
        "Ab": (12, "Pl", "SiO2 67.9 Al2O3 19.9 CaO 0.4 Na2O 11.4 K2O 0.2"),
        "Aeg": (12, "Aeg", "SiO2 51.8 TiO2 1 Al2O3 1.1 FeO 26 MgO 1.8 CaO 4.4 Na2O 11 MnO 0.5"),
        "Bt": (3, "Bt", "SiO2 35.0 TiO2 2.8 Al2O3 12.8 FeO 29.0 MnO 1.2 MgO 5.8 K2O 9.1"),
    },
    "skarn": {
        "Grt": (42, "Grt", "SiO2 37.0 Al2O3 9.0 FeO 17.6 CaO 33.4 MnO 0.7 TiO2 0.4"),
        "Cpx": (24, "Cpx", "SiO2 51.0 Al2O3 0.6 FeO 15.4 MnO 1.2 MgO 8.0 CaO 23.6"),
        "Wo": (14, "Wo", "SiO2 51.4 CaO 47.8 FeO 0.3 MnO 0.3"),
        "Cal": (12, "Cal", "CaO 55.6 MnO 0.3"),
        "Qz": (6, "Qz", "SiO2 99.9"),
        "Mag": (2, "Mag", "FeO 92.4 MgO 0.2"),
    },
    "sandstone": {
        "Qz": (62, "Qz", "SiO2 99.9"),
        "Kfs": (9, "Kfs", "SiO2 64.6 Al2O3 18.4 K2O 16.0 Na2O 0.6"),
        "Cal": (8, "Cal", "CaO 54.4 MgO 0.5 FeO 0.9"),
        "Kln": (4, "Kln", "SiO2 46.0 Al2O3 38.8 FeO 0.4"),
        "Hole": (17, "Hole", "Cl 0.5"),
    },
    "granulite": {
        "Pl": (38, "Pl", "SiO2 56.4 Al2O3 27.6 CaO 9.6 Na2O 5.9 K2O 0.35 FeO 0.1"),
        "Opx": (20, "Opx", "SiO2 50.6 Al2O3 1.6 FeO 29.2 MnO 0.7 MgO 17.0 CaO 0.6"),
        "Cpx": (18, "Cpx", "SiO2 51.2 Al2O3 2.4 FeO 11.8 MgO 11.9 CaO 21.6 Na2O 0.5 TiO2 0.3"),
        "Grt": (12, "Grt", "SiO2 38.4 Al2O3 21.4 FeO 27.0 MnO 1.2 MgO 5.4 CaO 6.9"),
        "Qz": (9, "Qz", "SiO2 99.9"),
        "Ilm": (3, "Ilm", "FeO 48.2 TiO2 49.4 MgO 0.9 MnO 0.4"),
    },
    "nickel ore": {
        "Pyh": (52, "Pyh", "Fe 60.1 Ni 0.7 S 39.2"),
        "Pn": (16, "Pn", "Fe 30.6 Ni 35.0 Co 1.1 S 33.2"),
        "Ccp": (10, "Ccp", "Cu 34.5 Fe 30.4 S 35.0"),
        "Mag": (7, "Mag", "FeO 91.0 TiO2 0.6 Cr2O3 0.8"),
        "Opx": (9, "Opx", "SiO2 53.6 Al2O3 1.5 FeO 16.4 MgO 26.2 CaO 1.7 MnO 0.3"),
        "Pl": (6, "Pl", "SiO2 52.8 Al2O3 29.6 CaO 12.4 Na2O 4.4 K2O 0.2 FeO 0.4"),
    },
    "iron formation": {
        "Qz": (45, "Qz", "SiO2 99.8"),
        "Mag": (30, "Mag", "FeO 92.6 SiO2 0.3"),
        "Sd": (10, "Sd", "FeO 53.5 MgO 5.6 MnO 0.9 CaO 0.5"),
        "Ank": (8, "Ank Dol", "CaO 27.6 FeO 19.4 MgO 8.4 MnO 0.8"),
        "Gru": (7, "Gru", "SiO2 50.6 FeO 39.6 MgO 6.8 MnO 0.5 Al2O3 0.2 CaO 0.3"),
    },
    "rhyolite": {
        "Gl": (72, "Gl", "SiO2 74.4 Al2O3 12.6 FeO 1.0 CaO 0.6 Na2O 3.6 K2O 4.8 TiO2 0.1"),
        "Kfs": (11, "Kfs", "SiO2 65.8 Al2O3 18.9 K2O 10.6 Na2O 4.1 CaO 0.2 FeO 0.1"),
        "Qz": (9, "Qz", "SiO2 99.9"),
        "Pl": (6, "Pl", "SiO2 64.2 Al2O3 22.0 CaO 3.3 Na2O 8.8 K2O 1.4 FeO 0.2"),
        "Bt": (2, "Bt", "SiO2 36.2 TiO2 4.6 Al2O3 13.2 FeO 21.0 MgO 11.0 K2O 8.8 Na2O 0.4"),
    },
    "pure marble": {
        "Cal": (70, "Cal", "CaO 55.2 MgO 0.7"),
        "Dol": (24, "Dol", "CaO 30.8 MgO 21.2 FeO 0.3"),
        "Tr": (6, "Tr Act", "SiO2 58.0 Al2O3 0.9 FeO 0.6 MgO 24.0 CaO 13.5 Na2O 0.2"),
    },
}
# fmt: on


def formula_of(analysis: str, rng: np.random.Generator) -> str:
    """An analysis as a formula, each value moved a little, and made up to 100% with water."""
    words, moles, rest = analysis.split(), {"O": 0.0, "H": 0.0}, 100.0
    for name, text in zip(words[::2], words[1::2], strict=True):
        component = parse_component(name)
        assert component
        weight = float(text) * np.exp(rng.normal(0, 0.015 if float(text) > 25 else 0.05))
        moles[component.element] = weight / component.molar_mass * component.cations
        moles["O"] += weight / component.molar_mass * component.oxygens
        rest -= weight
    moles["O"] += max(rest, 0) / 18.015
    moles["H"] += max(rest, 0) / 9.008
    return "".join(f"{element}{count:.5f}" for element, count in moles.items() if count > 1e-5)


def synthetic_rock(
    rock: str,
    seed: int,
    side: int = 256,
    elements: Sequence[str] = (),
    counts: float = 4,
    grain: float = 14,
) -> Section:
    """Zoned grains. Each gain is `counts` for 1 weight %, times or divided by up to three."""
    rng, phases = np.random.default_rng(seed), ROCKS[rock]
    elements = elements or (*MAJOR_ELEMENTS, *_ALSO_MAPPED.get(rock, ()))
    texture = mosaic(*fine_grid((side, side)), [share for share, *_ in phases.values()], grain, rng)
    zoned = [
        Phase(right, formula_of(analysis, rng), formula_of(analysis, rng))
        for _, right, analysis in phases.values()
    ]
    gains = {element: counts * 3 ** rng.uniform(-1, 1) for element in elements}
    backgrounds = {element: counts * rng.uniform(0.2, 1.5) for element in elements}
    return measure(texture, zoned, gains, backgrounds, rng)


def share_right(names: np.ndarray, right: np.ndarray) -> float:
    """The share of pixels whose name, or one part of it, is among their `right` ones."""
    pairs, counts = np.unique(np.char.add(np.char.add(names, "="), right), return_counts=True)
    halves = (pair.split("=") for pair in pairs)
    agree = [bool({*name.split("/")} & {*wanted.split()}) for name, wanted in halves]
    return float(np.average(agree, weights=counts))
