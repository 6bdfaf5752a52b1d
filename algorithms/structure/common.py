"""What several structural algorithms share: typed attitudes, second fields, traces and the CRS."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsLineString,
    QgsProcessingContext,
    QgsUnitTypes,
)

from ...core.orientations.options import CONVENTIONS
from .. import framework as ui
from ..orientations import grouping
from ..orientations.reader import Survey

if TYPE_CHECKING:
    import pandas as pd

    from ...core.orientations.measurements import Orientations
    from ...core.orientations.vectors import Floats
    from ...core.structure.ground import Ground

CONVENTION_HELP = "RHR: a right-hand-rule strike. DD: a dip direction. TP: the trend of a line."


def azimuth(label: str, help: str) -> ui.Parameter[float | None]:
    return ui.number(label, None, -360, 360, help=help).optional()


def dip(label: str, help: str) -> ui.Parameter[float | None]:
    return ui.number(label, None, 0, 90, help=help).optional()


def convention(label: str, help: str) -> ui.Parameter[str | None]:
    return ui.choice(label, CONVENTIONS, default=None, help=f"{CONVENTION_HELP} {help}").optional()


def z_factor() -> ui.Parameter[float]:
    help = (
        "Multiplies heights to put them in the map's unit, or in metres for a map in degrees. For "
        "heights in feet on a map in metres, use 0.3048."
    )
    return ui.number("Z factor", 1, 1e-9, help=help, decimals=6).advanced()


def true_north() -> ui.Parameter[bool]:
    help = (
        "Measures azimuths from true north, in place of the north of the map's grid. In UTM the "
        "two differ by up to 3 degrees; in polar projections, by any amount."
    )
    return ui.boolean("From true north", help=help).advanced()


def both(first: float | None, second: float | None, what: str) -> tuple[float, float] | None:
    """Two angles that go together, or None if neither is given."""
    if first is None and second is None:
        return None
    if first is None or second is None:
        raise ui.InputError(f"Give both angles of {what}.")
    return first, second


def typed_attitude(angles: tuple[float, float], written: str | None, what: str) -> Orientations:
    """One plane or line from the numbers typed in the dialog."""
    from ...core.orientations.measurements import Orientations

    if not written:
        raise ui.InputError(f"Choose the convention of {what}. {CONVENTION_HELP}")
    if written == "TP":
        return Orientations.lines(*angles)
    return Orientations.planes(angles[0] - 90 * (written == "DD"), angles[1])


def shared_convention(data: Orientations) -> str | None:
    """The convention in which all of the data are written, if there is one."""
    first = str(data.conventions[0]) if len(data) else None
    return first if (data.conventions == first).all() else None


def read_fields(
    table: pd.DataFrame, fields: list[str], written: str | None, name: str, progress: ui.Progress
) -> Orientations:
    """The attitudes in an azimuth and a dip field, or in one field that holds both."""
    from ...core.orientations.columns import Choices
    from ...core.orientations.reading import read_orientations

    choices = Choices(fields[0], fields[-1], written or "")
    return read_orientations(table[list(dict.fromkeys(fields))], choices, name, progress).data


def trace_survey(
    source: ui.Features,
    traces: Orientations,
    type_field: str | None,
    progress: ui.Progress,
    weight_field: str | None = None,
) -> Survey:
    """Directions that were taken from the geometry, as if they had been read from fields."""
    import numpy as np
    import pandas as pd

    from ...core.files.tables import to_numbers
    from ...core.orientations.columns import Columns
    from ...core.orientations.reading import Reading, read_types

    table, field = source.table(), source.field(type_field) if type_field else ""
    used = len(np.unique(traces.rows))
    if not used:
        raise ui.InputError(
            f"The layer {source.name} has no attitudes, and no lines with a length."
        )
    progress.info(f"{source.name} has no attitudes, so the trends of its {used:,} lines are used.")
    if used < len(table):
        progress.warn(f"Left out {len(table) - used:,} features that have no length.")
    types = read_types(table, field)[traces.rows]
    traces = replace(traces, types=np.where(types == "", traces.types, types))
    if weight_field:
        weights = to_numbers(table[source.field(weight_field)]).to_numpy()
        traces = replace(traces, weights=traces.weights * weights[traces.rows])
    return Survey(source, table, Reading(traces, pd.Series(), Columns((), "", "", field, "", ())))


def holds_only_traces(source: ui.Features, chosen: str | None) -> bool:
    """Whether a layer is of lines with no attitudes in its fields. `chosen` is a chosen field."""
    from ...core.orientations.columns import Choices, find_columns

    if source.dimension != 1 or chosen:
        return False
    try:
        find_columns(source.table(), Choices(), source.name)
    except ui.InputError:
        return True
    return False


def with_attributes(attributes: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Results, after the attributes at the positions in their index. A clash gains `_in`."""
    from ...core.orientations.standard import with_fields

    taken = {name.casefold() for name in results}
    kept = attributes.rename(
        columns=lambda name: f"{name}_in" if name.casefold() in taken else name
    )
    return with_fields(kept.loc[:, ~kept.columns.duplicated()].reset_index(drop=True), results)


def positions(source: ui.Features) -> Floats:
    """The centre of each feature, in the order of its table. NaN where it has no geometry."""
    import numpy as np

    xy = grouping.centroids(source)
    if xy is None or not np.isfinite(xy).any():
        raise ui.InputError(f"The layer {source.name} has no geometry. Choose a layer on the map.")
    return xy


def mover(
    start: QgsCoordinateReferenceSystem,
    end: QgsCoordinateReferenceSystem,
    context: QgsProcessingContext,
) -> Callable[[Floats], Floats]:
    """A function that moves points between two CRSs, or leaves them if either is unknown."""
    import numpy as np
    import shapely

    transform = QgsCoordinateTransform(start, end, context.transformContext())

    def move(xy: Floats) -> Floats:
        real = np.isfinite(xy).all(axis=1)
        if not transform.isValid() or transform.isShortCircuited() or not real.any():
            return xy
        # All the points move as one line, which needs two.
        line = QgsLineString(*np.vstack([xy[real], xy[real][:1]]).T.tolist())
        try:
            line.transform(transform)
        except QgsCsException as error:
            raise ui.InputError(
                f"Some coordinates are not valid in {start.userFriendlyIdentifier()}. "
                "Check the CRS of the layers."
            ) from error
        moved = xy.copy()
        moved[real] = shapely.get_coordinates(shapely.from_wkb(bytes(line.asWkb())))[:-1]
        return np.where(np.isfinite(moved), moved, np.nan)

    return move


def ground_of(
    crs: QgsCoordinateReferenceSystem, from_true_north: bool, context: QgsProcessingContext
) -> Ground:
    from ...core.structure.ground import Ground

    degrees = crs.toGeographicCrs()
    if not degrees.isValid():
        return Ground()
    metres = QgsUnitTypes.fromUnitToUnitFactor(crs.mapUnits(), Qgis.DistanceUnit.Meters)
    return Ground(
        mover(crs, degrees, context), None if crs.isGeographic() else metres, from_true_north
    )
