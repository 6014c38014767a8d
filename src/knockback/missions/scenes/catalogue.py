"""The sets of scenes of each task. A scene's content decides whether it is kept out of training."""

import zlib
from collections.abc import Callable
from functools import partial
from os import PathLike
from random import Random
from typing import Literal, get_args

from knockback.errors import require_known
from knockback.missions.mission import Mission
from knockback.missions.scenes import build_battle, mob_chase, treasure_hunt
from knockback.missions.scenes.palette import FOR_TESTS, USUAL, Palette

SceneSet = Literal["train", "test", "endless", "unseen"]
FIXED = {"train": 5, "test": 2}
KEPT_BACK = 8  # one scene in so many

BUILDERS: dict[str, Callable[[str, Random, Palette], Mission]] = {
    "mob_chase": mob_chase.build,
    "build_battle": partial(build_battle.build, most_missing=1),
    "treasure_hunt": treasure_hunt.build,
    "build_battle_4": partial(build_battle.build, most_missing=4),
    "build_battle_any": build_battle.build,
}


def is_mission(game: object) -> bool:
    """Whether what names a game is a task, a mission or its file, or a list of those, and not a duel."""
    if isinstance(game, str):
        return game in BUILDERS or game.lower().endswith(".xml")
    return isinstance(game, PathLike | Mission | list | tuple)


def scenes_of(task: str, which: str, count: int = 300, first: int = 0) -> list[Mission]:
    """Some of a set, from a number on. The two fixed sets always come whole."""
    require_known("task", task, BUILDERS)
    require_known("set of scenes", which, get_args(SceneSet))
    if which in FIXED:
        return [_scene(task, which, number) for number in range(FIXED[which])]
    return [_scene(task, which, number) for number in range(first, first + count)]


def _scene(task: str, which: str, number: int) -> Mission:
    name = f"{task}-{which}-{number}"
    random = Random(name)
    while True:
        mission = BUILDERS[task](name, random, FOR_TESTS if which == "test" else USUAL)
        if is_kept_back(mission) == (which in ("test", "unseen")):
            return mission


def is_kept_back(mission: Mission) -> bool:
    """Only places count, so a scene that is kept back is not trained on in other materials either."""
    places = [thing[1:] for thing in mission.drawing], [(role.feet, role.yaw) for role in mission.roles]
    return zlib.crc32(repr(places).encode()) % KEPT_BACK == 0
