"""Text tables as people save them: which separator, which rows are titles, which is the header."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import pandas as pd

from ._files import FilePath, read_text

_SEPARATORS = "\t;,| "  # in order of preference
_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")
_DECORATED = re.compile(r"[-+−(]?[$€£]? ?[-+]?\d[\d.,'’\s]*[%$€£)]?")  # 12%, $5, 1 234
_MISSING = {"", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none", "inf", "-inf"}


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_numbers(
    path: FilePath, columns: Sequence[str | int] | None, header: bool | None, decimal: str | None
) -> pd.DataFrame:
    """The table, with floats in the chosen columns that hold numbers and text in the others."""
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}')
    separator, rows = _split(path, _SEPARATORS.replace(",", "") if decimal == "," else _SEPARATORS)
    comments = [row for row in rows if re.match(r"#(\s|$)", row.cells[0])]
    rows = [row for row in rows if not re.match(r"#(\s|$)", row.cells[0])]
    _warn_skipped(path, comments, "comment")
    width = _width(rows)
    full = [row.cells for row in rows if len(row.cells) == width]
    later = full[1:200] or full
    numeric = [j for j in range(width) if any(_NUMBER.fullmatch(cells[j]) for cells in later)]
    if not numeric:
        raise ValueError(f"{path} has no column of numbers")

    def is_data(row: _Row) -> bool:
        cells = row.cells + [""] * (width - len(row.cells))
        values = [cells[j] for j in numeric]
        n_numbers = sum(bool(_NUMBER.fullmatch(value)) for value in values)
        only_gaps = all(v.lower() in _MISSING or _NUMBER.fullmatch(v) for v in values)
        if len(row.cells) != width:
            return only_gaps and n_numbers > 0
        return only_gaps or 2 * n_numbers >= len(values)

    first = next((i for i, row in enumerate(rows) if is_data(row)), len(rows))
    above = first > 0 and len(rows[first - 1].cells) == width
    if above and header is False:
        first, above = first - 1, False
    elif header and not above:
        first, above = first + 1, True
    if first >= len(rows):
        raise ValueError(f"{path} has no rows of numbers")
    if separator == "," and decimal is None and first and not above:
        _refuse_split_decimals(path, rows[first - 1], rows[first:])
    _warn_skipped(path, rows[: first - above], "title")
    frame = _frame(path, rows[first - 1] if above else None, rows[first:], width)
    if not above and header is None:
        _warn_if_numbered(path, frame)
    if above and frame.columns[0] == "" and width > 1 and columns is None:
        warnings.warn(f"{path}: left out the first column, an index with no name", stacklevel=4)
        frame = frame.iloc[:, 1:]
    return _to_numbers(path, select(path, frame, columns), separator, decimal)


def read_strings(path: FilePath, header: bool | None) -> pd.DataFrame:
    """The table as text, indexed by line number."""
    _, rows = _split(path, _SEPARATORS)
    width = _width(rows)
    first = next(i for i, row in enumerate(rows) if not _is_title(row, rows[i + 1 :], width))
    _warn_skipped(path, rows[:first], "title")
    rows = rows[first:]
    if header is None:
        header = _has_header(path, rows)
    if header and len(rows) == 1:
        raise ValueError(f"{path} has a header and no rows")
    frame = _frame(path, rows[0] if header else None, rows[header:], width)
    if header and width > 1:
        _warn_of_second_header(path, frame)
    return frame


def select(
    path: FilePath, frame: pd.DataFrame, columns: Sequence[str | int] | None
) -> pd.DataFrame:
    """The columns with the given names, or positions from 0."""
    if columns is None:
        return frame
    names, positions = list(frame.columns), []
    for column in [columns] if isinstance(columns, str | int) else columns:
        if isinstance(column, str) and names.count(column) == 1:
            positions.append(names.index(column))
        elif not isinstance(column, str) and column in range(len(names)):
            positions.append(int(column))
        else:
            raise ValueError(f"{path} has no single column {column!r}: its columns are {names}")
    return frame.iloc[:, positions]


def _parsed(path: FilePath, text: str, separator: str) -> Iterator[_Row]:
    if separator == " ":
        text = "\n".join(line.replace("\t", " ").strip() for line in text.split("\n"))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            row, line = _Row(line, [cell.strip() for cell in cells]), reader.line_num + 1
            if any(row.cells):
                yield row
    except csv.Error as error:
        raise ValueError(f"{path}, line {line}: {error}") from None


def _split(path: FilePath, separators: str) -> tuple[str, list[_Row]]:
    """Rows of cells, by the separator that cuts rows evenly and leaves most of them numbers."""
    text = read_text(path)
    head = "\n".join(islice((line for line in io.StringIO(text) if line.strip()), 200))

    def merit(separator: str) -> tuple[bool, float]:
        rows = list(_parsed(path, head, separator))
        width = _width(rows)
        cells = [cell for row in rows if len(row.cells) == width for cell in row.cells]
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) / max(1, len(cells))
        even = width > 1 and len(cells) >= len(rows) * width / 2
        if separator in ", ":  # these occur inside cells too, so they must prove themselves
            return even and (separator == "," or numbers > 0 or "," not in head), numbers
        return even, 2

    separator = max(separators, key=merit)
    rows = list(_parsed(path, text, separator))
    if not rows:
        raise ValueError(f"{path} is empty")
    # Spreadsheets pad every row to the widest, and some programs end each with a separator.
    used = max(max(j for j, cell in enumerate(row.cells) if cell) for row in rows) + 1
    lead = min(next(j for j, cell in enumerate(row.cells) if cell) for row in rows)
    return separator, [_Row(row.line, row.cells[lead:used]) for row in rows]


def _width(rows: Sequence[_Row]) -> int:
    """The commonest number of cells; a tie goes to the later rows, since titles come first."""
    widths = Counter(len(row.cells) for row in reversed(rows))
    return widths.most_common(1)[0][0] if rows else 0


def _is_title(row: _Row, below: Sequence[_Row], width: int) -> bool:
    """Whether a leading row has the wrong number of cells, and begins as no later row does."""
    misfit = len(row.cells) != width or (width > 1 and not any(row.cells[1:]))
    return bool(below) and misfit and all(row.cells[0] != other.cells[0] for other in below)


def _has_header(path: FilePath, rows: Sequence[_Row]) -> bool:
    """Names never recur in their own columns, whereas categories nearly always do."""
    top = rows[0].cells
    recurs = [any(r.cells[j : j + 1] == [name] for r in rows[1:]) for j, name in enumerate(top)]
    if not any(recurs) and not all(_NUMBER.fullmatch(name) for name in top):
        return True
    if 2 * sum(recurs) > len(top) or (len(set(top)) < len(top) and any(recurs)):
        return False
    raise ValueError(
        f"{path}, line {rows[0].line}: {top} could be column names or a sample. "
        "Pass header=True or header=False"
    )


def _frame(path: FilePath, header: _Row | None, body: Sequence[_Row], width: int) -> pd.DataFrame:
    for row in [header, *body] if header else body:
        if len(row.cells) != width:
            raise ValueError(
                f"{path}, line {row.line}: {len(row.cells)} values where most rows have {width}: "
                f"{row.cells[:8]}"
            )
    names = header.cells if header else [f"column {j + 1}" for j in range(width)]
    lines = [row.line for row in body]
    return pd.DataFrame([row.cells for row in body], lines, names, dtype=object)


def _to_numbers(
    path: FilePath, frame: pd.DataFrame, separator: str, decimal: str | None
) -> pd.DataFrame:
    """Convert each column that holds a number; every cell in it must then be one."""
    result = frame.copy()
    numeric = [
        j
        for j, (_, column) in enumerate(frame.items())
        if any(_NUMBER.fullmatch(cell) or _DECORATED.fullmatch(cell) for cell in column)
        and not column.str.fullmatch(r"\d+\.\d+\.\d{4}").all()  # dates
    ]
    if decimal is None and numeric:
        decimal = _decimal_mark(path, frame.iloc[:, numeric], separator)
    point = re.escape(decimal or ".")
    plain = rf"[-+]?([0-9]+{point}?[0-9]*|{point}[0-9]+)([eE][-+]?[0-9]+)?"
    grouped = (
        rf"[-+]?[1-9][0-9]{{0,2}}({',' if decimal == '.' else '[.]'}[0-9]{{3}})+({point}[0-9]*)?"
    )
    for j in numeric:
        cells = frame.iloc[:, j].str.replace("−", "-")
        valid = cells.str.fullmatch(f"{plain}|{grouped}")
        if not valid.all():
            line = valid.idxmin()
            raise ValueError(
                f"{path}, line {line}: {cells[line]!r} in {frame.columns[j]!r} is not a number. "
                "Correct it, choose other columns with columns=[…], or pass header=True if "
                "that line holds the column names"
            )
        cells = cells.str.replace("," if decimal == "." else ".", "", regex=False)
        result.isetitem(j, cells.str.replace(",", ".").astype(float))
    return result


def _decimal_mark(path: FilePath, frame: pd.DataFrame, separator: str) -> str:
    """The mark that some number proves to be decimal; 1,234 alone proves nothing."""
    cells = pd.Series(frame.to_numpy().ravel(), frame.index.repeat(frame.shape[1]), dtype=object)
    commas = cells[cells.str.contains(",", regex=False)]
    if commas.empty and separator != ";":
        return "."
    doubtful = cells.str.fullmatch(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
    last_marks = cells[~doubtful].str.extract(r"^[^.,]*([.,])[^.,]*$|([.,])\d{1,2}$")
    proven = last_marks[0].where(last_marks[0].notna(), last_marks[1]).dropna()
    if proven.nunique() > 1:
        lines = [proven.index[proven == mark][0] for mark in ".,"]
        raise ValueError(
            "{}: line {} has a decimal point, but line {} has a decimal comma".format(path, *lines)
        )
    if len(proven):
        return proven.iloc[0]
    if not doubtful.any():
        return "," if cells.str.contains(r"\..*[.,]").any() else "."
    if separator == ";" and len(commas) and not cells.str.contains(".", regex=False).any():
        return ","  # semicolons are the separator of places that write decimal commas
    raise ValueError(
        f"{path}, line {cells.index[doubtful][0]}: {cells[doubtful].iloc[0]} could have decimals "
        'or thousands. Pass decimal="." or decimal=","'
    )


def _refuse_split_decimals(path: FilePath, above: _Row, body: Sequence[_Row]) -> None:
    if len(above.cells) == 1 and all(
        re.fullmatch(r"-?\d+(,\d+)?", ",".join(r.cells)) for r in body
    ):
        raise ValueError(
            f"{path}, line {body[0].line}: {','.join(body[0].cells)} could be one number or two. "
            'Pass decimal="," for one, or decimal="." for two'
        )


def _warn_if_numbered(path: FilePath, frame: pd.DataFrame) -> None:
    """Point out a first row of whole, rising numbers above decimals: 0, 1, 2 or years."""
    top = frame.iloc[0]
    if len(top) > 1 and top.str.fullmatch("[0-9]+").all() and len(frame) > 1:
        counts_up = top.map(int).diff().iloc[1:].eq(1).all()
        if counts_up and not any(all(map(str.isdigit, row)) for row in frame.to_numpy()[1:]):
            warnings.warn(
                f"{path}, line {frame.index[0]}: read {list(top)} as a point. "
                "Pass header=True if these are column names",
                stacklevel=5,
            )


def _warn_of_second_header(path: FilePath, frame: pd.DataFrame) -> None:
    """Point out a first sample that, alone of all, shares no value with another."""
    shares = frame.apply(lambda column: column.duplicated(keep=False)).any(axis=1)
    if len(frame) > 1 and not shares.iloc[0] and shares.iloc[1:].all():
        warnings.warn(
            f"{path}, line {frame.index[0]}: read {list(frame.iloc[0])} as a sample, though none "
            "of its values recurs. If it holds names or units, keep only one such line",
            stacklevel=4,
        )


def _warn_skipped(path: FilePath, rows: Sequence[_Row], kind: str) -> None:
    if rows:
        shown = "; ".join(f"line {r.line}, {' '.join(r.cells).strip()[:60]!r}" for r in rows[:5])
        warnings.warn(f"{path}: skipped {len(rows)} {kind} line(s): {shown}", stacklevel=5)
