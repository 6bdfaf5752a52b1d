"""QGIS and Processing without a window, for tests, benchmarks and scripts."""

from __future__ import annotations

import atexit
import functools
import os
from typing import Any

from qgis.core import QgsApplication

import lithoscope


@functools.cache
def start_qgis() -> tuple[QgsApplication, Any]:
    """Start QGIS once, with Processing and the plugin. The cache keeps both alive."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QgsApplication([], True)
    application.initQgis()

    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = lithoscope.classFactory(None)
    plugin.initProcessing()
    atexit.register(plugin.unload)  # while Python can still answer the provider's last calls
    return application, plugin
