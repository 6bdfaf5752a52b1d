"""Importing, exploring and combining element maps."""

from ..framework import Algorithm
from .elementratio import ElementRatio
from .hydraulicityindex import HydraulicityIndex

NAME = "X-ray maps"
ALGORITHMS: list[type[Algorithm]] = [
    ElementRatio,
    HydraulicityIndex,
]
