"""Tuples within tuples, named or not."""

from collections.abc import Callable
from typing import Any


def mapped(function: Callable[[Any], Any], tree: Any) -> Any:
    """The same tuples, with a function applied to everything else."""
    if not isinstance(tree, tuple):
        return function(tree)
    return getattr(tree, "_make", tuple)(mapped(function, part) for part in tree)


def leaves(tree: Any) -> list[Any]:
    return [leaf for part in tree for leaf in leaves(part)] if isinstance(tree, tuple) else [tree]
