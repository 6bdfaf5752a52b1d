"""One headless QGIS, with the plugin loaded, for the whole test run."""

import pytest

from lithoscope.core.rasters import tiles
from lithoscope.tools.headless import start_qgis

start_qgis()


@pytest.fixture
def tile_size(monkeypatch):
    """Call it with a size to cut rasters into tiles that small."""
    return lambda size: monkeypatch.setattr(tiles, "TILE_SIZE", size)
