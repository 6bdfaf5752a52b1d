import numpy as np
import pytest

from lithoscope.tests.support import (
    Log,
    layer,
    read_layer,
    refusal,
    run,
    write_minerals,
    write_stack,
)

ROWS, COLUMNS = np.indices((40, 60)).astype(np.float32)


@pytest.fixture
def ramps(tmp_path):
    return write_stack(tmp_path / "stack.tif", {"Mn": COLUMNS, "Mg": ROWS}, 1000)


def profile_of(stack, *lines, **parameters):
    return read_layer(run("profile", INPUT=stack, LINES=layer({}, lines), **parameters)["OUTPUT"])


def test_a_bent_line_reads_the_pixels_under_it(ramps, tile_size):
    tile_size(16)
    table = profile_of(ramps, "LINESTRING (10.5 -5.5, 20.5 -5.5, 20.5 -25.5)")
    assert table["distance"].tolist() == list(range(31))
    assert table.Mn.tolist() == [*range(10, 20), *[20] * 21]
    assert table.Mg.tolist() == [*[5] * 10, *range(5, 26)]
    assert table.geometry[30].coords[0] == (20.5, -25.5)


def test_a_strip_averages_across_the_line(ramps):
    table = profile_of(ramps, "LINESTRING (10.5 -5.5, 20.5 -5.5)", WIDTH=5)
    assert table[["Mg", "pixels", "Mn_sd"]].drop_duplicates().to_numpy().tolist() == [[5, 5, 0]]
    assert table.Mg_sd.tolist() == pytest.approx([np.sqrt(2.5)] * 11)
    slanted = profile_of(ramps, "LINESTRING (10 -8, 42 -32)", WIDTH=9)
    assert slanted.Mn.tolist() == pytest.approx(9.5 + 0.8 * np.arange(41), abs=0.2)


def test_an_inclusion_is_kept_out_of_a_profile_inside_one_mineral(tmp_path):
    names = np.where(COLUMNS < 30, "Grt", "$a_b$")
    names[4, 12] = "Ilm"
    stack = write_stack(tmp_path / "iron.tif", {"Fe": np.where(names == "Grt", 30.0, 45)})
    table = profile_of(
        stack,
        "LINESTRING (10.5 -5.5, 39.5 -5.5)",
        WIDTH=3,
        MINERAL_MAP=write_minerals(tmp_path / "map.tif", names),
        PHASES="Grt",
        PLOT=tmp_path / "plot.svg",
    )
    assert table.mineral.tolist() == ["Grt"] * 20 + ["$a_b$"] * 10
    assert (table.Fe[:20] == 30).all()
    assert table.Fe[20:].isna().all()
    assert table.pixels[2] == 2
    assert "$a_b$" in (tmp_path / "plot.svg").read_text()


def test_lines_off_the_map_are_counted_or_refused(ramps):
    log, far = Log(), "LINESTRING (100 5, 200 5)"
    table = profile_of(ramps, "LINESTRING (-4.5 -5.5, 2.5 -5.5)", far, log=log)
    assert table["distance"].tolist() == [5, 6, 7]
    assert "1 lines" in log.warnings
    assert "No line crosses" in refusal("profile", INPUT=ramps, LINES=layer({}, [far]))
