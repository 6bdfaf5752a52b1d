"""What many tests share: running algorithms, and small files to run them on."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import processing
import pytest
import shapely
from qgis.core import (
    QgsFeature,
    QgsField,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QMetaType, QVariant

from lithoscope.core.rasters.grid import Grid
from lithoscope.core.rasters.legend import UNCLASSIFIED_NAME, Legend
from lithoscope.core.rasters.mineral_map import MineralMap
from lithoscope.core.rasters.stack import Band, Stack
from lithoscope.core.rasters.tiles import Tile
from lithoscope.core.rasters.writers import mineral_map_writer, stack_writer
from lithoscope.tools.real_data import DATA

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")

ODD_NAMES = ["<b>x</b>", "=1+1", "$a_b$", "../x", "NA", "007", "Гранат"]


class Log(QgsProcessingFeedback):
    """Pass as `log=` to `run`, then look in `text` (everything) or `warnings`."""

    def __init__(self):
        super().__init__()
        self.text, self.warnings = "", ""

    def pushInfo(self, info):
        self.text += info + "\n"

    def pushWarning(self, warning):
        self.text += warning + "\n"
        self.warnings += warning + "\n"


def _plain(value):
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def run(algorithm, log=None, **parameters):
    """`processing.run`, taking paths. Required outputs that are left out are temporary."""
    parameters = {name: _plain(value) for name, value in parameters.items()}
    return processing.run(f"lithoscope:{algorithm}", parameters, feedback=log or Log())


def refusal(algorithm, **parameters):
    """The message with which an algorithm refuses to run."""
    with pytest.raises(QgsProcessingException) as caught:
        run(algorithm, **parameters)
    assert "Traceback" not in str(caught.value), str(caught.value)
    return str(caught.value)


def qgis_process(algorithm, **parameters):
    """The results of a run on the command line. A list repeats its parameter."""
    arguments = [
        f"{name}={item}"
        for name, value in parameters.items()
        for item in (value if isinstance(value, list) else [value])
    ]
    command = ["qgis_process", "--json", "run", f"lithoscope:{algorithm}", "--", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)["results"]


def _grid(shape, pixel_size):
    height, width = shape
    if pixel_size is None:
        return Grid(width, height)
    return Grid.thin_section(width, height, *np.broadcast_to(pixel_size, 2).tolist())


def write_stack(path, bands, pixel_size=None, unit=""):
    """A stack from {name: array}. With no pixel size, row r lies at y = -r and has no CRS."""
    values = np.stack(list(bands.values()))
    grid = _grid(values.shape[1:], pixel_size)
    with stack_writer(path, grid, [Band(name, unit) for name in bands], values.dtype) as write:
        write(Tile.whole(grid), values)
    return path


def read_stack(path):
    """{name: float array}, with NaN for nodata. Also reads a confidence map."""
    stack = Stack.open(path)
    return dict(zip(stack.names, stack.read(Tile.whole(stack.grid), np.float64), strict=True))


def write_minerals(path, names, pixel_size=None):
    """A mineral map from an array of names: `_ND_` is unclassified, and "" not analysed."""
    distinct, codes = np.unique(np.asarray(names), return_inverse=True)
    legend = Legend.of(str(name) for name in distinct if name not in ("", UNCLASSIFIED_NAME))
    ids = {"": legend.nodata, UNCLASSIFIED_NAME: 0} | {v: k for k, v in legend.names.items()}
    grid = _grid(np.shape(names), pixel_size)
    with mineral_map_writer(path, grid, legend) as write:
        write(Tile.whole(grid), np.array([ids[n] for n in distinct])[codes].reshape(grid.shape))
    return path


def read_minerals(path):
    """A mineral map as an array of names, as `write_minerals` takes them."""
    minerals = MineralMap.open(path)
    legend = minerals.legend
    names = np.array([*map(legend.name, range(legend.nodata)), ""])
    return names[minerals.read(Tile.whole(minerals.grid))]


def layer(columns, geometries=None, crs=""):
    """A memory layer from {field: values}, with shapely or WKT geometries."""
    shapes = [QgsGeometry.fromWkt(str(g)) for g in ([] if geometries is None else geometries)]
    kind = shapes[0].constGet().wktTypeStr().replace(" ", "") if shapes else "None"
    made = QgsVectorLayer(kind, "layer", "memory")
    made.setCrs(type(made.crs())(crs))
    table = pd.DataFrame(columns, index=range(len(shapes)) if shapes else None)
    types = {"i": QMetaType.Type.LongLong, "f": QMetaType.Type.Double}
    made.dataProvider().addAttributes(
        [QgsField(n, types.get(t.kind, QMetaType.Type.QString)) for n, t in table.dtypes.items()]
    )
    made.updateFields()
    features = []
    for index, row in enumerate(table.astype(object).where(table.notna(), None).to_numpy()):
        features.append(QgsFeature(made.fields()))
        features[-1].setAttributes(row.tolist())
        if shapes:
            features[-1].setGeometry(shapes[index])
    made.dataProvider().addFeatures(features)
    return made


def read_layer(source):
    """A layer, or a file that QGIS opens as one, as a data frame with shapely `geometry`."""
    if not isinstance(source, QgsVectorLayer):
        source = QgsVectorLayer(str(source), "output", "ogr")
    assert source.isValid()
    features = list(source.getFeatures())
    rows = [[None if isinstance(v, QVariant) else v for v in f.attributes()] for f in features]
    table = pd.DataFrame(rows, columns=source.fields().names())
    if source.isSpatial():
        table["geometry"] = shapely.from_wkb(
            [bytes(f.geometry().asWkb()) or None for f in features]
        )
    return table
