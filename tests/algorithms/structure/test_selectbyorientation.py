import numpy as np
import pytest

from lithoscope.tests.support import layer, read_layer, refusal, run


@pytest.fixture
def joints():
    columns = {"strike": [10, 190, 30, 100, 100], "dip": [85, 88, 85, 20, 80]}
    return layer(columns, [f"POINT({i} {i})" for i in range(5)])


def selected(source, **parameters):
    run("selectbyorientation", INPUT=source, **parameters)
    return sorted(source.selectedFeatureIds())


def test_a_cone_reaches_across_the_vertical(joints):
    assert selected(joints, CENTRE_AZIMUTH=10, CENTRE_DIP=85, ANGLE=7) == [1, 2]
    assert selected(joints, CENTRE_AZIMUTH=190, CENTRE_DIP=20, CENTRE_CONVENTION="DD") == [4]
    assert selected(joints, CENTRE_AZIMUTH=10, CENTRE_DIP=85, OUTSIDE=True) == [4, 5]


def test_a_girdle_takes_the_planes_that_contain_its_axis(joints):
    axis = {"WITHIN": "Girdle", "CENTRE_AZIMUTH": 100, "CENTRE_DIP": 0, "ANGLE": 5}
    assert selected(joints, **axis, CENTRE_CONVENTION="TP") == [4, 5]
    assert "convention" in refusal("selectbyorientation", INPUT=joints, **axis)


def test_a_line_is_not_matched_with_the_poles_of_planes():
    source = layer({"Azimuth": [90, 0], "Dip_Angle": [90, 0], "Method": ["RHR", "TP"]})
    assert selected(source, CENTRE_AZIMUTH=0, CENTRE_DIP=0, CENTRE_CONVENTION="TP") == [2]


@pytest.mark.parametrize(
    ("behaviour", "expected"),
    [
        ("Add to selection", [1, 2, 5]),
        ("Remove from selection", [5]),
        ("Select within selection", [1]),
    ],
)
def test_the_current_selection_can_be_kept(joints, behaviour, expected):
    joints.selectByIds([1, 5])
    assert (
        selected(joints, CENTRE_AZIMUTH=10, CENTRE_DIP=85, ANGLE=10, BEHAVIOUR=behaviour)
        == expected
    )


def test_a_set_is_read_from_its_field_or_found():
    random = np.random.default_rng(0)
    columns = {"strike": random.normal([20] * 30 + [120] * 15, 3), "dip": random.normal(60, 3, 45)}
    assert selected(layer(columns), SET=2) == list(range(31, 46))
    assert selected(layer(columns | {"Set": [2] * 3 + [1] * 42}), SET=2) == [1, 2, 3]


def test_traces_are_selected_by_their_trend_and_copied():
    traces = layer({}, ["LINESTRING(0 0, 1 9)", "LINESTRING(0 9, 1 0)", "LINESTRING(0 0, 9 1)"])
    results = run("selectbyorientation", INPUT=traces, CENTRE_AZIMUTH=180, OUTPUT="memory:")
    assert sorted(traces.selectedFeatureIds()) == [1, 2]
    assert read_layer(results["OUTPUT"]).Azimuth.tolist() == pytest.approx([6.34, 173.66], abs=0.01)


def test_lassoed_poles_select_their_stations_and_no_others(joints):
    net = run("stereoplot", INPUT=joints, NET_POINTS="memory:")["NET_POINTS"]
    net.selectByExpression('"Dip_Angle" = 85')
    assert selected(joints, NET=net) == [1, 3]
    other = layer({"strike": [1] * 5, "dip": [2] * 5})
    assert "does not show" in refusal("selectbyorientation", INPUT=other, NET=net)
    assert "not a net" in refusal("selectbyorientation", INPUT=joints, NET=other)
    assert "the net itself" in refusal("selectbyorientation", INPUT=net, NET=net)
