"""From element maps to a mineral map."""

from ..framework import Algorithm
from .classifyfromareas import ClassifyFromAreas

NAME = "Classification"
ALGORITHMS: list[type[Algorithm]] = [
    ClassifyFromAreas,
]
