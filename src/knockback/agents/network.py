"""The network: an encoder for state or pixels, an optional LSTM, and one head."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

import torch
from torch import Tensor, nn

from knockback.agents.design import Card, Design
from knockback.agents.distribution import Head
from knockback.agents.hands import feeling_width
from knockback.envs.actions import choices_of
from knockback.games.game import Game

FRAME_SIDE, PATCH = 84, 4
CHUNK = 64  # frames; on a CPU, so few keep a layer's output in the cache for the next
CELLS, FIRST_CELL, STRIDE = 7, 17.5, 8  # of the last convolution: along a side; and in pixels, where they lie
Module = TypeVar("Module", bound=nn.Module)


def seeded(seed: int, make: Callable[..., Module], *arguments: object) -> Module:
    """Draw a module's first weights from a seed, and leave the caller's random stream as it was."""
    with torch.random.fork_rng(devices=()):
        torch.default_generator.manual_seed(seed)
        return make(*arguments)


class Convolutions(nn.Module):
    """The Atari stack.

    Its first layer, 8 x 8 with stride 4, is computed as 2 x 2 with stride 1 over patches of 4 x 4
    pixels. That is the same function with the same number of weights, and twice as fast.
    """

    def __init__(self, channels: tuple[int, ...], standardise: bool = False, colours: int = 1) -> None:
        super().__init__()
        a, b, c = channels
        layers = nn.Conv2d(PATCH * PATCH * colours, a, 2), nn.Conv2d(a, b, 4, 2), nn.Conv2d(b, c, 3)
        self.layers = nn.Sequential(*(module for layer in layers for module in (layer, nn.ReLU(inplace=True))))
        self.features, self.standardise = c * CELLS * CELLS, standardise

    def forward(self, frames: Tensor) -> Tensor:
        if frames.is_cpu and len(frames) > CHUNK:
            return torch.cat([self(chunk) for chunk in frames.tensor_split(-(-len(frames) // CHUNK))])
        side = FRAME_SIDE // PATCH
        # A patch's row of four pixels moves as 32-bit words.
        words = frames.flatten(1).view(torch.int32).view(len(frames), side, PATCH, side, -1)
        pixels = words.transpose(2, 3).contiguous().flatten(3).view(torch.uint8).float().sub_(128).mul_(1 / 128)
        if self.standardise:
            pixels = nn.functional.layer_norm(pixels, pixels.shape[1:], eps=1e-3)
        return self.layers(pixels.permute(0, 3, 1, 2)).permute(0, 2, 3, 1).flatten(1)


class Memory(nn.Module):
    """An LSTM that forgets wherever a game begins. Acting and learning both go through this one function."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.from_input, self.from_past = nn.Linear(features, 4 * width), nn.Linear(width, 4 * width, bias=False)

    def forward(self, features: Tensor, first: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        hidden, cell = memory.chunk(2, 1)
        outputs = []
        for inputs, keep in zip(self.from_input(features).unflatten(0, first.shape), ~first[..., None], strict=True):
            gates = (inputs + self.from_past(hidden * keep)).float()
            valves, candidate = gates.split([3 * cell.shape[1], cell.shape[1]], 1)
            admit, retain, emit = valves.sigmoid().chunk(3, 1)
            cell = retain * (cell * keep) + admit * candidate.tanh()
            hidden = emit * cell.tanh()
            outputs.append(hidden)
        return torch.cat(outputs), torch.cat([hidden, cell], 1)


class Brain(nn.Module):
    """Takes frames through some convolutions, or else a vector of some length."""

    def __init__(
        self,
        takes: Convolutions | int,
        layers: Sequence[int],
        memory: int,
        options: Sequence[int],
        mouse: Design | None,
        felt: int = 0,
        after_memory: Sequence[int] = (),
    ) -> None:
        """`felt` further inputs join the memory's, or without one the first dense layer's."""
        super().__init__()
        self.eyes = nn.Identity() if isinstance(takes, int) else takes
        widths = ((takes if isinstance(takes, int) else takes.features) + (0 if memory else felt), *layers)
        self.encoder, self.memory_size = _dense(widths), 2 * memory
        self.memory = Memory(widths[-1] + felt, memory) if memory else None
        self.after = _dense((memory, *after_memory)) if memory and after_memory else None
        for name, parameter in self.named_parameters():
            if name.endswith("bias"):
                nn.init.zeros_(parameter)
            else:
                nn.init.orthogonal_(parameter, math.sqrt(2) if name.startswith(("eyes", "encoder", "after")) else 1.0)
        self.features = (memory or widths[-1]) + (after_memory[-1] if self.after else 0)
        self.head = Head(self.features, options, mouse)

    def blank_memory(self, rows: int) -> Tensor:
        return self.head.linear.bias.new_zeros(rows, self.memory_size)

    def forward(
        self, observations: Tensor, first: Tensor, memory: Tensor, felt: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """From observations [time * row, ...] and `first` [time, row] to the head's features and the new memory."""
        return self.interpret(self.eyes(observations), first, memory, felt)

    def interpret(self, seen: Tensor, first: Tensor, memory: Tensor, felt: Tensor | None) -> tuple[Tensor, Tensor]:
        if not self.memory:
            return self.encoder(_joined(seen, felt)), memory
        features, memory = self.memory(_joined(self.encoder(seen), felt), first, memory)
        return _joined(features, self.after(features) if self.after else None), memory


def _dense(widths: Sequence[int]) -> nn.Sequential:
    return nn.Sequential(*(module for a, b in pairwise(widths) for module in (nn.Linear(a, b), nn.ReLU(inplace=True))))


def _joined(features: Tensor, more: Tensor | None) -> Tensor:
    return features if more is None or not more.shape[1] else torch.cat([features, more], 1)


class Network(Brain):
    """A duellist's."""

    def __init__(self, card: Card, game: Game) -> None:
        design, options = card.design, [choice.options for choice in choices_of(game).values()]
        takes = Convolutions(design.channels, design.standardise) if card.obs == "pixels" else len(card.state_fields)
        super().__init__(
            takes, design.layers, design.memory, options, design, feeling_width(game, design), design.after_memory
        )
        self.card = card
