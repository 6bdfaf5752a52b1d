import json

import numpy as np
import pytest

from lithoscope.tests.support import DATA, Log, layer, needs_data, read_layer, refusal, run


def angles(columns, **parameters):
    return read_layer(run("anglesbetween", INPUT=layer(columns), **parameters)["OUTPUT"])


@needs_data
@pytest.mark.parametrize(
    ("case", "given", "convention", "result"),
    [("intersection", "planes", "RHR", "TP"), ("two_apparent_dips", "lines", "TP", "RHR")],
)
def test_published_values_are_reproduced(case, given, convention, result):
    values = json.loads((DATA / "orientations/published_values.json").read_text())[case]
    (a, b), (c, d) = values[given]
    first = {"AZIMUTH": "a", "DIP": "b", "CONVENTION": convention, "SECOND_CONVENTION": convention}
    for second in (
        {"SECOND_AZIMUTH": "c", "SECOND_DIP": "d"},
        {"FIXED_AZIMUTH": c, "FIXED_DIP": d},
    ):
        row = angles({"a": [a], "b": [b], "c": [c], "d": [d]}, **first, **second).iloc[0]
        assert [row.Azimuth, row.Dip_Angle] == pytest.approx(values["published"], abs=0.05)
        assert row.Method == result


def test_a_rows_own_two_planes_are_compared():
    columns = {
        "S0_strike": [0, 0],
        "S0_dip": [30, 30],
        "S1_strike": [90, None],
        "S1_dip": [90, None],
    }
    log = Log()
    row = angles(columns, log=log).squeeze()
    assert [row.Azimuth, row.Dip_Angle, row.angle, row.rake_1, row.rake_2] == pytest.approx(
        [90, 30, 90, 90, 30]
    )
    assert (row.Type, row["between"]) == ("Intersection", "S0 and S1")
    assert "1 rows that have no second" in log.warnings


def test_second_fields_that_the_reader_would_find_are_not_compared_with_themselves():
    columns = {"strike": [0], "dip": [90], "trend": [180], "plunge": [25]}
    row = angles(columns, SECOND_AZIMUTH="trend", SECOND_DIP="plunge").squeeze()
    assert [row.angle, row.rake_1] == pytest.approx([0, 155])


def test_a_line_is_projected_on_a_plane():
    fixed = {"FIXED_AZIMUTH": 90, "FIXED_DIP": 20, "SECOND_CONVENTION": "DD"}
    row = angles({"trend": [90], "plunge": [50]}, **fixed).squeeze()
    assert [row.Azimuth, row.Dip_Angle, row.angle, row.rake_2] == pytest.approx([90, 20, 30, 90])


def test_apparent_dips_follow_the_tangent_rule_with_a_sign():
    random = np.random.default_rng(0)
    direction, dip = random.uniform(0, 360, 40), random.uniform(0, 89, 40)
    table = angles({"dip_dir": direction, "dip": dip}, SECTION=65)
    tangent = np.tan(np.radians(dip)) * np.cos(np.radians(direction - 65))
    assert table.app_dip.to_numpy() == pytest.approx(np.degrees(np.arctan(tangent)))
    assert table.Dip_Angle.to_numpy() == pytest.approx(table.app_dip.abs().to_numpy())


def test_parallel_planes_have_an_angle_and_no_intersection():
    log = Log()
    table = angles({"strike": [10, 190], "dip": [90, 90]}, SECTION=10, log=log)
    assert table.angle.tolist() == [0, 0]
    assert table.Azimuth.isna().all() and table.app_dip.isna().all()
    assert "parallel" in log.warnings


def test_it_asks_for_what_is_missing():
    planes = layer({"strike": [10], "dip": [20]})
    assert "two measurements" in refusal("anglesbetween", INPUT=planes)
    assert "convention" in refusal("anglesbetween", INPUT=planes, FIXED_AZIMUTH=1, FIXED_DIP=2)
