"""Reading an agent's rewards and quit conditions as rules."""

from collections.abc import Iterator, Sequence

from knockback.engine.link import TICK_MS
from knockback.missions.elements import Element
from knockback.missions.mission import Repeat, Rule, Trigger

BEHAVIOURS = {
    "onceOnly": Repeat.ONCE,
    "oncePerBlock": Repeat.ONCE_A_BLOCK,
    "oncePerTimeSpan": Repeat.AFTER_A_WAIT,
    "constant": Repeat.ALWAYS,
}
Pay = tuple[float, float]


class Handlers:
    """One agent's. A quit rule comes with its code, by which any agent's `RewardForMissionEnd` may pay for it."""

    def __init__(self, element: Element, seat: int, names: Sequence[str]) -> None:
        self.element, self.seat, self.names = element, seat, names

    def rewards(self) -> Iterator[Rule]:
        seat = self.seat
        if sending := self.element.find("RewardForSendingCommand"):
            yield Rule(Trigger.COMMAND, seat, pays=self._pay(sending))
        for block in self.element.optional("RewardForTouchingBlockType").all("Block"):
            repeat = BEHAVIOURS[block.choice("behaviour", BEHAVIOURS, "oncePerBlock")]
            wait = round(block.number("cooldownInMs", 1, 0) / TICK_MS)
            yield Rule(Trigger.TOUCH, seat, _types(block), self._pay(block), repeat=repeat, limit=wait)
        for item in self.element.optional("RewardForCollectingItem").all("Item"):
            yield Rule(Trigger.COLLECT, seat, _types(item), self._pay(item))
        for mob in self.element.optional("RewardForCatchingMob").all("Mob"):
            repeat = Repeat.ONCE if mob.flag("oneshot", True) else Repeat.ALWAYS
            yield Rule(Trigger.CATCH, seat, _types(mob), self._pay(mob), repeat=repeat, anywhere=mob.flag("global"))
        if copying := self.element.find("RewardForStructureCopying"):
            held = (
                copying.optional("RewardDensity").choice("", ("PER_BLOCK", "MISSION_END"), "PER_BLOCK") != "PER_BLOCK"
            )
            for trigger, name, default in (
                (Trigger.BUILD, "rewardScale", 5),
                (Trigger.COMPLETE, "rewardForCompletion", 200),
            ):
                yield Rule(trigger, seat, pays=self._pay(copying, name, "rewardDistribution", default), held=held)

    def quits(self) -> Iterator[tuple[str, Rule]]:
        seat = self.seat
        end = self.element.optional("RewardForMissionEnd")
        death = self._pay(end, "rewardForDeath", "rewardForDeathDistribution", 0)
        yield "malmo_agent_died", Rule(Trigger.DEATH, seat, pays=death, quits=True)
        if quota := self.element.find("AgentQuitFromReachingCommandQuota"):
            yield _code(quota), Rule(Trigger.QUOTA, seat, quits=True, limit=quota.whole("total", low=1))
        for block in self.element.optional("AgentQuitFromTouchingBlockType").all("Block"):
            yield _code(block), Rule(Trigger.TOUCH, seat, _types(block), quits=True)
        for mob in self.element.optional("AgentQuitFromCatchingMob").all("Mob"):
            yield _code(mob), Rule(Trigger.CATCH, seat, _types(mob), quits=True, anywhere=mob.flag("global"))
        if producer := self.element.optional("RewardForStructureCopying").find("AddQuitProducer"):
            yield _code(producer), Rule(Trigger.COMPLETE, seat, quits=True)

    def end_rewards(self) -> list[tuple[str, Pay]]:
        return [
            (_code(reward), self._pay(reward)) for reward in self.element.optional("RewardForMissionEnd").all("Reward")
        ]

    def _pay(
        self, element: Element, reward: str = "reward", distribution: str = "distribution", default: float | None = None
    ) -> Pay:
        amount, pays = element.number(reward, default), [0.0, 0.0]
        for share in (element.text(distribution, "") or "me:1").split():
            name, _, factor = share.rpartition(":")
            try:
                seat, part = self.seat if name == "me" else self.names.index(name), float(factor)
            except ValueError:
                seat, part = 0, float("nan")
            if not abs(part) < 1e9:
                raise element.fault(distribution, f"pairs such as '{self.names[0]}:1', of this mission's agents")
            pays[seat] += amount * part
        return pays[0], pays[1]


def _types(element: Element) -> tuple[str, ...]:
    if not (types := tuple(dict.fromkeys(element.text("type").split()))):
        raise element.fault("type", "one or more names")
    return types


def _code(element: Element) -> str:
    return element.text("description", "").lower()
