"""The plugin: it adds the provider to Processing, and nothing else."""

from __future__ import annotations

from qgis.core import QgsApplication

from .provider import Provider


class Plugin:
    def __init__(self) -> None:
        self._provider: Provider | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)
            self._provider.refreshAlgorithms()

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider("lithoscope")
        self._provider = None
