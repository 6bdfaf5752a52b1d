"""Importing, counting, refining and exporting mineral maps."""

from ..framework import Algorithm

NAME = "Mineral maps"
ALGORITHMS: list[type[Algorithm]] = []
