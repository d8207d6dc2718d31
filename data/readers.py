"""A user's file to arrays.

Text is UTF-8, and any file may be gzipped. Whatever is left out is named in a warning; whatever is
ambiguous or wrong raises a `ValueError` that names the file, the line and the cause.
"""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from . import _arrays, _tables
from ._files import FilePath, read_lines, read_text, suffix

__all__ = [
    "Documents",
    "Sequences",
    "read_bag_of_words",
    "read_categories",
    "read_dictionary",
    "read_documents",
    "read_points",
    "read_sequences",
    "read_table",
]

_MAX_WORDS = 10_000_000
_MAX_COUNT = 200_000_000


class Sequences(NamedTuple):
    """`sequences[n][t]` is a position in `alphabet`."""

    sequences: list[np.ndarray]
    alphabet: list[str]


class Documents(NamedTuple):
    """`counts[m, v]` counts `vocabulary[v]` in document m; `labels` is None if there are none."""

    counts: sparse.csr_array
    vocabulary: list[str]
    labels: np.ndarray | None


def read_points(
    path: FilePath,
    *,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    variable: str | None = None,
) -> np.ndarray:
    """A float array with a point in each row. The arguments are those of `read_table`."""
    table = read_table(path, columns=columns, header=header, decimal=decimal, variable=variable)
    return table.to_numpy(copy=True)


def read_table(
    path: FilePath,
    *,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    variable: str | None = None,
) -> pd.DataFrame:
    """The numeric columns, with their names, of a text table or a .mat, .npy or .arff file.

    `columns` chooses by name, or by position from 0. `header` and `decimal` ("." or ",") settle
    what a text table leaves open, and `variable` chooses among the matrices of a .mat file.
    """
    stored = _read_stored(path, variable)
    if stored is None:
        frame = _tables.read_numbers(path, columns, header, decimal)
    else:
        frame = _tables.select(path, stored, columns)
    numeric = np.array([dtype.kind in "biuf" for dtype in frame.dtypes], dtype=bool)
    text = list(frame.columns[~numeric])
    if not numeric.any() or frame.empty or (text and columns is not None):
        raise ValueError(f"{path} has no numbers" + (f" in the columns {text}" if text else ""))
    if text:
        warnings.warn(f"{path}: left out the text column(s) {text}", stacklevel=2)
    numbers = frame.loc[:, numeric].astype(float)
    _refuse(path, numbers, ~np.isfinite(numbers), stored is None, "is not a finite number")
    return numbers.reset_index(drop=True)


def read_categories(path: FilePath, *, header: bool | None = None) -> pd.DataFrame:
    """A data frame of categorical columns. Any text is a category; an empty cell is an error."""
    stored = _read_stored(path, None)
    frame = _tables.read_strings(path, header) if stored is None else stored
    missing = frame.isna() | frame.isin([""] if stored is None else ["", "?"])
    _refuse(path, frame, missing, stored is None, "is missing: fill it in, or remove the row")
    if frame.columns[0] == "" and frame.shape[1] > 1:
        warnings.warn(f"{path}: left out the first column, an index with no name", stacklevel=2)
        frame = frame.iloc[:, 1:]
    for name, column in frame.items():
        values = pd.Series(column.unique()).astype(str)
        alike = values[values.str.casefold().str.removesuffix(".0").duplicated(keep=False)]
        if len(alike):
            message = f"{path}: in {name!r}, {list(alike)[:6]} look alike but count as different"
            warnings.warn(message, stacklevel=2)
    return frame.reset_index(drop=True).astype("category")


