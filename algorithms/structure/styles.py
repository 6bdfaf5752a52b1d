"""Map styles for averages that are not attitudes."""

from __future__ import annotations

from qgis.core import (
    Qgis,
    QgsFillSymbol,
    QgsGraduatedSymbolRenderer,
    QgsMarkerSymbol,
    QgsProperty,
    QgsRendererRange,
    QgsSimpleMarkerSymbolLayer,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

_SPREADS = {
    (0, 10): "#fffdf0",
    (10, 20): "#fff3c4",
    (20, 30): "#fedf91",
    (30, 45): "#fdbf6f",
    (45, 90): "#f29a54",
}


def dispersion_style(layer: QgsVectorLayer) -> None:
    """Pale where the attitudes agree, so that symbols can be read on top."""
    ranges = [
        QgsRendererRange(
            low,
            high,
            QgsFillSymbol.createSimple(
                {"color": colour, "outline_color": "#bbbbbb", "outline_width": "0.1"}
            ),
            f"Spread {low}–{high}°",
        )
        for (low, high), colour in _SPREADS.items()
    ]
    layer.setRenderer(QgsGraduatedSymbolRenderer("spread", ranges))


def trend_style(layer: QgsVectorLayer) -> None:
    """A bar along the mean trend, longer where the traces are more nearly parallel."""
    bar = QgsSimpleMarkerSymbolLayer(Qgis.MarkerShape.Line, 6)
    bar.setStrokeColor(QColor("#b2182b"))
    bar.setStrokeWidth(0.7)
    symbol = QgsMarkerSymbol([bar])
    symbol.setDataDefinedAngle(QgsProperty.fromField("Azimuth"))
    symbol.setDataDefinedSize(QgsProperty.fromExpression('2 + 10 * ("e1" - "e2")'))
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
