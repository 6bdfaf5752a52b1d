"""The Processing provider."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsProcessingModelAlgorithm, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..algorithms import ALGORITHMS
from ..algorithms.framework.algorithm import ICONS

WORKFLOWS = Path(__file__).parent / "workflows"


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "lithoscope"

    def name(self) -> str:
        return "Lithoscope"

    def svgIconPath(self) -> str:
        return str(ICONS / "lithoscope.svg")

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def loadAlgorithms(self) -> None:
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())
        for path in sorted(WORKFLOWS.glob("*.model3")):
            workflow = QgsProcessingModelAlgorithm()
            workflow.fromFile(str(path))
            self.addAlgorithm(workflow)
