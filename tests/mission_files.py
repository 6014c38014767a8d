"""Small Malmo missions for the tests to write."""

from pathlib import Path

import numpy as np
import pytest

import knockback

SHARED = Path(__file__).parents[2] / "shared" / "missions"
REAL = [f"{task}-{scene}" for task in ("build-battle", "treasure-hunt", "mob-chase") for scene in (1, 2, 3)]
needs_real = pytest.mark.skipif(not SHARED.is_dir(), reason="MARLO's own mission files are not here")
STEP = '<RewardForSendingCommand reward="-0.02"/><AgentQuitFromReachingCommandQuota description="spent" total="50"/>'


def agent(
    name="A", at=(0.5, 4, 0.5), handlers="", items="", mode="Survival", turn=1, pitch=0, modifiers="", rules=STEP
):
    commands = f"<DiscreteMovementCommands>{modifiers}</DiscreteMovementCommands>"
    if turn:
        commands = f'<TurnBasedCommands requestedPosition="{turn}">{commands}</TurnBasedCommands>'
    return f"""
  <AgentSection mode="{mode}">
    <Name>{name}</Name>
    <AgentStart>
      <Placement x="{at[0]}" y="{at[1]}" z="{at[2]}" pitch="{pitch}"/>
      <Inventory>{items}</Inventory>
    </AgentStart>
    <AgentHandlers>{commands}{rules}{handlers}</AgentHandlers>
  </AgentSection>"""


def partner(**changes):
    return agent(**{"name": "B", "at": (9.5, 4, 9.5), "turn": 2} | changes)


def block(name, x, y, z):
    return f'<DrawBlock type="{name}" x="{x}" y="{y}" z="{z}"/>'


def mission(*agents, draw="", server="<ServerQuitWhenAnyAgentFinishes/>", conditions=""):
    return f"""<?xml version="1.0" encoding="UTF-8" standalone="no" ?>
<Mission xmlns="http://ProjectMalmo.microsoft.com" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <About><Summary>Café</Summary></About>
  <ServerSection>
    <ServerInitialConditions>{conditions}</ServerInitialConditions>
    <ServerHandlers>
      <FlatWorldGenerator generatorString="3;7,2*3,2;1;"/>
      <DrawingDecorator>{draw}</DrawingDecorator>{server}
    </ServerHandlers>
  </ServerSection>{"".join(agents or [agent()])}
</Mission>
"""


class Game:
    """One episode, driven by commands as text."""

    def __init__(self, folder, text, **options):
        (folder / "mission.xml").write_text(text, encoding="utf-8")
        self.env = knockback.mission_env(folder / "mission.xml", **{"obs": "state"} | options)
        self.obs, self.info = self.env.reset(seed=0)
        self.episode = self.env.batch.simulation.episodes[0]

    def do(self, *commands):
        """Each goes to whoever is on turn. Returns each agent's reward over them all."""
        total = dict.fromkeys(self.env.possible_agents, 0.0)
        for command in commands:
            self.obs, rewards, self.ended, self.cut, self.info = self.env.step(dict.fromkeys(self.env.agents, command))
            total |= {name: total[name] + reward for name, reward in rewards.items()}
        return [round(reward, 5) for reward in total.values()]

    def feet(self, seat=0):
        body = self.episode["actors"][seat]["body"]
        return tuple(np.round([body["low"]["x"] + 0.3, body["low"]["y"], body["low"]["z"] + 0.3], 3).tolist())

    def sees(self, field, name="A"):
        return self.obs[name][knockback.state_fields("mob_chase").index(field)]
