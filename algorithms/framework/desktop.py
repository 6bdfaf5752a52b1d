"""What only the desktop needs: the layers that a dialog offers, and how results are shown."""

from __future__ import annotations

import time
from html import escape
from pathlib import Path
from typing import ClassVar

from qgis import utils
from qgis.core import (
    Qgis,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingParameterDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsRasterLayer,
)
from qgis.PyQt.QtCore import Qt, QTimer, QUrl
from qgis.PyQt.QtGui import QImage

FIGURE_ENDINGS = (".png", ".pdf", ".svg")
_PREVIEW_SIZE = 370, 340


def is_running() -> bool:
    return utils.iface is not None


def _kind_of(layer: QgsMapLayer | None) -> str:
    if not isinstance(layer, QgsRasterLayer) or layer.providerType() != "gdal":
        return ""
    first = layer.bandName(1).rpartition(": ")[2]
    if layer.bandCount() == 1:
        return {"Mineral": "mineral map", "Confidence": "confidence"}.get(first, "")
    is_picture = layer.dataProvider().colorInterpretation(1) == (
        Qgis.RasterColorInterpretation.RedBand
    )
    return "" if is_picture else "stack"


def offer_layer(definition: QgsProcessingParameterDefinition, kind: str) -> None:
    """Start a dialog on the active layer if it is of this kind, or else the topmost that is.

    QGIS would offer the active raster whatever it holds, such as a mineral map to be classified.
    """
    layers = [node.layer() for node in QgsProject.instance().layerTreeRoot().findLayers()]
    for layer in [utils.iface.activeLayer(), *layers]:
        if _kind_of(layer) == kind:
            definition.setGuiDefaultValueOverride(layer.id())
            return


def arrange_layers(algorithm: QgsProcessingAlgorithm, context: QgsProcessingContext) -> None:
    """Stack a run's layers as declared, later ones on top, but none hidden under a raster.

    A confidence map goes beneath the mineral map that it describes.
    """
    outputs = [output.name() for output in algorithm.outputDefinitions()]
    for source in context.layersToLoadOnCompletion():
        details = context.layerToLoadOnCompletionDetails(source)
        if (name := details.outputName) in outputs and not details.postProcessor():
            is_raster = source.lower().endswith((".tif", ".tiff"))
            level = 1 if "CONFIDENCE" in name else 2 if is_raster else 3
            details.layerSortKey = 100 * level + outputs.index(name)
            details.setPostProcessor(_Opened())


class _Opened(QgsProcessingLayerPostProcessorInterface):
    """Finishes a layer once it is in the project."""

    waiting: ClassVar[list[_Opened]] = []  # QGIS skips one that Python has let go of

    def __init__(self) -> None:
        super().__init__()
        self.waiting.append(self)

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        self.waiting.remove(self)
        # Processing ignores the style beside a file, and keeps showing a file that it replaced.
        layer.reload()
        if layer.providerType() == "gdal":
            layer.setDataSource(layer.source(), layer.name(), "gdal", True)
        elif layer.providerType() == "ogr":
            layer.updateFields()
            layer.loadDefaultStyle()
        layer.triggerRepaint()
        kind = _kind_of(layer)
        if kind and (node := QgsProject.instance().layerTreeRoot().findLayer(layer)):
            node.setExpanded(kind != "confidence")
            node.setItemVisibilityChecked(kind != "confidence")  # it would cover the element maps
        if _is_thin_section(layer):
            _measure_in_millimetres(layer, feedback)


def _is_thin_section(layer: QgsMapLayer) -> bool:
    return bool(layer.crs().mapUnits() == Qgis.DistanceUnit.Millimeters)


def _measure_in_millimetres(layer: QgsMapLayer, feedback: QgsProcessingFeedback) -> None:
    """A new project measures in metres, on the ellipsoid, where a grain is 0.000 m long."""
    project = QgsProject.instance()
    placed = [other for other in project.mapLayers().values() if other.crs().isValid()]
    if not all(map(_is_thin_section, placed)):
        if project.crs().mapUnits() != Qgis.DistanceUnit.Millimeters:
            feedback.pushWarning(
                f"{layer.name()} is a thin section, too small to see on this project's map. "
                "Open it in a new project."
            )
    elif project.distanceUnits() == Qgis.DistanceUnit.Meters:
        project.setDistanceUnits(Qgis.DistanceUnit.Millimeters)
        project.setAreaUnits(Qgis.AreaUnit.SquareMillimeters)
        # After the project has taken its first layer's CRS, and the ellipsoid with it.
        QTimer.singleShot(0, lambda: project.setEllipsoid("NONE"))


def show_figures(
    algorithm: QgsProcessingAlgorithm, figures: dict[str, Path], feedback: QgsProcessingFeedback
) -> None:
    """Put figures in the log and the Results Viewer, where Processing lists only web pages."""
    from processing.core.ProcessingResults import resultsList

    for label, path in reversed(figures.items()):  # the main one last, where the log stops
        resultsList.addResult(algorithm.icon(), label, time.localtime(), str(path))
        link = escape(QUrl.fromLocalFile(str(path)).toString())
        html = f'<a href="{link}">{escape(label)}: open at full size{_preview(path)}</a>'
        feedback.pushFormattedMessage(html, f"{label}: {path}")


def _preview(path: Path) -> str:
    """A small copy, as the log would scale the figure itself without smoothing it."""
    image = QImage(str(path))
    if image.isNull():  # a PDF
        return ""
    small = QgsProcessingUtils.generateTempFilename("preview.png")
    smooth = Qt.TransformationMode.SmoothTransformation
    image.scaled(*_PREVIEW_SIZE, Qt.AspectRatioMode.KeepAspectRatio, smooth).save(small)
    return f'<br><img src="{escape(QUrl.fromLocalFile(small).toString())}">'
