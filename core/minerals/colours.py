"""The colour of a class, from its name alone, so that it is the same on every map."""

from __future__ import annotations

import colorsys
import re
import zlib

from .library import JOINT, load_library

# Each is far from all that come before it, so that the first few are the best separated.
_NUMBERED = (
    "#3b7dd8", "#f28e2b", "#2ca048", "#d62f3a", "#9a62d0", "#f2dc4e", "#45cfd4", "#f08fc6",
    "#8a5a34", "#a6dc6a", "#26397f", "#b9b9b0", "#136b5e", "#a01d6b", "#f7c3a0", "#8a8a16",
    "#b4c4fa", "#e33fe0", "#5c5566", "#36f0a0", "#5430d9", "#c97a74", "#5e97a3", "#661a1a",
)  # fmt: skip
_STARTS = {"": 0, "cluster": 0, "class": 0, "unknown": _NUMBERED.index("#b9b9b0")}


def colour_of(name: str) -> str:
    """The colour of a class, as `#rrggbb`. Never black or white.

    A mineral has the library's colour, and a joint name its first mineral's. Names that end in a
    number (`Cluster 3`, `Grt 2`) are told apart by that number. Other names go by a checksum.
    """
    library = load_library()
    mineral = library.find(name) or library.find(name.split(JOINT)[0])
    if mineral and mineral.colour:
        return mineral.colour
    numbered = re.search(r"\d{1,9}$", name.strip())
    if not numbered:
        return _from_checksum(name)
    turn, place = divmod(int(numbered[0]) - 1, len(_NUMBERED))
    stem = name.strip()[: numbered.start()].strip(" _-").casefold()
    if turn > 0:
        return _from_checksum(name)
    # Starting elsewhere for each stem keeps Grt 1 apart from Pl 1 and Unknown 1.
    start = _STARTS.get(stem, zlib.crc32(stem.encode()))
    return _NUMBERED[(start + place) % len(_NUMBERED)]


def _from_checksum(name: str) -> str:
    hue, lightness, saturation, _ = zlib.crc32(name.strip().casefold().encode()).to_bytes(4, "big")
    rgb = colorsys.hls_to_rgb(hue / 256, 0.35 + lightness / 700, 0.45 + saturation / 600)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in rgb)
