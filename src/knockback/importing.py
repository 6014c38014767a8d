"""Finding what the user names as `module:attribute`. Only names that the user typed come here, never a file's."""

import pkgutil
import re
import sys
from pathlib import Path
from typing import Any

from knockback.errors import UserError


def is_reference(name: str) -> bool:
    return re.fullmatch(r"[\w.]+:[\w.]+", name) is not None


def resolve(reference: str) -> Any:
    """The working directory is searched too, as `python -m` does."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(reference)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"Cannot load {reference}: {error}. Write it as module:attribute, without .py.") from None
