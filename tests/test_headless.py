import subprocess
import sys


def test_proj_downloads_no_grids_in_the_tests_or_their_subprocesses():
    ask = "import pyproj.network as network; print(network.is_network_enabled())"
    assert subprocess.check_output([sys.executable, "-c", ask], text=True).strip() == "False"
