"""The error for a user's mistake, and the checks that raise it most often."""

import difflib
from collections.abc import Collection


class UserError(ValueError):
    """A wrong name, setting, action or file. The message is one line and says what would be right."""


def nearest_hint(name: object, known: Collection[str]) -> str:
    nearest = difflib.get_close_matches(str(name), list(known), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def require_known(kind: str, name: object, known: Collection[str]) -> None:
    """Refuse a name that is not among the known ones, offering the nearest."""
    if not isinstance(name, str) or name not in known:
        raise UserError(f"Unknown {kind} {name!r}.{nearest_hint(name, known)} Choose from: {', '.join(known)}.")


def require_whole(name: str, value: object, low: int, high: int) -> int:
    """Return the value as an int, refusing anything but a whole number within the limits."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value.__index__() <= high:
        raise UserError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return value.__index__()
