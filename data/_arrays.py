"""Formats that say what they hold: MATLAB, NumPy and ARFF."""

import gzip
import io
import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import arff, loadmat
from scipy.io.matlab import MatReadError

from ._files import FilePath, read_text, reading


def read_mat(path: FilePath, variable: str | None) -> pd.DataFrame:
    """The named variable, or else the file's one matrix, whatever it is called."""
    kind = "a MATLAB file (save it with -v7)"
    with reading(path, kind, MatReadError, NotImplementedError, IndexError, TypeError) as file:
        contents = loadmat(_binary(file))
    numeric = {
        name: value
        for name, value in contents.items()
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf"
    }
    matrices = [name for name, value in numeric.items() if min(value.shape) > 1]
    chosen = [variable] if variable else matrices or list(numeric)
    if len(chosen) != 1 or chosen[0] not in numeric:
        raise ValueError(f"{path} has the numeric variables {list(numeric)}: pass variable=…")
    if not variable and (others := [name for name in numeric if name != chosen[0]]):
        warnings.warn(f"{path}: read {chosen[0]!r}, and left out {others}", stacklevel=4)
    matrix = numeric[chosen[0]]
    return _frame(path, matrix.T if len(matrix) == 1 else matrix)  # MATLAB's vectors are rows


def read_npy(path: FilePath) -> pd.DataFrame:
    """An array of one or two axes."""
    with reading(path, "a NumPy array") as file:
        array = np.lib.format.read_array(_binary(file))
    return _frame(path, array)


def read_arff(path: FilePath) -> pd.DataFrame:
    """Numeric attributes as floats, and nominal ones as text."""
    text = "\n".join(line.strip() for line in read_text(path).split("\n"))
    with reading(path, "dense ARFF", NotImplementedError, StopIteration, IndexError):
        frame = pd.DataFrame(arff.loadarff(io.StringIO(text))[0])
    rows = [line for line in text.split("\n") if line and line[0] not in "%@"]
    for number, row in enumerate(rows, 1):  # SciPy drops surplus values without a word
        if not {"'", '"'} & set(row) and row.rstrip(",").count(",") >= frame.shape[1]:
            raise ValueError(f"{path}, row {number}: more values than attributes: {row[:60]}")
    frame.index += 1
    return frame.map(lambda cell: cell.decode() if isinstance(cell, bytes) else cell)


def _binary(file: Any) -> io.BytesIO:
    content = file.read_bytes()
    return io.BytesIO(gzip.decompress(content) if file.suffix.lower() == ".gz" else content)


def _frame(path: FilePath, array: np.ndarray) -> pd.DataFrame:
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufU" or not array.size:
        raise ValueError(f"{path} holds {array.dtype} of shape {array.shape}, which is not a table")
    table = array.reshape(len(array), -1)
    if 1 < len(table) <= 3 and table.shape[1] > 10:
        message = "{}: read {} points of {} coordinates. Transpose it if the points are columns"
        warnings.warn(message.format(path, *table.shape), stacklevel=5)
    names = [f"column {j + 1}" for j in range(table.shape[1])]
    return pd.DataFrame(table, range(1, len(table) + 1), names)
