"""Layers of training areas: their field, and a style that suits drawing on a map."""

from __future__ import annotations

from qgis.core import (
    QgsDefaultValue,
    QgsEditorWidgetSetup,
    QgsExpression,
    QgsFillSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsSingleSymbolRenderer,
    QgsSymbolLayer,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ...core.minerals.library import load_library

CLASS_FIELD = "Class"


def _colour_expression() -> str:
    """The library's colour for the name typed, so that a new class needs no new legend entry."""
    pairs = (
        f"{QgsExpression.quotedString(name.lower())},'{mineral.colour}'"
        for mineral in load_library()
        if mineral.colour
        for name in (mineral.symbol, mineral.name, *mineral.synonyms)
    )
    name = f"lower(trim({QgsExpression.quotedColumnRef(CLASS_FIELD)}))"
    other = f"color_hsv(ascii(md5({name})) * 47 % 360, 60, 95)"
    return f"coalesce(map_get(map({','.join(pairs)}), {name}), {other}, 'white')"


def style_areas(layer: QgsVectorLayer) -> None:
    """Each area in its mineral's colour and labelled. The form completes names already used."""
    symbol = QgsFillSymbol.createSimple(
        {"color": "255,255,255,140", "outline_color": "white", "outline_width": "0.4"}
    )
    fill = f"set_color_part({_colour_expression()}, 'alpha', 190)"
    symbol.symbolLayer(0).setDataDefinedProperty(
        QgsSymbolLayer.Property.FillColor, QgsProperty.fromExpression(fill)
    )
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))

    labels = QgsPalLayerSettings()
    labels.fieldName = CLASS_FIELD
    labels.dist = 2
    text = labels.format()
    text.setSize(8)
    text.buffer().setEnabled(True)
    text.buffer().setSize(0.7)
    text.buffer().setColor(QColor("white"))
    labels.setFormat(text)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(True)

    for name, widget in ((CLASS_FIELD, "UniqueValues"), ("fid", "Hidden")):
        if (index := layer.fields().lookupField(name)) >= 0:
            layer.setEditorWidgetSetup(index, QgsEditorWidgetSetup(widget, {"Editable": True}))
    # The form would otherwise start with the word NULL in its box.
    layer.setDefaultValueDefinition(layer.fields().lookupField(CLASS_FIELD), QgsDefaultValue("''"))
