"""Importing, exploring and combining element maps."""

from ..framework import Algorithm

NAME = "X-ray maps"
ALGORITHMS: list[type[Algorithm]] = []
