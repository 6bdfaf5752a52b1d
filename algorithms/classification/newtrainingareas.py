from qgis.core import Qgis

from .. import framework as ui
from .areas import CLASS_FIELD, style_areas


class NewTrainingAreas(ui.Algorithm):
    """New training areas

    Makes an empty layer on which to draw examples of each mineral. Save it to a file: a
    temporary layer is gone when QGIS closes.

    Select the layer, choose Layer ▸ Toggle Editing, then Edit ▸ Add Polygon Feature. Click the
    corners of an area inside a grain, right-click to finish, and type the mineral's name. Then
    run Classify from training areas.
    """

    key = "newtrainingareas"
    keywords = "roi, draw, polygons, samples, label"

    INPUT = ui.stack(help="The maps on which you will draw. The layer takes their CRS.")
    OUTPUT = ui.table_output("Training areas", ui.POLYGONS, help="Polygons with a Class field.")

    def execute(self, progress: ui.Progress) -> None:
        import pandas as pd

        empty = pd.DataFrame({CLASS_FIELD: []}, dtype=object)
        self.OUTPUT.write(empty, [], self.INPUT.grid.crs, style_areas, Qgis.WkbType.Polygon)