def read_sequences(path: FilePath, *, characters: bool | None = None) -> Sequences:
    """A sequence in each line, and their sorted alphabet.

    Symbols are separated by spaces, commas or semicolons. If no line has any, or if `characters`
    is true, each character is a symbol.
    """
    lines = [(number, line.strip()) for number, line in read_lines(path)]
    titles = [number for number, line in lines if re.match(r"# |>\S", line)]
    if titles:
        warnings.warn(f"{path}: skipped the comment line(s) {titles[:5]}", stacklevel=2)
    lines = [(n, line.strip(",; \t")) for n, line in lines if n not in titles]
    split = {n: re.split(r"\s*[,;]\s*|\s+", line) for n, line in lines if line}
    if not split:
        raise ValueError(f"{path} has no sequences")
    if characters is None:
        characters = _of_characters(path, split)
    rows = {n: list(line) for n, line in lines if line} if characters else split
    for number, row in rows.items():
        if "" in row:
            raise ValueError(f"{path}, line {number}: symbol {row.index('') + 1} is missing")
    alphabet = sorted({symbol for row in rows.values() for symbol in row})
    if all(symbol.isdecimal() for symbol in alphabet):
        alphabet.sort(key=int)
    code = {symbol: position for position, symbol in enumerate(alphabet)}
    return Sequences([np.array([code[s] for s in row]) for row in rows.values()], alphabet)


def read_bag_of_words(path: FilePath, *, n_words: int | None = None) -> sparse.csr_array:
    """Documents × words counts, from lines of `documentID wordID:count wordID:count …`.

    Rows keep the order of the lines. Word ids start at 0, and stay below `n_words` if it is given.
    """
    if n_words is not None and n_words not in range(1, _MAX_WORDS + 1):
        raise ValueError(f"n_words is {n_words!r}, but it must be from 1 to {_MAX_WORDS:,}")
    lines = [(n, re.sub(r"\s*:\s*", ":", line).split()) for n, line in read_lines(path)]
    first = next((i for i, (_, items) in enumerate(lines) if _is_document(items)), 0)
    if first:
        warnings.warn(f"{path}: skipped the title above line {lines[first][0]}", stacklevel=2)
    cells: list[tuple[int, int, int]] = []
    line_of: dict[int, int] = {}
    for row, (number, (document, *entries)) in enumerate(lines[first:]):
        place = f"{path}, line {number}"
        if not document.isdecimal():
            raise ValueError(f"{place}: it must begin with a document id, not {document!r}")
        if line_of.setdefault(int(document), number) != number:
            raise ValueError(
                f"{place}: document {document} is on line {line_of[int(document)]} too"
            )
        cells += [(row, *_entry(place, entry, n_words)) for entry in entries]
    if list(line_of) != sorted(line_of):
        warnings.warn(f"{path}: the ids are out of order; rows follow the lines", stacklevel=2)
    rows, words, counts = np.array(cells, dtype=np.int64).reshape(-1, 3).T
    shape = len(line_of), int(n_words or words.max(initial=0) + 1)
    return sparse.csr_array((counts, (rows, words)), shape=shape)


def read_dictionary(path: FilePath) -> list[str]:
    """The words of a bag-of-words file: the first line has word id 0, the next 1, and so on."""
    words = [line.strip() for line in read_text(path).rstrip().split("\n")]
    if "" in words:
        raise ValueError(
            f"{path}, line {words.index('') + 1}: a blank line would shift the word ids"
        )
    return words


def read_documents(path: FilePath) -> Documents:
    """Plain text: a document in each line, with a label and a tab before all of them or none.

    Words are runs of letters, in lower case, and the vocabulary is sorted.
    """
    texts, labels = _labelled(path, dict(read_lines(path)))
    bags = [Counter(_words(text)) for text in texts.values()]
    vocabulary = sorted({word for bag in bags for word in bag})
    if not vocabulary:
        raise ValueError(f"{path} has no words")
    if empty := [number for number, bag in zip(texts, bags) if not bag]:
        warnings.warn(
            f"{path}: {len(empty)} document(s) have no words, the first in line {empty[0]}",
            stacklevel=2,
        )
    code = {word: v for v, word in enumerate(vocabulary)}
    cells = [(m, code[word], n) for m, bag in enumerate(bags) for word, n in bag.items()]
    rows, words, counts = np.array(cells).T
    matrix = sparse.csr_array((counts, (rows, words)), shape=(len(bags), len(vocabulary)))
    return Documents(matrix, vocabulary, labels)


