"""Synthetic input files of a given size, each made when it is first asked for."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Input:
    """A recipe for a file or folder: `make(path, inputs)` writes it, at `inputs.size`."""

    name: str
    make: Callable[[Path, Inputs], object]


def recipe(suffix: str = "") -> Callable[[Callable[[Path, Inputs], object]], Input]:
    """Turn a function into an `Input` whose file is named after it."""
    return lambda make: Input(make.__name__ + suffix, make)


@dataclass(frozen=True)
class Inputs:
    """`inputs[stack]` is the path of a stack of `size` pixels, kept under `root`."""

    root: Path
    size: int

    def __getitem__(self, wanted: Input) -> Path:
        path = self.root / str(self.size) / wanted.name
        if not path.exists():
            draft = path.parent / f"unfinished-{wanted.name}"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            wanted.make(draft / wanted.name, self)
            for part in draft.iterdir():
                part.replace(path.parent / part.name)
            draft.rmdir()
        return path

    def at_most(self, size: int) -> Inputs:
        return Inputs(self.root, min(self.size, size))
