"""Random mineral maps, and windows drawn from their definitions."""

import numpy as np
from scipy import ndimage


def speckled(shape, seed, gaps=True):
    """Grains of three minerals with specks; with `gaps`, unclassified and unanalysed ones too."""
    random = np.random.default_rng(seed)
    labels = np.array(["Bt", "Grt", "Qz", *(["_ND_", ""] if gaps else [])])
    fields = ndimage.gaussian_filter(random.normal(size=(len(labels), *shape)), (0, 3, 3))
    fields[3:] -= 0.05
    specks = random.random(shape) < 0.08
    return labels[np.where(specks, random.integers(len(labels), size=shape), fields.argmax(0))]


def footprint(size, shape="Square"):
    down, across = np.abs(np.indices((size, size)) - size // 2)
    return {
        "Square": down >= 0,
        "Circle": np.hypot(down, across) <= size / 2,
        "Diamond": down + across <= size // 2,
    }[shape]
