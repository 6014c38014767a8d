"""A reward term of your own. From this folder, either of:

python own_reward.py
knockback train sumo --config own_reward.toml
"""

import knockback


def near_edge(now):
    """1 while a player is within a block of the edge. Every field is an array of [game, seat]."""
    return now.state["edge"] < 1 / 3


def main(out="runs/careful", **budget):
    batch = knockback.Batch("sumo", 4, terms={"near_edge": near_edge}, rewards={"near_edge": -0.01})
    batch.reset()
    still = {name: [[0, 0]] * 4 for name in batch.action_space}
    print("At the spawns:", batch.step(still).info["reward_terms"]["near_edge"][0])

    rewards = {"near_edge": "-0.01@0%, 0@50%", "hit_given": 0.1}  # a schedule for ours, and a new weight for another
    return knockback.train("sumo", out, terms={"near_edge": near_edge}, rewards=rewards, **budget)


if __name__ == "__main__":
    print("The run is in", main(minutes=1))
