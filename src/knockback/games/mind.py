"""What scripted bots share: a style, and a person's limits on noticing, aiming and clicking."""

from typing import Annotated, NamedTuple

from knockback.engine.action import ATTACK, NO_CLICK, Action
from knockback.engine.angles import pitch_towards, wrapped, yaw_towards
from knockback.engine.body import eyes_of
from knockback.engine.chance import Stream, below, gaussian, happens, uniform
from knockback.engine.gear import StoredCell, armed
from knockback.engine.geometry import StoredVec, Vec, add, clamp, flat_length, load, scale, store, sub
from knockback.engine.link import TICKS_PER_SECOND
from knockback.engine.view import View
from knockback.engine.world import Site, World
from knockback.games.search import Route
from knockback.jit import Record, compiled, f32, i8, i16

# Who plays a seat. The first two are the caller, who is told what a bot would have done if ADVISED.
OUTSIDE, ADVISED, IDLE, RANDOM, SCRIPTED = range(5)
FASTEST_REACTION, SLOWEST_REACTION = 2, 6  # ticks
MOST_CLICKS = 12  # a second
MEMORY = 8  # ticks
CAREFULLY = 0.4  # the share of its aim error that is left when a bot can take its time
WOBBLE_KEPT = 0.8  # how much of the aim's error lasts from one tick to the next


class Style(NamedTuple):
    """How a bot plays. The first four are its limits, and the rest its tactics."""

    reaction: i8 = 4  # ticks before it notices what the opponent does, or that it was hit
    aim_error: f32 = 4.0  # degrees, one standard deviation
    turn: f32 = 25.0  # the most degrees a tick
    clicks: f32 = 8.0  # the most a second
    tracking: f32 = 0.6  # the share of the way to its target that it turns in a tick
    lead: f32 = 0.5  # how far it makes up for its reaction by guessing ahead, from 0 to 1
    click_range: f32 = 4.0  # it starts clicking this near
    sprint: bool = True
    reset_ticks: i8 = 0  # it lets go of forward this long to renew its sprint
    spacing: f32 = 0.0  # it does not press closer than this to an opponent who cannot be hurt yet
    retreat: f32 = 0.0  # and backs away from one who is closer than this
    strafe_from: f32 = 0.0  # it strafes between these distances
    strafe_to: f32 = 0.0
    strafe_ticks: f32 = 12.0  # and keeps to a side for about this long
    leap_from: f32 = 0.0  # it sprint-jumps between these distances
    leap_to: f32 = 0.0
    jumps: f32 = 0.0  # the chance each tick, in a fight
    edge_margin: f32 = 0.0  # it keeps this far from a drop
    centring: f32 = 0.0  # how often it picks the side that leads to safer ground
    bounds: bool = False  # it sprint-jumps along open, straight ways
    bow_from: f32 = 0.0  # it shoots between these distances; from 0 is never
    bow_to: f32 = 0.0
    rod_from: f32 = 0.0  # and casts between these
    rod_to: f32 = 0.0
    heal_below: f32 = 0.0  # points of health
    glance: f32 = 0.0  # it aims this far to one side of the opponent, to throw it off a narrow way
    rush: f32 = 0.0  # this near a goal it slips past the opponent, and fights no more
    vault: i8 = 0  # it builds a tower this high, to leap over an opponent who blocks its way
    vault_from: f32 = 18.0  # starting when the opponent is about this far off
    vault_at: f32 = 4.0  # and leaping at this distance
    defends: bool = False
    step_in: i8 = 4  # it ends its spacing this many ticks before the opponent can be hurt again
    poised: bool = False  # it never jumps while it reels, and strafes only while the opponent does
    hurdle: i8 = 0  # as `vault`, but it builds wherever it stands
    lurks: f32 = 0.0  # it stands still while the opponent is farther than this; 0 for never


# The limits of the rated bots, which are the same in every game.
LIMITS = {
    "novice": Style(reaction=6, aim_error=6.0, turn=15.0, clicks=6.0, tracking=0.5, lead=0.3, click_range=4.0),
    "skilled": Style(reaction=4, aim_error=4.0, turn=25.0, clicks=9.0, tracking=0.7, lead=0.6, click_range=5.0),
    "expert": Style(reaction=3, aim_error=2.0, turn=35.0, clicks=12.0, tracking=0.88, lead=0.9, click_range=5.4),
}


class Sighting(Record):
    position: StoredVec  # of the opponent
    motion: StoredVec
    hurt: i8
    own_hurt: i8
    sprint_spent: bool


