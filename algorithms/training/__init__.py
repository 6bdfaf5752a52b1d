"""Datasets and models."""

from ..framework import Algorithm
from .balancedataset import BalanceDataset
from .builddataset import BuildDataset
from .describemodel import DescribeModel
from .importmodel import ImportModel
from .mergedatasets import MergeDatasets
from .splitdataset import SplitDataset
from .subsampledataset import SubsampleDataset
from .testmodel import TestModel
from .trainmodel import TrainModel

NAME = "Training"
ALGORITHMS: list[type[Algorithm]] = [
    BuildDataset,
    SubsampleDataset,
    MergeDatasets,
    SplitDataset,
    BalanceDataset,
    TrainModel,
    TestModel,
    DescribeModel,
    ImportModel,
]
