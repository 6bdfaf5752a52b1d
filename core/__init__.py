"""The science, on arrays and data frames. Nothing here imports qgis."""
