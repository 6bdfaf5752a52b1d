"""The demo: the main jobs through qgis_process on the sample data, and a project of the results."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def run_jobs(folder: Path, env: Mapping[str, str] | None = None) -> dict[str, float]:
    """Write the results in `folder`, and return the share of each mineral map that is right."""
    folder.mkdir(parents=True, exist_ok=True)

    def run(title: str, algorithm: str, **parameters: Any) -> dict[str, Any]:
        print(f"{title}...", flush=True)
        arguments = [f"{name}={value}" for name, value in parameters.items()]
        command = ["qgis_process", "--json", "run", f"lithoscope:{algorithm}", "--", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=env)
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
        return json.loads(done.stdout)["results"]

    sample = run("Making the sample data", "sampledata", OUTPUT=folder / "sample")
    run(
        "Naming the minerals in a folder of X-ray maps, with no training",
        "mapstomodes",
        folder=sample["MAPS"],
        pixel_size=10,
        element_maps=folder / "stack.tif",
        mineral_map=folder / "identified.tif",
        confidence=folder / "identified_confidence.tif",
        modes=folder / "identified_modes.csv",
        report=folder / "identified.html",
    )
    classified = run(
        "Classifying the same maps from a few training areas",
        "classifyfromareas",
        INPUT=folder / "stack.tif",
        AREAS=sample["AREAS"],
        OUTPUT=folder / "minerals.tif",
        CONFIDENCE=folder / "confidence.tif",
    )["OUTPUT"]
    run(
        "Counting modal abundances",
        "modalabundance",
        INPUT=classified,
        OUTPUT=folder / "modes.csv",
        CHART=folder / "modes.png",
    )
    run("Drawing the map", "exportmineralmap", INPUT=classified, FIGURE=folder / "minerals.png")
    for name, analysis in (("Macduff", "Bingham"), ("Malopasso", "Axial")):
        run(
            f"Plotting the {name} measurements",
            "stereoplot",
            INPUT=sample[name.upper()],
            CONTOURS="Exponential Kamb",
            ANALYSES=analysis,
            TITLE=name,
            BY_TYPE=name == "Malopasso",  # the two limbs at Macduff make one fold
            OUTPUT=folder / f"{name.lower()}.png",
        )
    return {
        name: run(
            f"Checking {name} against the truth",
            "assessaccuracy",
            INPUT=folder / name,
            REFERENCE=sample["TRUTH"],
        )["ACCURACY"]
        for name in ("identified.tif", "minerals.tif")
    }


def write_project(folder: Path) -> Path:
    """A QGIS project that opens on the mineral map, with the other layers beneath it."""
    from qgis.core import QgsProject, QgsRasterLayer, QgsReferencedRectangle, QgsVectorLayer

    from .headless import start_qgis

    start_qgis()
    project = QgsProject()
    layers = {  # from the top down: file, and whether it shows at first
        "Training areas": ("sample/training_areas.gpkg", False),
        "Minerals, named with no training": ("identified.tif", True),
        "Minerals, from the training areas": ("minerals.tif", False),
        "Confidence, from the training areas": ("confidence.tif", False),
        "True minerals (synthetic)": ("sample/truth.tif", False),
        "Element maps (synthetic)": ("stack.tif", True),
        "Modal abundances": ("modes.csv", True),
        "Macduff": ("sample/macduff.csv", True),
        "Malopasso": ("sample/malopasso.csv", True),
    }
    for name, (file, is_shown) in layers.items():
        kind = QgsRasterLayer if file.endswith(".tif") else QgsVectorLayer
        layer = project.addMapLayer(kind(str(folder / file), name), False)
        node = project.layerTreeRoot().addLayer(layer)
        node.setItemVisibilityChecked(is_shown)
        node.setExpanded(file == "identified.tif")
    [stack] = project.mapLayersByName("Element maps (synthetic)")
    project.setCrs(stack.crs())
    project.setDistanceUnits(stack.crs().mapUnits())
    project.viewSettings().setDefaultViewExtent(QgsReferencedRectangle(stack.extent(), stack.crs()))
    project.write(str(folder / "demo.qgz"))
    return folder / "demo.qgz"


def main(folder: Path) -> None:
    accuracy = run_jobs(folder)
    project = write_project(folder)
    print(
        f"""
The results are in {folder}

  demo.qgz          a QGIS project of all the maps
  identified.tif    minerals named with no training: {accuracy["identified.tif"]:.1%} right
  identified.html   how each was named
  minerals.tif      minerals from the training areas: {accuracy["minerals.tif"]:.1%} right
  minerals.png      the same as a figure, with modes.csv and modes.png
  macduff.png       a stereoplot, as is malopasso.png

To open the project: python tools/dev.py run qgis "{project}\""""
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / "build" / "demo")
