"""Lithoscope: structural geology and mineral maps as QGIS Processing algorithms."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .provider.plugin import Plugin


def classFactory(iface: object) -> Plugin:
    """The entry point that QGIS calls. The import is late so that `core` works without QGIS."""
    from .provider.plugin import Plugin

    return Plugin()
