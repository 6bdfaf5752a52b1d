"""Invert maps, Add dummy map and Export maps."""

import numpy as np
import pytest
from scipy import stats

from lithoscope.core.rasters.stack import Band, Stack
from lithoscope.tests.support import ODD_NAMES, Log, read_stack, refusal, run, write_stack

COUNTS = np.random.default_rng(0).integers(20, 250, (100, 120)).astype(np.uint8)


@pytest.mark.parametrize(("full_scale", "top"), [(None, 20 + 249), (255, 255), (4095, 4095)])
def test_inverting_changes_the_named_bands_only(tmp_path, full_scale, top):
    stack = write_stack(tmp_path / "s.tif", {"Si": COUNTS, "Fe": COUNTS}, 5, "counts")
    output = run("invertmaps", INPUT=stack, BANDS="fe", FULL_SCALE=full_scale)["OUTPUT"]
    assert (read_stack(output)["Fe"] == top - COUNTS.astype(int)).all()
    assert (read_stack(output)["Si"] == COUNTS).all()
    before, after = Stack.open(stack), Stack.open(output)
    assert (after.bands, after.grid) == (before.bands, before.grid)


def test_inverting_keeps_gaps_and_refuses_too_small_a_scale(tmp_path):
    stack = write_stack(tmp_path / "s.tif", {"Si": np.array([[-1, 0.5, np.nan, 4]])})
    result = read_stack(run("invertmaps", INPUT=stack)["OUTPUT"])["Si"]
    np.testing.assert_equal(result, [[4, 2.5, np.nan, -1]])
    assert "reaches 4" in refusal("invertmaps", INPUT=stack, FULL_SCALE=1)


def test_a_dummy_is_gamma_noise_fixed_by_its_seed(tmp_path, tile_size):
    si = COUNTS / 7
    si[0] = np.nan
    given = {"INPUT": write_stack(tmp_path / "s.tif", {"Si": si}), "SHAPE": 2, "SCALE": 3}
    first = read_stack(run("dummymap", NAME="Mn, P", **given)["OUTPUT"])
    np.testing.assert_equal(first["Si"], si)
    assert np.isnan(first["Mn"][0]).all()
    mn, p = first["Mn"][1:].ravel(), first["P"][1:].ravel()
    assert stats.kstest(mn, stats.gamma(2, scale=3).cdf).pvalue > 0.01
    assert abs(np.corrcoef(mn, p)[0, 1]) < 0.03
    tile_size(32)
    for seed in (0, 1):
        again = read_stack(run("dummymap", NAME="Mn", SEED=seed, **given)["OUTPUT"])
        assert np.array_equal(again["Mn"], first["Mn"], equal_nan=True) == (seed == 0)


def test_a_dummy_among_counts_is_whole_and_later_results_say_so(tmp_path):
    stack = write_stack(tmp_path / "s.tif", {"Si": COUNTS}, unit="counts")
    output, log = run("dummymap", INPUT=stack, NAME="Mn")["OUTPUT"], Log()
    assert Stack.open(output).source.dataset.dtypes == ("uint8", "uint8")
    assert read_stack(output)["Mn"].mean() == pytest.approx(1.5, abs=0.05)
    inverted = run("invertmaps", INPUT=output, BANDS="Si")["OUTPUT"]
    assert Stack.open(inverted).bands[1] == Band("Mn", "counts", dummy=True)
    run("elementratio", log, INPUT=output, NUMERATOR="Mn", DENOMINATOR="Si")
    assert "noise in place of measurements for Mn" in log.warnings
    assert "already has si" in refusal("dummymap", INPUT=stack, NAME="si")


@pytest.mark.parametrize(
    "values",
    [
        COUNTS,
        COUNTS.astype(np.int32) * 100_001 - 10**7,
        np.where(COUNTS > 240, np.nan, (COUNTS - 99.0) / 7).astype(np.float32),
        np.exp(COUNTS - 99.0),
    ],
    ids=lambda values: values.dtype.name,
)
def test_exported_text_holds_every_value_exactly(tmp_path, tile_size, values):
    tile_size(32)
    run("exportmaps", INPUT=write_stack(tmp_path / "s.tif", {"Si": values}), OUTPUT=tmp_path)
    np.testing.assert_equal(np.loadtxt(tmp_path / "Si.txt", values.dtype), values)


@pytest.mark.parametrize("form", ["Text", "Compressed text"])
def test_exported_maps_import_again_as_the_same_stack(tmp_path, form):
    oxide = np.where(COUNTS > 240, np.nan, (COUNTS - 99.0) / 7).astype(np.float32)
    stack = write_stack(tmp_path / "s.tif", {"BSE": np.float32(COUNTS), "SiO2": oxide})
    run("exportmaps", INPUT=stack, FORMAT=form, OUTPUT=tmp_path / "maps")
    again = run("importmaps", FOLDER=tmp_path / "maps")["OUTPUT"]
    in_single_precision = {name: np.float32(band) for name, band in read_stack(again).items()}
    np.testing.assert_equal(in_single_precision, read_stack(stack))


def test_exported_files_stay_in_their_folder(tmp_path):
    stack = write_stack(tmp_path / "s.tif", dict.fromkeys(ODD_NAMES, np.array([[1.5, np.nan]])))
    run("exportmaps", INPUT=stack, OUTPUT=tmp_path / "maps", FORMAT="Compressed text", MISSING="0")
    assert len(list((tmp_path / "maps").glob("*.gz"))) == len(ODD_NAMES)
    assert np.loadtxt(tmp_path / "maps" / "Гранат.gz").tolist() == [1.5, 0]
