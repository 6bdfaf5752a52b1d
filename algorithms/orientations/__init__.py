"""Stereoplots, roses, sets and their statistics."""

from ..framework import Algorithm

NAME = "Orientations"
ALGORITHMS: list[type[Algorithm]] = []
