"""Reading a column of azimuths, for a rose diagram."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..progress import Progress
from .notation import convention_of, each_distinct, read_angles, split_pairs
from .rejections import Rejections
from .vectors import Floats, wrap


def read_azimuths(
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
            progress.info("The rows mix strikes and dip directions, so all planes show their strike.")
            values = values - 90 * (written == "DD")
        elif "DD" in written:
            progress.info(f"The azimuths of the planes in '{column}' are dip directions.")
    return wrap(values)
