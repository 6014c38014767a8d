"""The peers for training: Stable-Baselines3's PPO and sb3-contrib's RecurrentPPO.

They get our network and settings, an environment that costs nothing, and no opponent. They cannot take our dictionary
of actions, so they take either our discrete actions, as their users must, or a Box, which is their cheapest.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, NatureCNN
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor, nn

from knockback.bench.timing import rate
from knockback.envs.actions import Controls
from knockback.games.game import Game
from knockback.training.lineup import line_up
from knockback.training.settings import Settings

EPISODE = 200  # steps


class FreeEnv(VecEnv):
    def __init__(self, count: int, observations: spaces.Box, actions: spaces.Space[Any]) -> None:
        super().__init__(count, observations, actions)
        self._obs = np.stack([observations.sample() for _ in range(count)])
        self._clocks, self._infos = np.arange(count), [dict[str, Any]() for _ in range(count)]

    def reset(self) -> Any:
        return self._obs

    def step_async(self, actions: Any) -> None:
        self._clocks += 1

    def step_wait(self) -> Any:
        done = self._clocks % EPISODE == 0
        return self._obs, done.astype(np.float32), done, self._infos

    def _nothing(self, *arguments: Any, **keywords: Any) -> list[None]:
        return [None] * self.num_envs

    close = get_attr = set_attr = env_method = env_is_wrapped = _nothing


class SharedLayers(BaseFeaturesExtractor):
    def __init__(self, space: spaces.Box, layers: tuple[int, ...]) -> None:
        super().__init__(space, layers[-1])
        self.layers = nn.Sequential(
            *(m for a, b in pairwise((*space.shape, *layers)) for m in (nn.Linear(a, b), nn.ReLU()))
        )

    def forward(self, observations: Tensor) -> Tensor:
        return self.layers(observations)


def baseline_speed(settings: Settings, game: Game, discrete: bool, seconds: float) -> float:
    ppo, design = settings.ppo, settings.agent
    rows, controls = len(line_up(ppo.games, settings.league).learner), Controls(game, "discrete")
    actions = controls.space() if discrete else spaces.Box(-1, 1, (len(controls.planes),))
    shared = {"n_steps": ppo.horizon, "batch_size": ppo.minibatch, "n_epochs": ppo.epochs, "device": settings.device}
    if settings.obs == "state":
        env = FreeEnv(rows, spaces.Box(-1, 1, (len(game.state_fields),)), actions)
        extractor = {"features_extractor_class": SharedLayers, "features_extractor_kwargs": {"layers": design.layers}}
        model = PPO("MlpPolicy", env, policy_kwargs={"net_arch": [], **extractor}, **shared)
    else:
        from sb3_contrib import RecurrentPPO

        env = FreeEnv(rows, spaces.Box(0, 255, (1, 84, 84), np.uint8), actions)
        extractor = {
            "features_extractor_class": NatureCNN,
            "features_extractor_kwargs": {"features_dim": design.layers[0]},
        }
        memory = {"lstm_hidden_size": design.memory, "shared_lstm": True, "enable_critic_lstm": False}
        model = RecurrentPPO("CnnLstmPolicy", env, policy_kwargs={"net_arch": [], **extractor, **memory}, **shared)

    def iterate() -> int:
        model.learn(rows * ppo.horizon, reset_num_timesteps=False)
        return rows * ppo.horizon

    return rate(iterate, seconds)
