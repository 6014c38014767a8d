"""The delay line between one client and the server.

Time is in ticks. In tick n a client plays at n + phase and the server at n + 1, so with no ping a click moves its
victim in the next tick. Each side sends one record a tick into a ring, and the other reads them in order when due.
"""

import math

from knockback.engine.chance import Stream, uniform
from knockback.engine.packets import Report, Update
from knockback.jit import Array, Record, compiled, f32, i32, u64

TICK_MS = 50.0
USUAL_PING = 50.0  # milliseconds there and back
TICKS_PER_SECOND = 20
DAY = 24_000  # ticks: 0 is dawn and 6000 noon


class Link(Record):
    latency: f32  # one way
    jitter: f32  # each packet is later by up to this much
    phase: f32
    reports_read: i32
    updates_read: i32


class Slot(Record):
    """One tick's traffic."""

    report: Report
    update: Update


def ring_length(ping: float, jitter: float) -> int:
    """A power of two that holds every packet in flight, for a ping and jitter in milliseconds."""
    return 1 << math.ceil((ping / 2 + jitter) / TICK_MS).bit_length()


@compiled
def slot_of(ring: Array, tick: int) -> Slot:
    return ring[u64(tick & (len(ring) - 1))]


@compiled
def delay(link: Link, chance: Stream) -> float:
    return link.latency + (uniform(chance, 0.0, link.jitter) if link.jitter > 0.0 else 0.0)


@compiled
def next_report_at(link: Link, ring: Array, tick: int) -> float:
    """When the oldest unread report arrives; infinity if the server has read them all."""
    return slot_of(ring, link.reports_read).report.arrival if link.reports_read <= tick else math.inf


@compiled
def update_is_due(link: Link, ring: Array, tick: int) -> bool:
    return link.updates_read < tick and slot_of(ring, link.updates_read).update.arrival <= tick + link.phase
