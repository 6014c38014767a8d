"""Hashing a file together with all that it imports, to name the cache of what is compiled from it."""

import ast
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


def digest_of(files: Iterable[Path]) -> bytes:
    """Follows imports of our own modules, and of a user's: those in the same package, or lying beside the file."""
    hashes, waiting = dict[Path, bytes](), list(files)
    while waiting:
        file = waiting.pop()
        if not file.is_file():  # code typed at a prompt, which is then never taken from the cache
            return os.urandom(32)
        if file not in hashes and file != PACKAGE / "__init__.py":
            text = file.read_bytes()
            hashes[file] = hashlib.sha256(text).digest()
            waiting += _imported(file, text)
    return b"".join(sorted(hashes.values()))


@cache
def _imported(file: Path, text: bytes) -> list[Path]:
    if file.is_relative_to(PACKAGE):  # our compiled code has one form of import, and parsing it all would take 0.3 s
        names = re.findall(rb"^from knockback\.([\w.]+) import", text, re.MULTILINE)
        paths = (PACKAGE / f"{name.decode().replace('.', '/')}.py" for name in names)
        return [path for path in paths if path.is_file()]
    top = file
    while (top.parent / "__init__.py").exists():
        top = top.parent
    found = []
    for level, name in _imports(text):
        first, *rest = name.split(".")
        if level:
            place = file.parents[level - 1].joinpath(first, *rest)
        elif first == PACKAGE.name:
            place = PACKAGE.joinpath(*rest)
        elif first == top.name or (top.parent / f"{first}.py").is_file():
            place = top.parent.joinpath(first, *rest)
        else:
            continue
        found += [path for path in (place.with_name(f"{place.name}.py"), place / "__init__.py") if path.is_file()]
    return found


def _imports(text: bytes) -> Iterator[tuple[int, str]]:
    """Every dotted name that may be a module, after the number of dots before it."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.level, node.module or ""
            yield from ((node.level, f"{node.module or ''}.{alias.name}") for alias in node.names)
