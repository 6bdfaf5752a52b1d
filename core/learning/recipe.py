"""The settings of one training."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """No `hidden_sizes` is softmax regression. 0 `epochs` stops by itself; 0 `batch_size` is all rows.

    `roots` takes the square root of each band first. X-Min Learn does not.
    """

    degree: int = 2
    hidden_sizes: tuple[int, ...] = ()
    roots: bool = True
    optimizer: str = "Adam"
    learning_rate: float = 0.02
    weight_decay: float = 0.0
    momentum: float = 0.99
    epochs: int = 0
    batch_size: int = 1024
    class_weights: str = "None"
    seed: int = 0
    gpu: bool = False
