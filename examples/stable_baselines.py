"""Stable-Baselines3 learns Sumo against the novice bot. Needs `pip install stable-baselines3`."""

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

import knockback  # noqa: F401 (registers the environments)


def make_env() -> gymnasium.Env:
    rewards = {"hit_given": 0.5}  # beside the usual 1 for a win and -1 for a loss
    return Monitor(gymnasium.make("knockback/Sumo-v0", opponent="novice", actions="discrete", rewards=rewards))


def main(steps: int = 200_000) -> tuple[float, float]:
    envs = DummyVecEnv([make_env] * 32)
    model = PPO("MlpPolicy", envs, n_steps=64, batch_size=512, n_epochs=4, learning_rate=2e-3, gamma=0.95, seed=0)
    before = evaluate_policy(model, envs, 128, deterministic=False)[0]
    after = evaluate_policy(model.learn(steps), envs, 128, deterministic=False)[0]
    print(f"Mean return: {before:.2f} before, {after:.2f} after {steps:,} steps.")
    return before, after


if __name__ == "__main__":
    main()
