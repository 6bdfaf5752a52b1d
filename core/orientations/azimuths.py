"""Reading the azimuths for a rose diagram, from a column or from geometry."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..progress import Progress
from .circular import Azimuths
from .columns import Choices, exact_names, find_azimuth, find_convention, find_type
from .notation import convention_of, each_distinct, read_angles, split_pairs
from .reading import read_types, read_weights
from .rejections import Rejections
from .traces import Geometries, long_axes, segments
from .vectors import Floats, wrap


@dataclass(frozen=True, eq=False)
class Outlines:
    """A line, or a polygon, for each row of a table."""

    shapes: Geometries
    are_lines: bool
    geographic: bool


@dataclass(frozen=True, eq=False)
class RoseData:
    """Azimuths with the type of each, what their weights measure, and the reasons for bad rows."""

    azimuths: Azimuths
    types: NDArray[np.object_]
    quantity: str
    rejected: pd.Series


def read_rose_data(
    table: pd.DataFrame,
    choices: Choices,
    outlines: Outlines | None,
    axial: bool,
    name: str,
    progress: Progress,
) -> RoseData:
    """The azimuths of `outlines`, or else those in the column `choices.azimuth`."""
    if not len(table):
        raise InputError(f"{name} has no rows to read. Check its selection and its filter.")
    choices = exact_names(table, choices, name)
    rejections = Rejections(len(table))
    weights = read_weights(table, choices.weight_field, rejections)
    rows, quantity = np.arange(len(table)), choices.weight_field
    if outlines is None:
        progress.info(f"Azimuths are read from '{choices.azimuth}'.")
        described = choices.azimuth == find_azimuth(table)
        convention = find_convention(table, choices) if described else ""
        degrees = _written(table, choices.azimuth, convention, rejections, progress)
        quantity = quantity or "measurements"
    elif outlines.are_lines:
        progress.info("Azimuths are measured along each segment, and weighted by its length.")
        degrees, lengths, rows = segments(outlines.shapes, outlines.geographic)
        rejections.add(np.bincount(rows, minlength=len(table)) == 0, "the line has no length")
        weights = weights[rows] * lengths
        quantity = f"length × {quantity}" if quantity else "length"
    else:
        progress.info("Azimuths are those of the polygons' long axes, which are always axial.")
        degrees, axial = long_axes(outlines.shapes, outlines.geographic), True
        rejections.add(np.isnan(degrees), "the polygon has no long axis")
        quantity = quantity or "polygons"
    good = rejections.clear[rows]
    rejections.report(table.index, name, int(good.sum()), progress)

    types = read_types(table, find_type(table, choices)[0] if choices.by_type else "")[rows[good]]
    if np.any(types != ""):
        types[types == ""] = "No type"
    reasons = rejections.reasons
    azimuths = Azimuths(degrees, weights, rows, axial).take(good)
    return RoseData(azimuths, types, quantity, reasons.set_axis(table.index[reasons.index]))


def _written(
    table: pd.DataFrame, column: str, convention: str, rejections: Rejections, progress: Progress
) -> Floats:
    """Each row's azimuth as written. Among strikes, dip directions are turned into strikes."""
    cells = table[column]
    angles = read_angles(cells if cells.dtype.kind in "iuf" else split_pairs(cells)[0])
    values = angles.values
    rejections.add(angles.missing, f"{column} is empty or unknown")
    rejections.add(np.isnan(values) | np.isfinite(angles.letters), f"{column} is not an azimuth")
    rejections.add((values < -360) | (values > 720), f"{column} is outside -360 to 720")
    if convention:
        written = each_distinct(table[convention], convention_of, "U3")
        if "DD" in written and "RHR" in written:
            progress.info(
                "The rows mix strikes and dip directions, so all planes show their strike."
            )
            values = values - 90 * (written == "DD")
        elif "DD" in written:
            progress.info(f"The azimuths of the planes in '{column}' are dip directions.")
    return wrap(values)
