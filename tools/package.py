"""Build the wheel, and from it the ZIP for QGIS's plugin manager, so that they hold the same."""

from __future__ import annotations

import sys
import zipfile
from pathlib import Path

from build import ProjectBuilder

ROOT = Path(__file__).resolve().parent.parent


def package(folder: Path) -> tuple[Path, Path]:
    """The wheel and the ZIP, made in `folder`."""
    wheel = Path(ProjectBuilder(ROOT).build("wheel", folder))
    plugin = folder / f"lithoscope-{wheel.name.split('-')[1]}.zip"
    with zipfile.ZipFile(wheel) as source, zipfile.ZipFile(plugin, "w") as target:
        for entry in source.infolist():
            if entry.filename.startswith("lithoscope/"):
                target.writestr(entry, source.read(entry))
    return wheel, plugin


if __name__ == "__main__":
    print(*package(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist"), sep="\n")
