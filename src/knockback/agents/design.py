"""The settings that make up an agent, apart from its weights. They are stored in its file."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

Width = Annotated[int, Meta(ge=1, le=8192)]
Degrees = Annotated[float, Meta(gt=0, le=180)]


@dataclass(frozen=True)
class Design:
    """The network, and the limits that the agent plays under."""

    channels: Annotated[tuple[Width, ...], Meta(min_length=3, max_length=3)] = (32, 64, 64)
    """Of the three convolutions over pixels: 8 x 8 with stride 4, 4 x 4 with stride 2, and 3 x 3."""
    standardise: bool = False
    """Give each frame the same mean and contrast, so that dark maps look like bright ones."""
    layers: Annotated[tuple[Width, ...], Meta(min_length=1, max_length=16)] = (128, 128)
    """Widths of the dense layers, which take the state or the convolutions' output."""
    memory: Annotated[int, Meta(ge=0, le=8192)] = 0
    """Width of the LSTM; 0 for none."""
    after_memory: Annotated[tuple[Width, ...], Meta(max_length=16)] = ()
    """Widths of further dense layers. The head sees their output beside the LSTM's own."""
    last_action: bool = False
    """The network is also told what its own hands did in the last tick."""
    yaw_mean: Degrees = 30.0
    """Bound on the mean of a turn left or right, in degrees a tick."""
    yaw_deviation: Degrees = 12.0
    """Bound on its standard deviation."""
    pitch_mean: Degrees = 12.0
    """Bound on the mean of a turn up or down."""
    pitch_deviation: Degrees = 4.0
    """Bound on its standard deviation."""
    most_clicks: Annotated[int, Meta(ge=1, le=20)] = 15
    """Attack clicks in any one second; 20 is no limit."""
    most_turn: Annotated[float, Meta(gt=0, le=360)] = 30.0
    """Degrees a tick, both axes together."""
    sharpness: Annotated[float, Meta(gt=0, le=100)] = 1.0
    """In play, each action's likelihood is raised to this power. While it learns, the power is 1."""
    repeat: Annotated[int, Meta(ge=1, le=20)] = 1
    """Ticks that each decision is held for."""
    supersampling: Annotated[int, Meta(ge=1, le=8)] = 1
    """Its frames are drawn this many times larger, then shrunk to 84 x 84."""


@dataclass(frozen=True)
class Card:
    """What an agent file says of itself."""

    game: str
    game_version: int
    obs: Literal["state", "pixels"]
    state_fields: tuple[str, ...]
    design: Design
    steps: int = 0  # that it was trained for
    network: str | None = None  # a user's own, as module:attribute
