"""A file of measurements as a table, with its coordinates if it has any."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import InputError, listing
from ..files.tables import find_column, read_table, to_numbers
from ..progress import Progress
from .notation import each_distinct
from .vectors import Floats

_DEGREES = ("longitude", "long", "lon", "lng"), ("latitude", "lat")
_GRID = (
    ("x", "easting", "east", "utme", "utmx", "xcoord", "pointx"),
    ("y", "northing", "north", "utmn", "utmy", "ycoord", "pointy"),
)


def read_survey(path: Path, progress: Progress | None = None) -> pd.DataFrame:
    """The table, indexed by line, with a name for every column."""
    table = read_table(path, progress=progress).rename_axis("line")
    names = [name.lstrip("#").strip() or "No" if isinstance(name, str) else "" for name in table]
    seen: set[str] = set()
    for position, name in enumerate(names):
        if not name or name.casefold() in seen:
            names[position] = f"{name or 'Column'} {position + 1}"
        seen.add(name.casefold())
    return table.set_axis(names, axis=1)


def coordinates(table: pd.DataFrame, x: str, y: str, name: str) -> tuple[Floats, bool] | None:
    """Each row's x and y (NaN where missing), and whether they are named longitude and latitude."""
    columns = [find_column(table, chosen) for chosen in (x, y)] if x or y else []
    if None in columns:
        raise InputError(
            f"Choose both coordinate columns from those of {name}: {listing(table, 30)}."
        )
    named = [[find_column(table, *words) for words in pair] for pair in (_DEGREES, _GRID)]
    for pair in [columns] if columns else [pair for pair in named if None not in pair]:
        xy = np.stack([to_numbers(table[column]) for column in pair], axis=1)
        if columns or np.isfinite(xy).all(axis=1).any():
            return xy, pair == named[0]
    return None


def with_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Columns that are wholly numbers as numbers. A code such as `007` keeps its column as text."""

    def converted(cells: pd.Series) -> pd.Series:
        numbers, filled = to_numbers(cells), cells != ""
        is_code = each_distinct(cells, lambda text: text[:1] == "0" and text[1:2].isdigit(), bool)
        if is_code.any() or not filled.any() or not (numbers[filled].abs() < 1e15).all():
            return cells
        return numbers.astype("Int64") if (numbers[filled] % 1 == 0).all() else numbers

    return pd.DataFrame({name: converted(table[name]) for name in table})