def _read_stored(path: FilePath, variable: str | None) -> pd.DataFrame | None:
    """The table in a self-describing file, or None for plain text."""
    match suffix(path):
        case ".mat":
            return _arrays.read_mat(path, variable)
        case ".npy":
            return _arrays.read_npy(path)
        case ".arff":
            return _arrays.read_arff(path)
        case ".xlsx" | ".xls" | ".ods":
            raise ValueError(f"{path} is a spreadsheet: save it as CSV in UTF-8")
    return None


def _refuse(path: FilePath, frame: pd.DataFrame, bad: pd.DataFrame, text: bool, why: str) -> None:
    for i, j in np.argwhere(bad.to_numpy())[:1]:
        place = f"{path}, {'line' if text else 'row'} {frame.index[i]}"
        value = str(frame.iloc[i, j])
        raise ValueError(f"{place}: the value {value!r} in {frame.columns[j]!r} {why}")


def _of_characters(path: FilePath, rows: dict[int, list[str]]) -> bool:
    separated = [number for number, row in rows.items() if len(row) > 1]
    symbols = {symbol for number in separated for symbol in rows[number]}
    for number, row in rows.items():
        new = [symbol for symbol in row if len(symbol) > 2 and symbol not in symbols]
        if separated and len(row) == 1 and new:
            raise ValueError(
                f"{path}: line {separated[0]} has separators, but line {number} has none. "
                "Remove any title, or pass characters=True or characters=False"
            )
    return not separated


def _labelled(path: FilePath, lines: dict[int, str]) -> tuple[dict[int, str], np.ndarray | None]:
    """Each line's text, by line number, and the labels if there are any."""
    tabs = {number: line.strip().count("\t") for number, line in lines.items()}
    if not any(tabs.values()):
        return lines, None
    for number, line in lines.items():
        if "\t" not in line.lstrip():
            raise ValueError(
                f"{path}: line {next(filter(tabs.get, tabs))} has a label and a tab, but line "
                f"{number} has none. Label every line or none, and remove any title"
            )
    if min(tabs.values()) > 1:
        warnings.warn(
            f"{path} has more than two columns: the first is the label, and all others are text",
            stacklevel=3,
        )
    heads, tails = zip(*(line.lstrip().split("\t", 1) for line in lines.values()))
    labels = [re.sub(r'^"(.*)"$', r"\1", head.strip()) for head in heads]
    texts, first = dict(zip(lines, tails)), min(lines)
    if len(labels) > 2 and labels.count(labels[0]) == 1 and len(tails[0].split()) == 1:
        warnings.warn(f"{path}: took line {first}, {lines[first]!r}, for a header", stacklevel=3)
        del labels[0], texts[first]
    return texts, np.array(labels)


def _is_document(items: list[str]) -> bool:
    return all(map(str.isdecimal, items)) or any(re.fullmatch(r"\d+:\S+", item) for item in items)


def _entry(place: str, entry: str, n_words: int | None) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,30}):([0-9]{1,30})(\.0*)?", entry)
    if not match:
        raise ValueError(f"{place}: {entry!r} is not wordID:count, both whole numbers ≥ 0")
    word, count = int(match[1]), int(match[2])
    if word >= (n_words or _MAX_WORDS):
        limit = f"there are {n_words} words" if n_words else f"the limit is {_MAX_WORDS:,} words"
        raise ValueError(f"{place}: word id {word} is too large: {limit}")
    if count > _MAX_COUNT:
        raise ValueError(f"{place}: the count {count} is above the limit of {_MAX_COUNT:,}")
    return word, count


def _words(text: str) -> list[str]:
    """Runs of letters, with the accents and vowel signs that belong to them."""
    lower = unicodedata.normalize("NFC", text.lower())
    breaks = {ord(c): " " for c in set(lower) if unicodedata.category(c)[0] not in "LM"}
    return lower.translate(breaks).split()
