"""The blocks that have been read from a source, as states of Minecraft 1.8."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from knockback.maps.box import Box
from knockback.maps.importing.translation import Match

Palette = Callable[[int], Match]  # what each of the source's numbers stands for


class Extract:
    def __init__(self, source: Path, box: Box) -> None:
        self.source, self.box = source, box
        self.blocks = np.zeros(box.size, np.uint16)
        self.substituted = Counter[tuple[str, str]]()  # how many of each block that 1.8 lacks became which other
        self.warnings: list[str] = []

    def paste(self, place: Box, numbers: np.ndarray, palette: Palette) -> None:
        """Take whatever part of a piece lies in the box. Every format orders its numbers by y, then z, then x."""
        if part := place.overlap(self.box):
            width, height, length = place.size
            numbers = numbers.reshape(height, length, width).transpose(2, 0, 1)[part.within(place)]
            counts = np.bincount(numbers.ravel())
            states = np.zeros(len(counts), np.uint16)
            for number in np.flatnonzero(counts).tolist():
                states[number], substitution = palette(number)
                if substitution:
                    self.substituted[substitution] += int(counts[number])
            self.blocks[part.within(self.box)] = states[numbers]


def palette_of(matches: dict[int, Match]) -> Palette:
    def look_up(number: int) -> Match:
        if number not in matches:
            raise ValueError(f"it is corrupt: block number {number} is not in its palette")
        return matches[number]

    return look_up
