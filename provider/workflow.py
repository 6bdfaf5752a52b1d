"""A shipped workflow: a model whose id is its file's name, and whose title is its own."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingModelAlgorithm,
    QgsProcessingOutputLayerDefinition,
)
from qgis.PyQt.QtGui import QIcon

from ..algorithms.framework.algorithm import ICONS
from ..algorithms.framework.desktop import offer_layers


class Workflow(QgsProcessingModelAlgorithm):
    """A plain model has a single name, which serves as both id and title."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self.fromFile(str(path))
        self.setSourceFilePath(str(path))
        for output in self.destinationParameterDefinitions():  # these come with their steps' help
            output.setHelp(self.helpContent()[output.name()])

    def createInstance(self) -> Workflow:
        return Workflow(self._path)

    def name(self) -> str:
        return self._path.stem

    def groupId(self) -> str:
        return "workflows"

    def svgIconPath(self) -> str:
        return str(ICONS / "workflows.svg")

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def createCustomParametersWidget(self, parent: object = None) -> None:
        offer_layers(self)

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        """A step protects its own inputs, but does not know those of the other steps."""
        inputs = {
            Path(layer.source().partition("|")[0]).resolve()
            for own in self.parameterDefinitions()
            if own.type() in ("raster", "multilayer", "source")
            for layer in self.parameterAsLayerList(parameters, own.name(), context)
        }
        for output in self.destinationParameterDefinitions():
            given = parameters.get(output.name())
            if isinstance(given, QgsProcessingOutputLayerDefinition):
                given = given.sink.staticValue()
            if given and Path(str(given)).resolve() in inputs:
                return False, f"{output.description()}: {given} is also an input. Choose another."
        return super().checkParameterValues(parameters, context)
