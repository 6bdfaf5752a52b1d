"""The grain-size plot and the heat map of contacts."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.ticker import LogLocator

from ..figures import drawing, plain_numbers, save

_MOST_MINERALS = 14


def plot_sizes(grains: pd.DataFrame, colours: Mapping[str, str], path: Path) -> None:
    """Each mineral's grain sizes, by number and cumulatively by area."""
    commonest = grains.groupby("mineral")["area"].sum().nlargest(_MOST_MINERALS).index
    sizes = grains["diameter"]
    bins = np.geomspace(sizes.min() / 1.1, sizes.max() * 1.1, 16)
    fine = np.geomspace(bins[0], bins[-1], 600)
    with drawing(10, 4.2) as figure:
        by_number, by_area = figure.subplots(1, 2, sharex=True)
        lines = []
        for mineral in commonest:
            own = grains[grains["mineral"] == mineral]
            style = {"color": colours[mineral], "linewidth": 1.8}
            counts = np.histogram(own["diameter"], bins)[0]
            by_number.plot(np.sqrt(bins[1:] * bins[:-1]), counts, marker=".", **style)
            areas = np.histogram(own["diameter"], fine, weights=own["area"])[0]
            lines += by_area.plot(fine[1:], 100 * areas.cumsum() / areas.sum(), **style)
        by_number.set(title="By number", ylabel="Grains", xscale="log", ylim=(0, None))
        by_area.set(title="By area", ylabel="Area in smaller grains (%)", ylim=(0, 101))
        for axes in (by_number, by_area):
            axes.set_xlabel(f"Equivalent diameter ({grains['unit'].iloc[0]})")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            plain_numbers(axes.xaxis)
            axes.grid()
        numbers = grains["mineral"].value_counts()
        labels = [f"{mineral} (n = {numbers[mineral]:,})" for mineral in commonest]
        title = f"The {len(labels)} commonest" if len(labels) < len(numbers) else None
        by_area.legend(lines, labels, title=title, loc="upper left", bbox_to_anchor=(1, 1))
        save(figure, path)
