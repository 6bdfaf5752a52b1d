import numpy as np
import pytest
from sklearn import metrics
from sklearn.cluster import KMeans

from lithoscope.core.synthetic.schist import garnet_schist
from lithoscope.tests import support
from lithoscope.tests.algorithms.training.rocks import rock
from lithoscope.tests.support import Log, read_layer, read_minerals, read_stack, refusal, run
from lithoscope.tools import real_data
from lithoscope.tools.benchmarks.clustering import match

METHODS = ["Contextual", "K-means", "Gaussian mixture", "Mean shift"]


@pytest.fixture(scope="module")
def schist(tmp_path_factory):
    section = garnet_schist((300, 400), seed=5)
    path = support.write_stack(tmp_path_factory.mktemp("schist") / "schist.tif", section.maps)
    return path, np.array(section.names)[section.truth]


@pytest.fixture
def five(tmp_path):
    maps, truth = rock()
    return support.write_stack(tmp_path / "five.tif", maps), truth


def clusters(stack, **parameters):
    return read_minerals(run("clusterpixels", INPUT=stack, **parameters)["OUTPUT"])


def test_the_default_finds_rutile_and_apatite_in_noisy_counts_and_names_them(schist, tmp_path):
    stack, truth = schist
    results = support.qgis_process(
        "clusterpixels", INPUT=stack, USE_NAMES="true", OUTPUT=tmp_path / "map.tif"
    )
    found = read_minerals(results["OUTPUT"])
    assert results["COUNT"] == 10
    assert np.mean(truth == "Rt") < 0.001
    assert np.mean(found == truth) > 0.975
    for rare in ("Rt", "Ap"):
        assert metrics.f1_score(truth.ravel() == rare, found.ravel() == rare) > 0.9
    assert match(clusters(stack, METHOD="K-means", CLUSTERS=10), truth).agreement < 0.9


@support.needs_data
def test_the_default_agrees_with_the_authors_map_better_than_k_means(tmp_path):
    stack = support.write_stack(tmp_path / "s.tif", real_data.element_maps("PAL12a_1"))
    reference = real_data.authors_map("PAL12a_1")
    ours, plain = (match(clusters(stack, METHOD=m, CLUSTERS=10), reference) for m in METHODS[:2])
    assert ours.agreement > max(0.88, plain.agreement + 0.1)
    assert ours.found > plain.found


@pytest.mark.parametrize("count", [0, 5])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_separates_five_minerals_the_largest_first(five, method, count):
    stack, truth = five
    results = run(
        "clusterpixels", INPUT=stack, METHOD=method, CLUSTERS=count, CONFIDENCE="TEMPORARY_OUTPUT"
    )
    found = read_minerals(results["OUTPUT"])
    assert results["COUNT"] == 5
    assert match(found, truth).agreement > 0.995
    assert np.sum(found == "Cluster 1") > np.sum(found == "Cluster 5")
    assert np.median(read_stack(results["CONFIDENCE"])["Confidence"]) > 0.95


@pytest.mark.parametrize("count", [2, 8])
@pytest.mark.parametrize("method", METHODS)
def test_the_number_of_clusters_is_the_one_given(five, method, count):
    assert len(np.unique(clusters(five[0], METHOD=method, CLUSTERS=count))) == count


def test_k_means_has_the_inertia_of_scikit_learn_on_every_pixel(schist):
    pixels = np.array([band.ravel() for band in read_stack(schist[0]).values()]).T
    pixels = (pixels - pixels.mean(axis=0)) / pixels.std(axis=0)
    found = clusters(schist[0], METHOD="K-means", CLUSTERS=13).ravel()
    ours = sum(
        pixels[found == name].var(axis=0).sum() * np.sum(found == name) for name in set(found)
    )
    assert ours < 1.02 * KMeans(13, random_state=0).fit(pixels).inertia_


def test_the_table_and_scores_equal_scikit_learns(tmp_path):
    maps, _ = rock(size=48, gain=0.2)
    results = run(
        "clusterpixels",
        INPUT=support.write_stack(tmp_path / "s.tif", maps),
        CLUSTERS=3,
        METHOD="K-means",
        TABLE="memory:",
        REPORT=tmp_path / "report.html",
    )
    found = read_minerals(results["OUTPUT"]).ravel()
    raw = np.array([band.ravel() for band in maps.values()], float).T
    pixels = (raw - raw.mean(axis=0)) / raw.std(axis=0)
    for name, score in [
        ("SILHOUETTE", metrics.silhouette_score),
        ("CALINSKI_HARABASZ", metrics.calinski_harabasz_score),
        ("DAVIES_BOULDIN", metrics.davies_bouldin_score),
    ]:
        assert results[name] == pytest.approx(score(pixels, found), rel=1e-3)
    for row in read_layer(results["TABLE"]).itertuples():
        own = raw[found == row.cluster, 0]
        assert (row.pixels, row.mean_Si, row.sd_Si) == pytest.approx(
            (len(own), own.mean(), own.std())
        )
    report = (tmp_path / "report.html").read_text()
    assert report.count("<img") == 2
    assert "Davies-Bouldin" in report


