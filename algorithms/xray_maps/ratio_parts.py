"""What Element ratio and Hydraulicity index share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import (
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsRasterLayer,
    QgsSingleBandPseudoColorRenderer,
)
from qgis.PyQt.QtGui import QColor

from .. import framework as ui

if TYPE_CHECKING:
    from ...core.rasters.stack import Stack

_VIRIDIS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")


def median_size(default: int) -> ui.Parameter[int]:
    return ui.odd_integer(
        "Median filter size",
        default,
        maximum=101,
        help="Width in pixels of the window that evens out noise; 1 for none. Pixels outside the "
        "chosen phases never enter it.",
    )


def optional_mask() -> ui.Parameter[Stack | None]:
    return ui.stack("Mask", help="Limits the result to a mask's inside.").optional().advanced()


def save_colour_ramp(path: Path, limits: tuple[float, float]) -> None:
    """Style a raster between two values. By default a ratio's extremes would hide all the rest."""
    low, high = limits if limits[0] < limits[1] else (limits[0] - 0.5, limits[1] + 0.5)
    first, *middle, last = map(QColor, _VIRIDIS)
    stops = [QgsGradientStop(i / (len(middle) + 1), colour) for i, colour in enumerate(middle, 1)]
    layer = QgsRasterLayer(str(path), path.stem, "gdal", QgsRasterLayer.LayerOptions(False))
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1)
    renderer.setClassificationMin(low)
    renderer.setClassificationMax(high)
    renderer.createShader(QgsGradientColorRamp(first, last, False, stops))
    layer.setRenderer(renderer)
    layer.saveNamedStyle(str(path.with_suffix(".qml")))
