"""Datasets and models."""

from ..framework import Algorithm

NAME = "Training"
ALGORITHMS: list[type[Algorithm]] = []
