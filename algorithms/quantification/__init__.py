"""Grains and chemistry."""

from ..framework import Algorithm
from .extractgrains import ExtractGrains

NAME = "Quantification"
ALGORITHMS: list[type[Algorithm]] = [ExtractGrains]
