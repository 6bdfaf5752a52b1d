"""Naming the minerals of a megapixel, against X-Min Learn's k-NN recipe given its training."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..race import Race, run
from .classification import BASELINE, SHARE, megapixel


def races(folder: Path) -> Iterator[Race]:
    stack, _, recipe = megapixel(folder)
    outputs = {"OUTPUT": folder / "named.tif", "CONFIDENCE": folder / "confidence.tif"}
    ours = partial(run, "identifyminerals", INPUT=stack, **outputs)
    job = "identifyminerals, 1 megapixel x 10 bands, file to file"
    yield Race(job, ours, BASELINE, recipe, 5, SHARE)
