"""From element maps to a mineral map."""

from ..framework import Algorithm
from .classifyfromareas import ClassifyFromAreas
from .classifywithmodel import ClassifyWithModel
from .identifyminerals import IdentifyMinerals

NAME = "Classification"
ALGORITHMS: list[type[Algorithm]] = [
    ClassifyFromAreas,
    ClassifyWithModel,
    IdentifyMinerals,
]
