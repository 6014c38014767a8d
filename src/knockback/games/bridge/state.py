"""The state observation of The Bridge. The course is the straight line from one's own hole to the other's."""

from knockback.engine.angles import heading, in_frame
from knockback.engine.body import position_of
from knockback.engine.geometry import Vec, add, clamp, dot, flat_length, floor, load, scale, sub
from knockback.engine.link import TICKS_PER_SECOND
from knockback.engine.view import View
from knockback.engine.world import World
from knockback.games.armed import FAR, ArmedState, observe_armed
from knockback.games.terrain import level_at
from knockback.jit import compiled, f32

TICKS = 15 * 60 * TICKS_PER_SECOND
GOALS_TO_WIN = 4


class State(ArmedState):
    time: f32
    score: f32
    score_against: f32
    goal_ahead: f32
    goal_left: f32
    goal_distance: f32
    goal_near: f32
    goal_up: f32
    past_halfway: f32
    course_ahead: f32
    course_left: f32
    off_course: f32
    off_course_near: f32
    drift: f32
    drift_ahead: f32
    in_block: f32
    course_1: f32
    course_2: f32
    course_3: f32
    course_4: f32
    course_5: f32
    other_goal_distance: f32
    other_course_ahead: f32
    other_off_course: f32


@compiled
def observe(view: View, world: World, state: State) -> None:
    ahead, feet, status = heading(view.body.yaw), position_of(view.body), view.gear.status
    observe_armed(view, world, ahead, state)
    state.time, state.score, state.score_against = (
        view.tick / TICKS,
        status.score / GOALS_TO_WIN,
        status.other_score / GOALS_TO_WIN,
    )
    home, goal = load(world.site.goals[view.side]), load(world.site.goals[1 - view.side])
    way = in_frame(sub(goal, feet), ahead)
    distance = max(flat_length(way), 1e-6)
    state.goal_ahead, state.goal_left, state.goal_up = way.z / distance, way.x / distance, clamp(way.y / 8, -3.0, 3.0)
    state.goal_distance, state.goal_near = distance / FAR, min(distance / 6, 2.0)
    state.past_halfway = clamp((flat_length(sub(home, feet)) - distance) / 16, -2.0, 2.0)
    course = scale(sub(goal, home), 1.0 / max(flat_length(sub(goal, home)), 1e-6))
    seen, aside = in_frame(course, ahead), in_frame(sub(feet, home), course).x
    state.course_ahead, state.course_left = seen.z, clamp(4.0 * seen.x, -2.0, 2.0)
    state.off_course, state.off_course_near = clamp(aside / 8, -3.0, 3.0), clamp(2.0 * aside, -2.0, 2.0)
    speed = in_frame(load(view.body.velocity), course)
    state.drift, state.drift_ahead = 8.0 * speed.x, 4.0 * speed.z
    _observe_course(world, feet, course, state)
    state.other_goal_distance = flat_length(sub(home, load(view.other.position))) / FAR
    other = in_frame(sub(load(view.other.position), feet), course)
    state.other_course_ahead = clamp(other.z / 8, -2.0, 2.0)
    state.other_off_course = clamp(other.x + aside, -2.0, 2.0)


@compiled
def _observe_course(world: World, feet: Vec, course: Vec, state: State) -> None:
    """The ground in the next five blocks along the course, whichever way the player faces."""
    middle = Vec(floor(feet.x) + 0.5, feet.y, floor(feet.z) + 0.5)

    def at(blocks: float) -> float:
        return level_at(world, add(middle, Vec(course.x * blocks, 0.0, course.z * blocks))) / 4

    levels = at(1.0), at(2.0), at(3.0), at(4.0), at(5.0)
    state.course_1, state.course_2, state.course_3, state.course_4, state.course_5 = levels
    state.in_block = 2.0 * dot(sub(feet, middle), course)
