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
    QgsProcessingUtils,
    QgsProject,
    QgsRasterLayer,
)
from qgis.PyQt.QtCore import Qt, QTimer, QUrl
from qgis.PyQt.QtGui import QImage

OFFERS = "lithoscope_offers"  # in a parameter's metadata: the kind of raster that it takes
FOLDED = "lithoscope/folded"  # a property of a layer whose legend is too tall to show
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


def offer_layers(algorithm: QgsProcessingAlgorithm) -> None:
    """Start each required input on the active layer, or else the topmost, of the right kind.

    QGIS would offer the active layer or nothing: a mineral map to be classified, and no areas.
    """
    project = QgsProject.instance()
    layers = [node.layer() for node in project.layerTreeRoot().findLayers()]
    layers = [utils.iface.activeLayer(), *layers] if is_running() else []
    for definition in algorithm.parameterDefinitions():
        suitable = []
        if kind := definition.metadata().get(OFFERS):
            suitable = [layer for layer in layers if _kind_of(layer) == kind]
        elif definition.type() in ("source", "vector"):
            fitting = QgsProcessingUtils.compatibleVectorLayers(project, definition.dataTypes())
            suitable = [layer for layer in layers if layer in fitting]
        if suitable and not definition.flags() & Qgis.ProcessingParameterFlag.Optional:
            definition.setGuiDefaultValueOverride(suitable[0].id())


def arrange_layers(algorithm: QgsProcessingAlgorithm, context: QgsProcessingContext) -> None:
    """From the top: vector layers as declared, rasters in reverse, then a confidence map.

    So the main layer becomes the active one, and a raster that was asked for is not hidden.
    """
    outputs = [output.name() for output in algorithm.outputDefinitions()]
    for source in context.layersToLoadOnCompletion():
        details = context.layerToLoadOnCompletionDetails(source)
        if (name := details.outputName) in outputs and not details.postProcessor():
            is_raster = source.lower().endswith((".tif", ".tiff"))
            key = 100 + outputs.index(name) if is_raster else 300 - outputs.index(name)
            details.layerSortKey = 1 if "CONFIDENCE" in name else key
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
        if node := QgsProject.instance().layerTreeRoot().findLayer(layer):
            is_confidence = _kind_of(layer) == "confidence"
            node.setExpanded(not (is_confidence or layer.customProperty(FOLDED)))
            node.setItemVisibilityChecked(not is_confidence)  # it would cover the element maps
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
        if project.crs().mapUnits() != Qgis.DistanceUnit.Millimeters:
            project.setCrs(layer.crs())
            utils.iface.mapCanvas().zoomToFullExtent()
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