def test_the_table_suggests_minerals_and_the_map_keeps_its_numbers(schist):
    results = run("clusterpixels", INPUT=schist[0], TABLE="memory:")
    table, found = read_layer(results["TABLE"]), read_minerals(results["OUTPUT"])
    for row in table.itertuples():
        assert np.mean(schist[1][found == row.cluster] == row.suggested) > 0.85


def test_coordinates_divide_what_composition_cannot(tmp_path):
    maps = {"Si": np.full((20, 60), 50, np.uint8), "Al": np.full((20, 60), 9, np.uint8)}
    stack, log = support.write_stack(tmp_path / "s.tif", maps), Log()
    assert set(clusters(stack, METHOD="K-means", CLUSTERS=4, log=log).ravel()) == {"Cluster 1"}
    assert "Of the 4 clusters asked for, 1 were found" in log.warnings
    found = clusters(stack, METHOD="K-means", CLUSTERS=4, COORDINATES=True)
    assert len({found[row, column] for row in (0, -1) for column in (0, -1)}) == 4


@pytest.mark.parametrize("method", METHODS)
def test_tiles_and_threads_change_nothing(five, method, tile_size, monkeypatch):
    before = clusters(five[0], METHOD=method, CLUSTERS=7)
    tile_size(32)
    monkeypatch.setenv("LITHOSCOPE_THREADS", "1")
    assert (clusters(five[0], METHOD=method, CLUSTERS=7) == before).all()


@pytest.mark.parametrize("method", METHODS)
def test_constant_bands_gaps_and_odd_band_names_do_no_harm(tmp_path, method):
    maps, truth = rock()
    bands = dict(zip(support.ODD_NAMES, [*maps.values(), np.full(truth.shape, 7)], strict=False))
    bands = {name: band.astype(np.float32) / 3 for name, band in bands.items()}
    bands["=1+1"][:10] = np.nan
    stack, report = support.write_stack(tmp_path / "s.tif", bands), tmp_path / "r.html"
    found = clusters(stack, METHOD=method, CLUSTERS=5, REPORT=report)
    assert (found[:10] == "").all()
    assert match(found[10:], truth[10:]).agreement > 0.99
    assert "&lt;b&gt;x&lt;/b&gt;" in report.read_text()


@pytest.mark.parametrize("method", METHODS)
def test_a_uniform_stack_is_one_cluster_and_an_empty_one_is_refused(tmp_path, method):
    flat = support.write_stack(tmp_path / "flat.tif", {"Si": np.full((20, 20), 3, np.uint8)})
    results = run("clusterpixels", INPUT=flat, METHOD=method, REPORT=tmp_path / "r.html")
    assert (results["COUNT"], results["SILHOUETTE"]) == (1, None)
    empty = support.write_stack(tmp_path / "empty.tif", {"Si": np.full((20, 20), np.nan)})
    assert "empty.tif" in refusal("clusterpixels", INPUT=empty, METHOD=method)


@pytest.mark.parametrize("method", METHODS)
def test_four_pixels_are_enough(tmp_path, method):
    stack = support.write_stack(tmp_path / "s.tif", {"Si": np.array([[1, 2, 90, 91]], np.uint8)})
    found = clusters(stack, METHOD=method, CLUSTERS=2)[0]
    assert found[0] == found[1] != found[2] == found[3]


@pytest.mark.parametrize(
    ("grain", "gain", "is_alone"), [(1, 1, True), (2, 1, True), (4, 1, False), (16, 0.02, False)]
)
def test_pixels_are_judged_alone_only_where_grains_are_too_fine(tmp_path, grain, gain, is_alone):
    (maps, truth), log = rock(grain=grain, gain=gain), Log()
    found = clusters(support.write_stack(tmp_path / "s.tif", maps), CLUSTERS=5, log=log)
    assert ("under three pixels wide" in log.warnings) == is_alone
    assert match(found, truth).agreement > (0.99 if gain == 1 else 0.75)


def test_a_dummy_band_is_left_out(five):
    with_dummy = run("dummymap", INPUT=five[0], NAME="Mn")["OUTPUT"]
    table = read_layer(run("clusterpixels", INPUT=with_dummy, TABLE="memory:")["TABLE"])
    assert "mean_Si" in table
    assert "mean_Mn" not in table
