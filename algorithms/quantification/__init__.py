"""Grains and chemistry."""

from ..framework import Algorithm

NAME = "Quantification"
ALGORITHMS: list[type[Algorithm]] = []
