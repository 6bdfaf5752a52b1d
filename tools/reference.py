"""Write docs/reference from the provider: `dev.py run python -m lithoscope.tools.reference`."""

from __future__ import annotations

import html
import re
from collections import defaultdict
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingAlgorithm,
    QgsProcessingParameterDefinition,
)

from lithoscope.algorithms import GROUPS

from .headless import start_qgis

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "reference"

_KINDS = {
    "source": "layer",
    "vector": "layer",
    "multilayer": "list",
    "string": "text",
    "boolean": "yes or no",
    "sink": "output layer",
    "rasterDestination": "output raster",
    "fileDestination": "output file",
    "folderDestination": "output folder",
}


def _markdown(text: str) -> str:
    plain = html.unescape(re.sub(r"</?(p|h\d|html|body|br|b)\b[^>]*>", "\n", text))
    return re.sub(r"([\\|*_<\[])", r"\\\1", plain).strip()


def _kind(parameter: QgsProcessingParameterDefinition) -> str:
    if parameter.type() == "enum":
        options = ", ".join(f"`{option}`" for option in parameter.options())
        return f"any of {options}" if parameter.allowMultiple() else options
    if parameter.type() == "matrix":
        return f"rows of {_markdown('; '.join(parameter.headers()))}"
    return _KINDS.get(parameter.type(), parameter.type())


def _row(parameter: QgsProcessingParameterDefinition) -> str:
    default = parameter.defaultValue()
    if not parameter.isDestination() and default not in (None, ""):
        start = f"`{','.join(default) if isinstance(default, list) else default}`"
    else:
        start = "optional" if parameter.flags() & Qgis.ProcessingParameterFlag.Optional else ""
    meaning = f"**{_markdown(parameter.description())}.** {_markdown(parameter.help())}"
    return f"| `{parameter.name()}` | {' '.join(meaning.split())} | {_kind(parameter)} | {start} |"


def _section(algorithm: QgsProcessingAlgorithm) -> list[str]:
    is_workflow = hasattr(algorithm, "helpContent")
    about = algorithm.helpContent()["ALG_DESC"] if is_workflow else algorithm.shortHelpString()
    parameters = [
        parameter
        for parameter in algorithm.parameterDefinitions()
        if not parameter.flags() & Qgis.ProcessingParameterFlag.Hidden
    ]
    names = {parameter.name() for parameter in parameters}
    results = [
        f"`{output.name()}` ({_markdown(output.description())})"
        for output in algorithm.outputDefinitions()
        if output.name() not in names
    ]
    parameters.sort(key=lambda parameter: parameter.isDestination())
    table = [
        "| Parameter | Meaning | Kind | Default |",
        "|---|---|---|---|",
        *map(_row, parameters),
    ]
    return [
        f"## {algorithm.displayName()}",
        f"`{algorithm.id()}`",
        *filter(None, _markdown(about).split("\n")),
        "\n".join(table),
        *([f"Also returns {', '.join(results)}."] if results else []),
    ]


def pages() -> dict[str, str]:
    """Each page's text, by file name."""
    start_qgis()
    provider = QgsApplication.processingRegistry().providerById("lithoscope")
    order = [algorithm.key for group in GROUPS for algorithm in group.ALGORITHMS]
    place = {key: position for position, key in enumerate(order)}
    groups = defaultdict(list)
    for algorithm in sorted(
        provider.algorithms(), key=lambda a: (place.get(a.name(), 1e9), a.name())
    ):
        groups[algorithm.group()].append(algorithm)
    index = [
        "# Reference",
        "Every algorithm and parameter. These pages are written by `tools/reference.py` from the "
        "help in the dialogs. On the command line, repeat a parameter for each item of a list, and "
        "give the cells of a table in order, with commas between.",
    ]
    texts = {}
    for group, algorithms in groups.items():
        name = f"{group.lower().replace(' ', '-')}.md"
        texts[name] = [f"# {group}", *(part for a in algorithms for part in _section(a))]
        rows = (f"| {a.displayName()} | `{a.name()}` |" for a in algorithms)
        index += [f"## [{group}]({name})", "\n".join(["| Algorithm | Id |", "|---|---|", *rows])]
    return {
        name: "\n\n".join(parts) + "\n" for name, parts in (texts | {"README.md": index}).items()
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for file_name, text in pages().items():
        (FOLDER / file_name).write_text(text, encoding="utf-8")
