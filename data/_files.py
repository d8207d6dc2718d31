"""Opening a user's file, with errors that name it."""

import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FilePath = str | os.PathLike[str]


@contextmanager
def reading(path: FilePath, kind: str, *errors: type[Exception]) -> Iterator[Path]:
    """Turn a library's failure to read `path` as `kind` into a ValueError that names the file."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise ValueError(f"{path}: no such file")
    errors += OSError, EOFError, ValueError, zlib.error
    try:
        yield file
    except errors as error:
        raise ValueError(f"{path} cannot be read as {kind}: {error}") from None


def suffix(path: FilePath) -> str:
    """The extension that tells the format, in lower case and without `.gz`."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def read_text(path: FilePath) -> str:
    """The text of a UTF-8 file, gzipped or not."""
    with reading(path, "UTF-8 text") as file:
        opener = gzip.open if file.suffix.lower() == ".gz" else open
        with opener(file, "rt", encoding="utf-8-sig") as stream:
            text = stream.read()
    if "\0" in text:
        raise ValueError(f"{path} holds zero bytes, so it is not UTF-8 text: save it as UTF-8")
    if not text.strip():
        raise ValueError(f"{path} is empty")
    return text


def read_lines(path: FilePath) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its number in the file."""
    return [(n, line) for n, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
