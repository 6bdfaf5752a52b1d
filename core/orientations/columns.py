"""Which columns of a table hold attitudes, from their names and, failing that, their contents."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import InputError, listing
from .notation import BEARINGS, convention_of, each_distinct, is_pair, kind_of, read_angles

# What each word in a column's name makes it. Shapefiles cut names to ten characters.
_WORDS = {
    "DD": "dipdir(?:ection|ectio|ecti|ect|ec|e|n)?|dipaz(?:imuth|imut|imu|im|i|m)?|dd|ddir"
    "|immersione|fallrichtung",
    "TP": "plungeaz(?:imuth|im|i)?|plungedir(?:ection|e)?|trend|trd",
    "RHR": "strike|strk|streichen",
    "plunge": "plunge(?:angle|angl|ang)?|plg",
    "dip": "dip(?:angle|ang)?|pendage|buzamiento|manteo|fallen|fallwinkel",
    "azimuth": "azimuth|azimut|azim|azi|azm|az|bearing|direction|direzione|rumbo|dir",
    "inclination": "inclination|inclinatio|inclinazione|incl|inc",
}
_TYPES = (
    "type|structure|structuretype|structtype|featuretype|planetype|lineationtype|lineationt"
    "|feature|fabric|kind|tipo|typ"
)
_METHODS = "method|convention|format|notation"


@dataclass(frozen=True)
class Choices:
    """What the user has said about a table. Whatever is empty is worked out."""

    azimuth: str = ""
    dip: str = ""
    convention: str = ""
    convention_field: str = ""
    type_field: str = ""
    weight_field: str = ""
    line_types: tuple[str, ...] = ()
    rakes: str = ""
    by_type: bool = True


@dataclass(frozen=True)
class Pair:
    """Two columns that hold attitudes, or one that holds both angles (then they are equal).

    `stated` is the convention that the names give, and `label` the rest of them, as in `S1_dip`.
    """

    azimuth: str
    dip: str
    stated: str = ""
    label: str = ""
    letters: str = ""


@dataclass(frozen=True)
class Columns:
    """The part that each column plays. `kind` says `P` or `L`. An absent one is ""."""

    pairs: tuple[Pair, ...]
    convention: str
    kind: str
    type: str
    rake: str


def _key(name: str) -> str:
    """A name without punctuation or units."""
    bare = re.sub(r"(?i)\((?:[°º\d\s-]*|deg\w*)\)|[\W_](?:deg|degrees|rhr)\b", "", name)
    return re.sub(r"[\W_º]", "", bare)


def _is_unnamed(name: str) -> bool:
    return re.fullmatch(r"(?i)(column|field)\d+", _key(name)) is not None


def _named(table: pd.DataFrame, words: str) -> list[str]:
    """The columns whose whole name is one of these words, in the order of the words."""
    return [c for word in words.split("|") for c in table if _key(c).casefold() == word]


def _share(cells: pd.Series, test: Callable[[str], object]) -> float:
    """The share of a sample of the filled cells that pass."""
    texts = each_distinct(cells.dropna().iloc[:: len(cells) // 2000 + 1], str)
    passed = [bool(test(text)) for text in texts if text]
    return sum(passed) / max(len(passed), 1)


def _holds_letters(cells: pd.Series) -> bool:
    return _share(cells, lambda text: text.upper() in BEARINGS) > 0.5


def _role(name: str) -> tuple[str, str]:
    """What a column holds by its name, and the rest of the name."""
    key = _key(name)
    if re.fullmatch("(?i)(trd|trend)(strk|strike)|(strk|strike)(trd|trend)", key):
        return "RHR", ""
    if re.fullmatch("(?i)(plg|plunge)dip|dip(plg|plunge)", key):
        return "dip", ""
    for form in ("()(?:{})()", "(.+?)(?:{})()", "()(?:{})(.+)"):
        for role, words in _WORDS.items():
            if found := re.fullmatch(form.format(words), key, re.IGNORECASE):
                return role, found[1] + found[2]
    return "", ""


def _roles(table: pd.DataFrame) -> dict[str, dict[str, str]]:
    """For each label (`S1`, or "" for none), the column in each role."""
    labels: dict[str, str] = {}
    roles: dict[str, dict[str, str]] = {}
    for column in table:
        role, label = _role(column)
        if role and _share(table[column], lambda text: re.search(r"\d", text)) > 0:
            label = labels.setdefault(label.casefold(), label)
            roles.setdefault(label, {}).setdefault(role, column)
    # A lone `azimuth2` beside a lone `dip` belongs with it.
    for label in [label for label in roles if label.isdigit() and len(roles[label]) == 1]:
        roles[""] = roles.pop(label) | roles.get("", {})
    return roles


def _pairs_by_name(table: pd.DataFrame) -> list[Pair]:
    matches = [
        ("DD", "dip", "DD"),
        ("RHR", "dip", "RHR"),
        ("TP", "plunge", "TP"),
        ("DD", "inclination", "DD"),
        ("RHR", "inclination", "RHR"),
        ("TP", "inclination", "TP"),
        ("azimuth", "dip", ""),
        ("azimuth", "plunge", "TP"),
        ("azimuth", "inclination", ""),
        ("TP", "dip", ""),  # The "trend" of a dyke is its strike.
    ]
    pairs = []
    for label, free in _roles(table).items():
        for azimuth, dip, stated in matches:
            if azimuth in free and dip in free:
                pairs.append(Pair(free.pop(azimuth), free.pop(dip), stated, label))
    # Beside a plain `strike` and `dip`, a `strike_error` and `dip_error` are not more planes.
    plain = {pair.stated == "TP" for pair in pairs if not pair.label}
    return [pair for pair in pairs if not pair.label or (pair.stated == "TP") not in plain]


def _single_column(column: str) -> Pair:
    found = (code for code in ("DD", "TP", "RHR") if re.search(_WORDS[code], _key(column).lower()))
    return Pair(column, column, next(found, ""))


def _pairs_by_content(table: pd.DataFrame) -> list[Pair]:
    if joined := [column for column in table if _share(table[column], is_pair) > 0.5]:
        if len(joined) == 1:
            return [_single_column(joined[0])]
        return [replace(_single_column(column), label=column) for column in joined]
    highest: dict[str, float] = {}
    for column in filter(_is_unnamed, table):
        angles = read_angles(table[column])
        values = angles.values[np.abs(angles.values) <= 720]
        counts_rows = len(values) > 2 and values[0] in (0, 1) and (np.diff(values) == 1).all()
        is_rake = len(highest) == 2 and np.isfinite(angles.letters).any()
        if len(values) > np.sum(~angles.missing) / 2 and not counts_rows and not is_rake:
            highest[column] = np.quantile(values, 0.75, method="higher")
    if len(highest) != 2:
        return []
    first, second = highest
    dip_first = highest[first] <= 90 < highest[second] and highest[second] != 99
    return [Pair(second, first) if dip_first else Pair(first, second)]


def _chosen_pair(table: pd.DataFrame, choices: Choices, found: list[Pair]) -> list[Pair]:
    azimuth, dip = choices.azimuth, choices.dip
    if not (azimuth and dip) or azimuth == dip:
        given = azimuth or dip
        if _share(table[given], is_pair) > 0.5:
            pair = _single_column(given)
            return [replace(pair, stated=choices.convention or pair.stated)]
        partners = [pair for pair in found if given in (pair.azimuth, pair.dip)] or found
        if len(partners) != 1 or azimuth == dip:
            return []
        azimuth, dip = azimuth or partners[0].azimuth, dip or partners[0].dip
    role, dip_role = _role(azimuth)[0], _role(dip)[0]
    stated = "TP" if dip_role == "plunge" else role if role in ("RHR", "DD", "TP") else ""
    if (role, dip_role) == ("TP", "dip"):
        stated = ""
    return [Pair(azimuth, dip, choices.convention or stated)]


def _with_letters(table: pd.DataFrame, pair: Pair) -> Pair:
    """The pair with its column of dip letters, which is named for them or follows the dip."""
    names = list(table)
    following = names[names.index(pair.dip) + 1 :][:1]
    named = [c for c in names if re.search("(?i)dip|quad|^dir|^dd$|side|letter", c)]
    for column in (*following, *(named if not pair.label else ())):
        other = re.search("(?i)sense|slip|young|facing|hemi|zone|type|rake|pitch|plunge", column)
        if pair.stated != "TP" and not other and _holds_letters(table[column]):
            return replace(pair, letters=column)
    return pair


def find_type(table: pd.DataFrame, choices: Choices) -> tuple[str, str]:
    """The column of types, and the column that says `P` or `L`."""
    typed = _named(table, _TYPES)
    possible = [*typed, *_named(table, "geometry|pl"), *filter(_is_unnamed, table)]
    kind = next((column for column in possible if _share(table[column], kind_of) > 0.9), "")
    others = [column for column in typed if column != kind and _share(table[column], bool)]
    return choices.type_field or next(iter(others), ""), kind


def find_convention(table: pd.DataFrame, choices: Choices) -> str:
    """The column that says `RHR`, `DD` or `TP`. A `Method` that says `compass` is not it."""
    possible = [*_named(table, _METHODS), *filter(_is_unnamed, table)]
    found = (c for c in possible if _share(table[c], lambda t: convention_of(t).isalpha()) > 0)
    return choices.convention_field or next(found, "")


def find_azimuth(table: pd.DataFrame) -> str:
    """The column for a rose diagram, or ""."""
    plain = _roles(table).get("", {})
    if "azimuth" in plain and _key(plain["azimuth"]).isalpha():
        return plain["azimuth"]
    return next((plain[role] for role in ("RHR", "TP", "DD", "azimuth") if role in plain), "")


def exact_names(table: pd.DataFrame, choices: Choices, name: str) -> Choices:
    """The choices with each field spelt as in the table. A field that it lacks is an error."""
    spellings = {column.casefold(): column for column in table} | {c: c for c in table}
    exact = {}
    for setting in ("azimuth", "dip", "convention_field", "type_field", "weight_field"):
        if wanted := getattr(choices, setting):
            exact[setting] = spellings.get(wanted) or spellings.get(wanted.casefold())
            if exact[setting] is None:
                raise InputError(f"{name} has no field '{wanted}'. It has: {listing(table, 30)}.")
    return replace(choices, **exact)  # type: ignore[arg-type]


def find_columns(table: pd.DataFrame, choices: Choices, name: str) -> Columns:
    """The columns to read. `name` is the layer's or the file's, for messages."""
    convention = find_convention(table, choices)
    type_column, kind = find_type(table, choices)
    pairs = _pairs_by_name(table)
    # The standard fields are complete, and any others beside them are what they were made from.
    standard = convention and (_named(table, "azimuth")[:1] + _named(table, "dipangle")[:1])
    is_standard = len(standard) == 2
    if is_standard:
        pairs = [Pair(standard[0], standard[1])]
    if choices.azimuth or choices.dip:
        pairs = _chosen_pair(table, choices, pairs)
    elif not pairs:
        pairs = _pairs_by_content(table)
    if not pairs:
        raise InputError(
            f"Cannot tell which fields of {name} hold the azimuth and the dip. Choose them from: "
            f"{listing(table, 30)}."
        )
    rakes = _named(table, "rake|pitch")
    for column in filter(_is_unnamed, table):
        used = column in (pairs[0].azimuth, pairs[0].dip)
        if not used and np.isfinite(read_angles(table[column]).letters).any():
            rakes.append(column)
        elif not type_column and column not in (kind, convention) and _holds_types(table[column]):
            type_column = column
    if is_standard:
        return Columns(tuple(pairs), convention, kind, type_column, "")
    rake = rakes[0] if rakes and len(pairs) == 1 else ""
    lettered = tuple(_with_letters(table, pair) for pair in pairs)
    return Columns(lettered, convention, kind, type_column, rake)


def _holds_types(cells: pd.Series) -> bool:
    """Whether a column with no name is words, such as `Bedding`, or codes such as `S1`."""
    worded = _share(cells, lambda text: re.fullmatch(r"\D{3,}|[SL]\d", text)) > 0.9
    return worded and not _holds_letters(cells) and cells.nunique() <= 20
