"""The bot's inventory. An agent knows the kit's order of slots, and the server may hand the items out in another."""

from typing import Any

from knockback.engine.items import EMPTY, HOTBAR, ITEM_KIND
from knockback.engine.kit import Kit
from knockback.live.protocol import to_client
from knockback.live.protocol.connection import Handlers
from knockback.live.protocol.fields import NOTHING, Stack
from knockback.live.protocol.items import ARROW, item_of


class Hotbar:
    def __init__(self, kit: Kit, items: list[int]) -> None:
        """`items` are the kit's, by slot."""
        self._kit, self._kinds = kit, [int(ITEM_KIND[item]) for item in items]
        self._stacks = [NOTHING] * to_client.WINDOW_SLOTS
        self.slots = list(range(HOTBAR))  # the real one for each of the kit's
        self.held, self._changed = 0, True  # the real slot that the server takes to be in hand, or -1 if unknown

    def handlers(self) -> Handlers:
        return {
            to_client.Window: lambda window: self._put(window.window, 0, window.items),
            to_client.SetSlot: lambda change: self._put(change.window, change.slot, [change.item]),
            to_client.Hold: self._hold,
        }

    @property
    def in_hand(self) -> Stack:
        return self._stacks[to_client.FIRST_HOTBAR + self.held]

    def describe(self, inventory: Any) -> None:
        """Write what the bot has into an engine's inventory, in the kit's order."""
        if not self._changed:
            return
        stacks = self._stacks[to_client.FIRST_HOTBAR :]
        items = [item_of(stack.item, self._kit) for stack in stacks]
        kinds = [int(ITEM_KIND[item]) for item in items]
        self.slots, self._changed = _assigned(self._kinds, kinds), False
        found = [
            (items[real], stacks[real].size) if kinds[real] == kind else (0, 0)
            for real, kind in zip(self.slots, self._kinds, strict=True)
        ]
        inventory["items"] = [item for item, _ in found]
        inventory["counts"] = [max(count, 0) if item else 0 for item, count in found]
        inventory["arrows"] = min(sum(max(stack.size, 0) for stack in self._stacks if stack.item == ARROW), 255)

    def _put(self, window: int, first: int, stacks: list[Stack]) -> None:
        if window == 0 and 0 <= first <= len(self._stacks) - len(stacks):
            self._stacks[first : first + len(stacks)], self._changed = stacks, True

    def _hold(self, packet: to_client.Hold) -> None:
        if 0 <= packet.slot < HOTBAR:
            self.held = packet.slot


def _assigned(wanted: list[int], kinds: list[int]) -> list[int]:
    """For each wanted kind the first slot that holds it and is not taken, or else a slot that holds nothing of use."""
    free, slots = list(range(HOTBAR)), []
    for kind in wanted:
        fitting = [slot for slot in free if kinds[slot] == kind != EMPTY]
        slots.append(free.pop(free.index(fitting[0])) if fitting else None)
    spare = min(free, key=lambda slot: kinds[slot] != EMPTY, default=0)
    return [spare if slot is None else slot for slot in slots]
