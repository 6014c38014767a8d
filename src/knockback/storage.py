"""Reading the text that users save, and writing files that no crash leaves half done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from knockback.errors import UserError


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """An error, such as a full disk, then names the file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, f"Cannot write {path}: {error.strerror}.") from None


def write_whole(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    with writing(path):
        try:
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def unused_path(wanted: Path) -> Path:
    """The first of name, name-2, name-3, ... that does not exist."""
    path, number = wanted, 1
    while path.exists():
        number += 1
        path = wanted.with_stem(f"{wanted.stem}-{number}")
    return path
