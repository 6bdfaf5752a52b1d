"""The confusion matrix and the learning curves. Each is used as `with ... as figure`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from ..figures import INK, MUTED, drawing, plain_numbers
from .scores import Scores

if TYPE_CHECKING:
    from .model import Checkpoint

# With more classes than this, the counts would be too small to read.
MOST_NUMBERED = 30


def _short(count: int) -> str:
    return (
        str(count)
        if count < 1e5
        else f"{count / 1e3:.0f}k"
        if count < 1e7
        else f"{count / 1e6:.0f}M"
    )


@contextmanager
def confusion_figure(
    scores: Scores,
    title: str,
    true_label: str = "True class",
    predicted_label: str = "Predicted class",
) -> Iterator[Figure]:
    """Pixel counts, shaded by their share of the true class so that rare classes show too."""
    size = len(scores.classes)
    names = [name if len(name) <= 24 else name[:23] + "…" for name in scores.classes]
    shares = 100 * scores.matrix / np.maximum(scores.support, 1)[:, None]
    side = 0.42 * min(max(size, 6), MOST_NUMBERED) + 0.06 * max(map(len, names)) + 1
    with drawing(side + 0.9, side) as figure:
        axes = figure.subplots()
        image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
        axes.set_xticks(range(size), names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(size), names)
        axes.set(title=title, xlabel=predicted_label, ylabel=true_label)
        axes.spines[:].set_visible(True)
        for row, column in np.argwhere(scores.matrix) if size <= MOST_NUMBERED else ():
            colour = "white" if shares[row, column] > 55 else INK
            count = _short(scores.matrix[row, column])
            axes.text(
                column, row, count, ha="center", va="center", size=7, color=colour, in_layout=False
            )
        figure.colorbar(image, shrink=0.6, label=f"% of the {true_label.lower()}")
        yield figure


@contextmanager
def curves_figure(history: Sequence[Checkpoint]) -> Iterator[Figure]:
    """Loss and accuracy by epoch. A dotted line marks where a model took over from its parent."""
    epoch, train_loss, train_accuracy, validation_loss, validation_accuracy = np.array(history).T
    # The blind guesses at the start would squeeze the part that matters into a line.
    settled = np.r_[train_accuracy[1:], validation_accuracy[1:], 1]
    with drawing(9, 3.3) as figure:
        loss, accuracy = figure.subplots(1, 2)
        for axes, label, train, validation in (
            (loss, "Loss (cross-entropy)", train_loss, validation_loss),
            (accuracy, "Accuracy", train_accuracy, validation_accuracy),
        ):
            marker = "." if len(epoch) < 60 else ""
            axes.plot(epoch, train, marker=marker, label="Training rows")
            axes.plot(epoch, validation, marker=marker, label="Validation rows")
            for handover in epoch[1:][np.diff(epoch) == 0]:
                axes.axvline(handover, color=MUTED, linestyle=":")
            axes.set(xlabel="Epoch", ylabel=label)
            axes.grid()
        if train_loss.max() > 10 * train_loss.min() > 0:
            loss.set_yscale("log")
            plain_numbers(loss.yaxis)
        if (shortfall := 1 - np.nanquantile(settled, 0.05)) > 0:
            accuracy.set_ylim(max(1 - 2 * shortfall, 0), 1 + shortfall / 20)
        loss.legend()
        yield figure
