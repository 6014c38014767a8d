"""Finding what the user names as `module:attribute`. Only names that the user typed come here, never a file's."""

import ast
import inspect
import pkgutil
import re
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from knockback.errors import UserError

_resolved: dict[str, Any] = {}


def is_reference(name: str) -> bool:
    return re.fullmatch(r"[\w.]+:[\w.]+", name) is not None


def reference_to(code: Any) -> str:
    """The `module:attribute` of a function or class, so that settings can hold it. Text is left as it is."""
    if isinstance(code, str):
        return code
    reference = f"{getattr(code, '__module__', '')}:{getattr(code, '__qualname__', '')}"
    if not is_reference(reference):
        raise UserError(f"{code!r} has no name to be found by later. Define it with def or class, outside any other.")
    return reference


def named_by_user(reference: str) -> Any:
    """What a stored file refers to, if the user has already named the same in this process. Otherwise None."""
    return _resolved.get(reference)


def resolve(reference: str) -> Any:
    """The working directory is searched too, as `python -m` does."""
    if not isinstance(reference, str) or not is_reference(reference):
        raise UserError(f"{reference!r} is not a module:attribute, such as my_file:MyClass.")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        _resolved[reference] = pkgutil.resolve_name(reference)
        return _resolved[reference]
    except SyntaxError as error:
        raise UserError(f"{error.filename}, line {error.lineno}: {error.msg}.") from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        modules = [frame for frame in frames if frame.name == "<module>"]
        if not modules:
            raise UserError(f"Cannot load {reference}: {error}. Write it as module:attribute, without .py.") from None
        raise _mistake(error, {modules[0].filename}) or error from error.__cause__


class Blame:
    """A context in which an error that comes from a user's file becomes one line that points there."""

    def __init__(self, sources: Iterable[Path]) -> None:
        self._files = {
            str(source) for source in sources if source.is_file() and not source.is_relative_to(Path(__file__).parent)
        }

    @classmethod
    def of(cls, code: Any) -> "Blame":
        """For the module that defines a function or class."""
        file = getattr(inspect.getmodule(getattr(code, "func", code)), "__file__", None)
        return cls([Path(file)] if file else [])

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Exception) and (mistake := _mistake(error, self._files)):
            raise mistake from error


def _mistake(error: Exception, files: set[str]) -> UserError | None:
    """An error of plain Python has the user's line in its traceback, and one of Numba's has it in its text."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    if any(text.startswith(f"{file}, line") for file in files):
        return UserError(text)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    if frames:
        return UserError(
            f"{frames[-1].filename}, line {frames[-1].lineno}: {text if isinstance(error, UserError) else repr(error)}"
        )
    # For a name or a field that does not exist, Numba says only what it is called.
    missing = re.search(
        r"NameError: name '(\w+)' is not defined" if not isinstance(error, KeyError) else r"^'(\w+)'$", text
    )
    if missing and (found := _first_use(missing[1], files)):
        return UserError(f"{found}: this does not compile. There is no name or field {missing[1]!r} here.")
    for place in re.finditer(r'File "(.+?)", line (\d+)', text):
        if str(Path(place[1]).resolve()) in {str(Path(file).resolve()) for file in files}:
            cause = re.split(r"Failed in nopython mode pipeline.*\n", text[: place.start()])[-1].strip().split("\n")[0]
            cause = re.sub(r" of type Record\(.*", "", cause)[:300]
            return UserError(f"{Path(place[1]).resolve()}, line {place[2]}: this does not compile. {cause}")
    return None


def _first_use(name: str, files: set[str]) -> str | None:
    for file in sorted(files):
        nodes = (
            node for node in ast.walk(ast.parse(Path(file).read_bytes())) if isinstance(node, ast.Name | ast.Attribute)
        )
        if lines := [node.lineno for node in nodes if name == (node.id if isinstance(node, ast.Name) else node.attr)]:
            return f"{file}, line {min(lines)}"
    return None
