"""Learning from recorded play: stretches of recordings stand in for the learner's own games."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from knockback.agents.network import FRAME_SIDE
from knockback.devices.graphs import graphed
from knockback.engine.action import Action
from knockback.errors import UserError
from knockback.evaluation.recordings.files import SUFFIX, Recording, load_recording
from knockback.evaluation.recordings.replay import replay
from knockback.games.game import Game
from knockback.jit import Array
from knockback.training.actors import Actor
from knockback.training.rollout import Recorder, Rollout
from knockback.training.settings import PPO, Settings

MOST_FRAMES = 1_000_000  # 7 GB


def recording_files(sources: Sequence[str]) -> list[Path]:
    """A folder stands for all the recordings in and below it."""
    files = []
    for source in map(Path, sources):
        if not (found := sorted(source.rglob(f"*{SUFFIX}")) if source.is_dir() else [source]):
            raise UserError(f"{source} holds no recordings. `eval --record`, `play` and `serve` write them.")
        files += found
    return files


def tracks_to_learn(settings: Settings, game: Game) -> Iterator[tuple[Recording, list[int]]]:
    """Each recording that has seats to learn from, with those seats."""
    wanted, names, ticks = settings.teacher.player, set[str](), 0
    for path in recording_files(settings.teacher.recordings):
        recording = load_recording(path)
        description = recording.description
        if description.game != game.name:
            raise UserError(f"{path} is a recording of {description.game}, not of {game.name}.")
        names |= {description.names[seat] for seat in recording.tracks}
        seats = [seat for seat in recording.tracks if wanted in (None, description.names[seat]) and description.ticks]
        for seat in seats:
            if lacking := set(game.state_fields) - recording.tracks[seat].states.keys():
                raise UserError(f"{path} is of another version of {game.name}: its state has no {min(lacking)}.")
        ticks += len(seats) * description.ticks
        if settings.obs == "pixels" and ticks > MOST_FRAMES:
            raise UserError(f"These recordings hold over {MOST_FRAMES:,} frames, the most that can be cloned at once.")
        if seats:
            yield recording, seats
    if not ticks:
        raise UserError(
            f"There is no play by {wanted or 'anyone'} in the recordings. They name: {', '.join(sorted(names))}."
        )


class Replays:
    """All the recorded ticks, end to end."""

    def __init__(self, settings: Settings, game: Game, device: torch.device, graphs: bool) -> None:
        parts: dict[str, list[Array]] = {name: [] for name in ("states", "frames", "actions", "first", "rewards")}
        for recording, seats in tracks_to_learn(settings, game):
            ticks, winner = recording.description.ticks, recording.description.winner
            if settings.obs == "pixels":
                picture = {"size": FRAME_SIDE, "supersampling": settings.agent.supersampling}
                seen = [simulation.frames(np.array(seats), **picture) for simulation in replay(recording, game)]
                parts["frames"] += list(np.stack(seen[:-1], 1))
            for seat in seats:
                track, last = recording.tracks[seat], np.arange(ticks) == ticks - 1
                parts["states"].append(
                    np.stack([track.states[name][:-1] for name in game.state_fields], 1, dtype=np.float32)
                )
                parts["actions"].append(np.stack([track.actions[name] for name in Action._fields], 1, dtype=np.float32))
                parts["first"].append(np.arange(ticks) == 0)
                parts["rewards"].append(last * np.float32(0 if winner is None else 1 if winner == seat else -1))
        self._ticks = {name: torch.from_numpy(np.concatenate(each)).to(device) for name, each in parts.items() if each}
        self.collect = graphed(self._collect, graphs)

    @torch.no_grad()
    def _collect(self, learner: Actor, ppo: PPO, generator: torch.Generator) -> Rollout:
        """A random stretch for each of the learner's rows. The value learns from who won."""
        ticks, record, memories = self._ticks, Recorder(ppo.horizon), []
        count, observed = len(ticks["first"]), ticks.get("frames", ticks["states"])
        at = torch.randint(count, (len(learner.rows),), generator=generator, device=observed.device)
        learner.forget()
        learner.hands.last.copy_(ticks["actions"][at - 1].T)
        for time in range(ppo.horizon):
            if time % ppo.sequence == 0:
                memories.append(learner.memory.clone())
            first, action, felt = ticks["first"][at], ticks["actions"][at].T, learner.hands.felt(ticks["first"][at])
            distribution, values = learner.think(observed[at], felt, first)
            sample = distribution.sample(generator)
            record(time, observations=observed[at], felt=felt, first=first, states=ticks["states"][at], values=values)
            record(time, log_likelihoods=distribution.log_likelihood(sample), **sample._asdict())
            record(time, **learner.network.head.certain_of(learner.hands.sample_of(action))._asdict())
            learner.hands.perform(action, first)
            record(time, rewards=ticks["rewards"][at], ended=ticks["first"][at := (at + 1) % count])
        last = learner.think(observed[at], learner.hands.felt(ticks["first"][at]), ticks["first"][at])[1]
        return record.rollout(torch.stack(memories), last, last.new_zeros(ppo.horizon, len(at)))
