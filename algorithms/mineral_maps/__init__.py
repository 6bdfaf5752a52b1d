"""Importing, counting, refining and exporting mineral maps."""

from ..framework import Algorithm
from .modefilter import ModeFilter
from .refinephase import RefinePhase

NAME = "Mineral maps"
ALGORITHMS: list[type[Algorithm]] = [
    ModeFilter,
    RefinePhase,
]
