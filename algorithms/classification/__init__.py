"""From element maps to a mineral map."""

from ..framework import Algorithm

NAME = "Classification"
ALGORITHMS: list[type[Algorithm]] = []
