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
    from ...core.rasters.mineral_map import MineralMap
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


def limited(
    stack: Stack, minerals: MineralMap | None, phases: list[str], mask: Stack | None
) -> Stack:
    """The stack with no data outside the phases or the mask."""
    from ...core.rasters.regions import in_mask, in_phases

    if bool(minerals) != bool(phases):
        raise ui.InputError("To work inside phases, choose the mineral map and name the phases.")
    if minerals:
        minerals.grid.require_aligned(stack.grid, minerals.name, stack.name)
        stack = stack.within(in_phases(minerals, phases))
    if mask:
        mask.grid.require_aligned(stack.grid, mask.name, stack.name)
        stack = stack.within(in_mask(mask))
    return stack


def save_colour_ramp(path: Path, limits: tuple[float, float]) -> None:
    """Style a raster between two values. By default a ratio's extremes would hide all the rest."""
    if limits[0] == limits[1]:
        return
    first, *middle, last = map(QColor, _VIRIDIS)
    stops = [QgsGradientStop(i / (len(middle) + 1), colour) for i, colour in enumerate(middle, 1)]
    layer = QgsRasterLayer(str(path), path.stem, "gdal", QgsRasterLayer.LayerOptions(False))
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1)
    renderer.setClassificationMin(limits[0])
    renderer.setClassificationMax(limits[1])
    renderer.createShader(QgsGradientColorRamp(first, last, False, stops))
    layer.setRenderer(renderer)
    layer.saveNamedStyle(str(path.with_suffix(".qml")))