class Mind(Record):
    style: Style
    chance: Stream
    yaw_error: f32
    pitch_error: f32
    click_credit: f32
    reset: i8  # ticks until it presses forward again; below zero, since it did
    side: i8
    side_ticks: i16
    sightings: Annotated[list[Sighting], MEMORY]
    rod_ticks: i8  # since its last cast
    vault_ticks: i16  # since it began a tower; 0 for none
    tower: StoredCell  # its lowest block
    gear: Route


@compiled
def clear_mind(mind: Mind, seed: int) -> None:
    mind.chance.counter = seed
    mind.yaw_error = mind.pitch_error = mind.click_credit = 0.0
    mind.reset = mind.side = mind.side_ticks = 0
    mind.rod_ticks, mind.vault_ticks = 100, 0
    _forget_route(mind)


@armed()
def _forget_route(mind: Mind) -> None:
    mind.gear.length = mind.gear.next = 0
    mind.gear.age = 100


@compiled
def notice(view: View, mind: Mind) -> Sighting:
    """Take in the present view, and return the one that the bot has had time to react to. Call it once a tick."""
    mind.click_credit = min(mind.click_credit + mind.style.clicks, TICKS_PER_SECOND - 1 + mind.style.clicks)
    now = mind.sightings[view.tick & (MEMORY - 1)]
    store(now.position, load(view.other.position))
    store(now.motion, load(view.other.motion))
    now.hurt, now.own_hurt = view.other.hurt, view.hurt
    now.sprint_spent = view.body.sprinting and not view.sprint_fresh
    return mind.sightings[max(view.tick - mind.style.reaction, 0) & (MEMORY - 1)]


@compiled
def guessed_position(seen: Sighting, style: Style) -> Vec:
    """Where the bot takes the opponent's feet to be by now."""
    drift = scale(load(seen.motion), style.lead * (style.reaction + 1.0))
    return add(load(seen.position), Vec(drift.x, drift.y * 0.5, drift.z))


@compiled
def aim_at(view: View, mind: Mind, point: Vec, sloppiness: float = 1.0) -> tuple[float, float]:
    """The turn towards a point, with an error that wanders as a hand's does."""
    style, offset = (
        mind.style,
        sub(point, add(eyes_of(view.body), Vec(view.body.velocity.x, 0.0, view.body.velocity.z))),
    )
    fresh = style.aim_error * (1.0 - WOBBLE_KEPT * WOBBLE_KEPT) ** 0.5
    mind.yaw_error = mind.yaw_error * WOBBLE_KEPT + gaussian(mind.chance) * fresh
    mind.pitch_error = mind.pitch_error * WOBBLE_KEPT + gaussian(mind.chance) * fresh / 2
    yaw = wrapped(yaw_towards(offset) + mind.yaw_error * sloppiness - view.body.yaw) * style.tracking
    pitch = (pitch_towards(offset) + mind.pitch_error * sloppiness - view.body.pitch) * style.tracking
    return clamp(yaw, -style.turn, style.turn), clamp(pitch, -style.turn, style.turn)


@compiled
def may_click(mind: Mind, wanted: bool) -> bool:
    """Pace clicks, a little unevenly, so that no second holds more than the style allows."""
    if wanted and mind.click_credit >= TICKS_PER_SECOND and happens(mind.chance, 0.9):
        mind.click_credit -= TICKS_PER_SECOND
        return True
    return False


@compiled
def idle_action() -> Action:
    return Action(0, 0, NO_CLICK, 0, 0, 0.0, 0.0, 0)


@compiled
def random_action(view: View, world: World, mind: Mind) -> Action:
    chance, turn, slots = mind.chance, mind.style.turn, _slots(world.site)
    notice(view, mind)
    return Action(
        below(chance, 3) - 1,
        below(chance, 3) - 1,
        ATTACK + below(chance, 1 + int(slots > 1)) if may_click(mind, happens(chance, 0.5)) else NO_CLICK,
        below(chance, 2),
        below(chance, 2),
        uniform(chance, -turn, turn),
        uniform(chance, -turn, turn) / 2,
        below(chance, slots),
    )


@armed(1)
def _slots(site: Site) -> int:
    return site.gear.slots + 0


@compiled
def keys_towards(way: Vec) -> tuple[int, int]:
    """Of the eight ways that the keys can go, the nearest to one that is given in the player's own frame."""
    least = 0.38 * flat_length(way)
    return int(way.z > least) - int(way.z < -least), int(way.x > least) - int(way.x < -least)
