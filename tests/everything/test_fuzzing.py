"""Text files with random edits are read or refused, never a traceback."""

import random

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from lithoscope.tests.support import run, write_minerals

PIECES = ["", *',;\t "#\n:-./°', "0", "99", "-1", "1e999", "nan", "N", "SE", "é", "9" * 30]
PIXELS = "".join(f"{k}\t{k % 2}\t{k // 2}\t1\t1\t{k}\t{k}.5\n" for k in range(4))

# Algorithm, its parameter, the file's name and a good text.
READERS = {
    "Cameca": (
        "importmaps",
        "FILES",
        "Ca.txt",
        "Image : Ca\nStep Number : 2\nLine Number : 2\nStep Size : 2\n1\t2\n3\t4\n",
    ),
    "CalcImage": (
        "importmaps",
        "FILES",
        "a.dat",
        f'2\t2\t4\t7\n"NK"\tX\tY\tNX\tNY\tNXY\tFeO\n{PIXELS}',
    ),
    "names": ("importmineralmap", "INPUT", "map.txt", "Qz Bt Qz\n_ND_ Qz Bt\n"),
    "ids": ("importmineralmap", "INPUT", "map.txt", "1 2 1\n0 1 2\n"),
    "table of names": (
        "importmineralmap",
        "NAMES",
        "a.csv",
        "Id,Class,Colour\n1,Qz,#ff0000\n2,Bt,blue\n",
    ),
    "orientations": (
        "importorientations",
        "INPUT",
        "a.csv",
        "strike,dip,rake\nN30E,45SE,80E\n120,35S,10W\n",
    ),
    "dataset": (
        "subsampledataset",
        "DATASET",
        "a.csv",
        "Si,Al,Class,Row,Column\n1,2,Qz,0,1\n3,4.5,Bt,2,3\n",
    ),
}


@pytest.mark.parametrize("reader", READERS)
def test_an_edited_file_is_read_or_refused(tmp_path, reader):
    algorithm, parameter, name, good = READERS[reader]
    path, dice = tmp_path / name, random.Random(0)
    given = {parameter: [path] if parameter == "FILES" else path}
    if parameter == "NAMES":
        given["INPUT"] = write_minerals(tmp_path / "map.tif", np.array([["1", "2"]]))
    path.write_text(good, encoding="utf-8")
    run(algorithm, **given)
    for _ in range(100):
        letters = list(good)
        for _ in range(dice.randint(1, 4)):
            letters[dice.randrange(len(letters))] = dice.choice(PIECES)
        path.write_text("".join(letters), encoding="utf-8")
        try:
            run(algorithm, **given)
        except QgsProcessingException as error:
            assert "Traceback" not in str(error), f"{''.join(letters)!r}\n{error}"
