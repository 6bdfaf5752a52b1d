"""A point layer that draws plots as its markers, shows them as map tips and opens them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsAction,
    QgsCoordinateReferenceSystem,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProcessingUtils,
    QgsProperty,
    QgsRasterMarkerSymbolLayer,
    QgsSingleSymbolRenderer,
    QgsSymbolLayer,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)

from .. import framework as ui
from .attitude_style import haloed_text

if TYPE_CHECKING:
    from ...core.orientations.plot_files import Place

_MARKER_WIDTH = 22  # millimetres


def plot_folder(output: ui.TableOutput) -> Path:
    """Where to write the layer's plots: beside its file, so that they travel with it."""
    if output.staged is None:
        folder = Path(QgsProcessingUtils.generateTempFilename("plots"))
    else:
        folder = output.staged.with_name(f"{output.staged.stem}_plots")
    (folder / "markers").mkdir(parents=True)
    return folder


def write_plot_layer(
    output: ui.TableOutput, plots: Sequence[tuple[Path, Place]], crs: QgsCoordinateReferenceSystem
) -> None:
    """A point for each plot. The plots are in `plot_folder`, and their places are in `crs`."""
    import pandas as pd
    import shapely

    def link(path: Path) -> str:
        return (path.relative_to(output.staged.parent) if output.staged else path).as_posix()

    rows = []
    for path, place in plots:
        marker = path.parent / "markers" / f"{path.stem}.png"
        marker.write_bytes(place.marker)
        rows.append((place.name or path.stem, place.count, link(path), link(marker)))
    output.write(
        pd.DataFrame(rows, columns=["name", "n", "plot", "marker"]),
        [shapely.Point(place.x, place.y) for _, place in plots],
        crs,
        partial(_style, marker=plots[0][1].marker),
    )


def _file(field: str) -> str:
    """An expression for the file that a field names, relative to the layer's own file."""
    beside = f"""file_path(layer_property(@layer, 'path')) || '/' || "{field}\""""
    return f"""if(regexp_match("{field}", '^(/|.:)'), "{field}", {beside})"""


def _style(layer: QgsVectorLayer, marker: bytes) -> None:
    from base64 import b64encode

    # The first plot stands for them all in the legend.
    picture = QgsRasterMarkerSymbolLayer(f"base64:{b64encode(marker).decode()}", _MARKER_WIDTH)
    path = QgsProperty.fromExpression(_file("marker"))
    picture.setDataDefinedProperty(QgsSymbolLayer.Property.Name, path)
    layer.setRenderer(QgsSingleSymbolRenderer(QgsMarkerSymbol([picture])))

    labels = QgsPalLayerSettings()
    labels.fieldName = "name"
    labels.setFormat(haloed_text(9))
    labels.placement = Qgis.LabelPlacement.OverPoint
    labels.yOffset = _MARKER_WIDTH / 2 + 2
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(True)

    # A map tip cannot show a PDF.
    image = f"""if("plot" ILIKE '%.pdf', {_file("marker")}, {_file("plot")})"""
    url = f"replace({image}, array('%', '#', '?', '\"', '&'), array('%25', '%23', '%3F', '%22', '%26'))"
    name = "replace(\"name\", array('&', '<', '>'), array('&amp;', '&lt;', '&gt;'))"
    layer.setDisplayExpression('"name"')
    layer.setMapTipTemplate(
        f"""<b>[% {name} %]</b><br><img height="300" """
        f"""src="file:///[% regexp_replace({url}, '^/', '') %]">"""
    )

    action = QgsAction(Qgis.AttributeActionType.OpenUrl, "Open plot", f"[% {_file('plot')} %]")
    action.setActionScopes({"Canvas", "Feature"})
    layer.actions().addAction(action)
    layer.actions().setDefaultAction("Canvas", action.id())
