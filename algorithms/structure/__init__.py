"""Rotations, faults, slopes and the geometry of planes and lines."""

from ..framework import Algorithm

NAME = "Structural analysis"
ALGORITHMS: list[type[Algorithm]] = []
