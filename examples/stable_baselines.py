"""Stable-Baselines3 learns Sumo against the novice bot. Needs `pip install stable-baselines3`."""

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

import knockback  # noqa: F401 (registers the environments)


def aim_error(now):
    return abs(now.state["aim_yaw"]) + abs(now.state["aim_pitch"])


def make_envs(aiming: float) -> DummyVecEnv:
    """Without a reward for aiming, some seeds take very long to land their first hits."""
    rewards = {"hit_given": 0.5, "aim_error": -aiming}  # beside the usual 1 for a win and -1 for a loss
    options = {"opponent": "novice", "actions": "discrete", "terms": {"aim_error": aim_error}, "rewards": rewards}
    return DummyVecEnv([lambda: Monitor(gymnasium.make("knockback/Sumo-v0", **options))] * 32)


def main(steps: int = 200_000) -> tuple[float, float]:
    training, testing = make_envs(aiming=0.01), make_envs(aiming=0.0)
    model = PPO("MlpPolicy", training, n_steps=64, batch_size=512, n_epochs=4, learning_rate=2e-3, gamma=0.95, seed=0)
    testing.seed(0)
    before = evaluate_policy(model, testing, 128, deterministic=False)[0]
    after = evaluate_policy(model.learn(steps), testing, 128, deterministic=False)[0]
    print(f"Mean return: {before:.2f} before, {after:.2f} after {steps:,} steps.")
    return before, after


if __name__ == "__main__":
    main()
