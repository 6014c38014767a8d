"""NBT from files that may be cut, corrupt or huge. nbtlib parses it, and msgspec checks what was found."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
import nbtlib
import numpy as np

from knockback.errors import UserError

T = TypeVar("T")

MEGABYTE = 2**20
MAX_VALUES = 2_000_000  # names, lengths and numbers; an array is one
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_COMPOUND = b"\x0a"
_DAMAGE = ValueError, EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn whatever is wrong with a file into a refusal that names it."""
    try:
        yield
    except UserError:
        raise
    except _DAMAGE as error:
        raise UserError(f"Cannot read {name}: {str(error).rstrip('.') or 'it is cut short'}.") from None


def read_nbt(data: bytes, limit: int) -> dict[str, Any]:
    """The root compound, compressed or not, as plain values and arrays. `limit` is in bytes, once unpacked."""
    if not data.startswith(_COMPOUND):
        data = _unpacked(data, limit + 1)
    if len(data) > limit:
        raise ValueError(f"it unpacks to more than the limit of {limit // MEGABYTE} MB")
    try:
        return nbtlib.File.parse(_Strict(data)).unpack()
    except (KeyError, TypeError, RecursionError):
        raise ValueError("it is corrupt, or is not NBT") from None


def checked(value: object, kind: type[T]) -> T:
    """A value as the struct or other type that the format says it is."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise ValueError(f"it is corrupt ({error})") from None
    except IndexError:  # msgspec looked for a field in an array
        raise ValueError("it is corrupt (an array stands where a compound should)") from None


def unsigned(array: np.ndarray, count: int, name: str) -> np.ndarray:
    """The contents of a byte array, which NBT holds as signed."""
    if array.dtype != np.int8 or len(array) != count:
        raise ValueError(f"it is corrupt: {name} should be {count:,} bytes, not {array.nbytes:,}")
    return array.view(np.uint8)


def nibbles(array: np.ndarray, count: int, name: str) -> np.ndarray:
    """The values of a byte array that holds two in each byte, the low half first."""
    pairs = unsigned(array, (count + 1) // 2, name)
    return np.stack([pairs & 15, pairs >> 4], axis=1).ravel()[:count]


def _unpacked(data: bytes, most: int) -> bytes:
    stream = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        data = stream.decompress(data, most)
    except zlib.error:
        raise ValueError("its compressed data is corrupt") from None
    if len(data) < most and not stream.eof:
        raise EOFError
    return data


class _Strict(io.BytesIO):
    """Left alone, nbtlib reads zeros past the end, and builds as long a list as a damaged length asks for."""

    values, last = 0, b""

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        if len(data) != size:
            raise EOFError
        # A list of End tags is a zero and then a length, and its items are made without any further read.
        self.values += max(int.from_bytes(data, signed=True), 1) if size == 4 and self.last == b"\0" else 1
        self.last = data
        if self.values > MAX_VALUES:
            raise ValueError(f"it has more than the limit of {MAX_VALUES:,} NBT values")
        return data
