"""Checking the installation, and data to try it on."""

from ..framework import Algorithm
from .checksetup import CheckSetup

NAME = "Set-up"
ALGORITHMS: list[type[Algorithm]] = [CheckSetup]
