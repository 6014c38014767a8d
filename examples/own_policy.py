"""A policy of your own, which can take any agent's place. From this folder:

knockback eval sumo own_policy:Rusher --vs skilled
"""

import numpy as np

import knockback


class Rusher:
    obs = "state"  # or "pixels": 84 x 84 grey

    def __init__(self, game):
        self.fields = knockback.state_fields(game)

    def act(self, observations, first):
        """A row a game. `first` is true where one has just begun, for a policy that remembers."""
        state, ones = dict(zip(self.fields, observations.T, strict=True)), np.ones(len(first))
        sprint_spent = state["sprinting"] > state["sprint_fresh"]
        return {
            "forward": ones - sprint_spent,  # letting go for a tick renews the sprint
            "left": 0 * ones,
            "click": state["aim_reach"] <= 0,
            "sprint": ones,
            "jump": 0 * ones,
            "yaw": 30 * state["aim_yaw"],
            "pitch": 0 * ones,
        }
