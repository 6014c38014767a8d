"""The batches that a client may ask for. Files, modules and threads are the server's to choose, never the client's."""

import math
import re
from dataclasses import dataclass, replace
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from knockback.envs.actions import ActionKind
from knockback.envs.batch import Batch
from knockback.envs.options import Map, ObsKind, Options, frame_shape
from knockback.envs.simulation import BOTS
from knockback.errors import UserError, require_known, require_whole
from knockback.evaluation.players import find_player
from knockback.games.game import Game

AGENT = "agent"  # what clients call the server's own opponent
MAX_MAPS = 64
MAX_SIDE = 2048  # pixels, supersampling included
MAX_FRAME_BYTES = 2**28  # in one step
OPTIONS: dict[str, Any] = {
    "obs": ObsKind,
    "actions": ActionKind,
    "maps": str | Annotated[list[str], Meta(max_length=MAX_MAPS)],
    "ping": float | list[float],
    "ping_spread": float,
    "jitter": float,
    "knockback": dict[str, float],
    "kit": dict[str, Any],
    "hide_unseen": bool,
    "rewards": dict[str, float],
    "max_ticks": int | None,
    "size": int | list[int],
    "colour": bool,
    "supersampling": int,
}


@dataclass(frozen=True)
class Offer:
    game: Game
    options: Options  # where a client gives none
    agent: str | None = None
    max_games: int = 16_384

    def batch(self, num_games: int, opponent: str, options: str, seed: int | None) -> Batch:
        require_whole("The number of games (see the server's --max-games)", num_games, 1, self.max_games)
        chosen = replace(self.options, **self._wishes(options))
        shape = frame_shape(chosen.size, chosen.colour, chosen.supersampling)
        require_whole("A frame's side, times its supersampling,", max(shape[:2]) * chosen.supersampling, 1, MAX_SIDE)
        if chosen.obs == "pixels":
            frames = num_games * (1 if opponent else 2)
            require_whole("The number of bytes in a step's frames", frames * math.prod(shape), 1, MAX_FRAME_BYTES)
        if opponent:
            require_known("opponent", opponent, (*BOTS, AGENT) if self.agent else BOTS)
        player = find_player(self.agent, self.game) if self.agent and opponent == AGENT else opponent or None
        return Batch(self.game, num_games, seed=seed, opponent=player, **vars(chosen))

    def _wishes(self, text: str) -> dict[str, Any]:
        name = "options"
        try:
            wishes = msgspec.json.decode(text or "{}", type=dict[str, Any])
            for name, value in wishes.items():
                require_known("option for a client", name, OPTIONS)
                wishes[name] = msgspec.convert(value, OPTIONS[name])
        except (msgspec.DecodeError, RecursionError) as error:
            raise UserError(f"Wrong {name}: {str(error).replace('`', '')}.") from None
        if names := wishes.pop("maps", None):
            wishes["maps"] = self._maps([names] if isinstance(names, str) else names)
        if "knockback" in wishes:
            wishes["knockback"] = self.options.strengths._asdict() | wishes["knockback"]
        return wishes | {"kit": {**self.options.kit, **wishes.get("kit", {})}}

    def _maps(self, names: list[str]) -> list[Map]:
        known: dict[str, Map] = {name: name for name in self.game.maps}
        known |= {arena.name: arena for arena in self.options.arenas(self.game)} if self.options.maps else {}
        for name in names:
            if not (self.game.build_map and re.fullmatch(r"seed-[0-9]{1,18}", name)):
                require_known("map", name, known)
        return [known.get(name, name) for name in names]
