"""Every setting of a run. Each has a flag, and the same name in a TOML file."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from msgspec import Meta

from knockback.agents.design import Design
from knockback.training.schedule import Schedule

Count = Annotated[int, Meta(ge=1, le=2**24)]
Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=1e6)]
Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class PPO:
    """Proximal policy optimisation."""

    games: Count = 1024
    """Games played at once, by all ranks together."""
    horizon: Count = 32
    """Decisions of each seat in one iteration."""
    sequence: Count = 1
    """Gradients flow back through memory for this many decisions. It must divide the horizon."""
    minibatch: Count = 4096
    """Decisions in one gradient step."""
    epochs: Count = 2
    """Passes over each iteration's decisions."""
    optimiser: Literal["adam", "muon"] = "adam"
    """Muon makes each hidden layer's step orthogonal, and leaves the other weights to Adam."""
    learning_rate: Schedule = 1e-3
    """The optimiser's step size."""
    clip: Share = 0.2
    """How far a decision's likelihood ratio may move from 1."""
    discount: Share = 0.99
    """Of rewards, for each decision."""
    gae_lambda: Share = 0.95
    """Of generalised advantage estimation."""
    value_steps: Annotated[int, Meta(ge=0, le=1000)] = 0
    """The value's target is the return over this many decisions; 0 takes GAE's."""
    value_weight: Weight = 0.5
    """Of the value's squared error."""
    entropy_weight: Schedule = 0.01
    """Of the mean of the action components' entropies."""
    policy_weight: Schedule = 1.0
    """Of the clipped objective itself."""
    steadiness: Schedule = 0.0
    """Of a loss on changing keys, slot and turn from one decision to the next."""
    state_weight: Weight = 0.0
    """Of a side loss that predicts the state vector from the network's features."""
    spotting_weight: Weight = 0.0
    """Of a side loss that asks the convolutions where on screen the opponent is."""
    turn_lessons: Weight = 1.0
    """In the imitation loss, of the turn beside the keys. At 1, errors of aim drown out the timing of keys."""
    eye_share: Annotated[float, Meta(gt=0, le=1)] = 1.0
    """The share of the frames that the convolutions learn from. For the rest, what they saw in play is used again."""
    gradient_limit: Annotated[float, Meta(gt=0, le=1e6)] = 1.0
    """On the gradient's norm."""
    scale_rewards: bool = False
    """Divide rewards by the deviation of all rewards so far."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """Auto takes bfloat16 only where the device has it."""


@dataclass(frozen=True)
class League:
    """Who the learner plays. The games that are neither mirror nor sparring games are against the pool."""

    mirror: Share = 0.0
    """The share of games against itself, in which it learns from both seats."""
    sparring: Share = 0.0
    """The share against scripted partners of random style; 0 is self-play alone."""
    bred: Share = 0.0
    """The share of those partners that are the hardest so far, or their children. The rest are drawn afresh."""
    breed_every: Count = 4
    """Iterations between renewing the partners."""
    groups: Annotated[int, Meta(ge=1, le=256)] = 4
    """Members of the pool that play at once, each in its own run of games."""
    window: Annotated[float, Meta(gt=0, le=1)] = 0.5
    """Past selves come from this newest share of the run."""
    hardness: Annotated[float, Meta(ge=0, le=10)] = 0.0
    """A member is picked in proportion to its score against the learner, to this power."""
    swap_every: Count = 1
    """Iterations between drawing new opponents from the pool."""
    snapshot_every: Count = 1
    """Iterations between adding the learner to the pool."""
    pool_size: Annotated[int, Meta(ge=2, le=100_000)] = 64
    """Past selves kept, spread evenly over the window."""
    rivals: tuple[str, ...] = ()
    """Champions, run folders or agent files that join the pool as guests."""
    guests: Share = 0.5
    """The share of the pool's games that go to guests, if it has any: rivals, exploiters and other seeds."""
    seeds: Annotated[int, Meta(ge=1, le=64)] = 1
    """This many seeds each play the start of the run. The best is carried on, and the others become guests."""
    seed_share: Annotated[float, Meta(gt=0, le=0.5)] = 0.04
    """How much of the run that start is."""
    exploit_every: Annotated[int, Meta(ge=0)] = 0
    """Iterations between training an exploiter: a copy of the learner that plays only the learner. 0 for none."""
    exploit_steps: Annotated[int, Meta(ge=1)] = 6_000_000
    """That each exploiter trains for. They come on top of --steps, but inside --minutes."""


@dataclass(frozen=True)
class Curriculum:
    """How games start, and how that changes."""

    maps: Schedule = 1e6
    """How many of the maps are in play; rounded down."""
    usual: Schedule = 0.0
    """The share of games at 50 ms for both, with no jitter and no spread of knockback."""
    scatter: Schedule = 0.0
    """The share of games that start from random spawns."""
    spread: Schedule = 1.0
    """How far out random spawns may lie, from 0 for the centre to 1 for the usual spawns."""
    barriers: Annotated[float, Meta(gt=0, le=1)] = 1.0
    """The share of the map's side that is open at first, in a game with invisible barriers."""
    barrier_step: Share = 0.02
    """The share of the full side that they open by."""
    barrier_draws: Share = 0.02
    """They open whenever a smaller share of recent games than this were draws or cut off."""
    barrier_window: Count = 10
    """How many iterations count as recent."""
    shoves: Share = 0.0
    """The chance each tick that a player near the other is displaced and turned."""
    head_starts: Schedule = 0.0
    """In The Bridge, the share of rounds in which one player starts past halfway."""
    clutter: Schedule = 0.0
    """In The Bridge, the share of games that start with it cut or walled, and the share with raised spawns."""


@dataclass(frozen=True)
class Teacher:
    """An agent whose choices the learner imitates, in the learner's own games."""

    weight: Schedule = 0.0
    """Of the imitation loss; 0 for no teacher."""
    guidance: Schedule = 0.0
    """The share of decisions that the teacher makes; on pixels, twice that while the opponent is off screen."""
    beyond: Schedule = 0.0
    """Lessons count only while the opponent is this many blocks away or more, which leaves close fights to PPO."""
    agent: str | None = None
    """Any agent. Without one, and without a style, a teacher on state is trained first, inside this run's budget."""
    style: dict[str, float] = field(default_factory=dict)
    """The limits and tactics of a scripted teacher; with a bot as the agent, changes to that bot's."""
    recordings: tuple[str, ...] = ()
    """Recordings, or folders of them, to learn from in place of any games."""
    player: str | None = None
    """Whose play in them to learn; everyone's by default."""
    share: Annotated[float, Meta(gt=0, lt=1)] = 0.2
    """The most of the run's minutes that training the teacher may take."""
    steps: Annotated[int, Meta(ge=1)] = 8_000_000
    """The most steps that it may take, and never over ten times the run's own."""


@dataclass(frozen=True)
class Trials:
    """The matches that pick the best agent, and those that only measure it against the rated bots."""

    every: Count = 100
    """Iterations between them."""
    games: Count = 256
    """Of each match that picks."""
    rated_games: Annotated[int, Meta(ge=0, le=2**24)] = 128
    """Against each of novice, skilled and expert; 0 for none."""
    ticks: Count = 600
    """A game of a trial is cut off here, and counts as a draw."""


@dataclass(frozen=True)
class Settings:
    game: str
    """The game's name."""
    recipe: Literal["fast", "thesis"] = "fast"
    """Our best, or the thesis's own."""
    obs: Literal["state", "pixels"] = "state"
    """What the agent observes."""
    minutes: Annotated[float, Meta(gt=0, le=1e7)] | None = None
    """Stop after the iteration that passes this much time."""
    steps: Annotated[int, Meta(ge=1)] | None = None
    """Stop after the iteration that passes this many decisions. With neither, the recipe's own budget holds."""
    seed: Annotated[int, Meta(ge=0, le=2**32 - 1)] = 0
    """Of the weights, the games and every draw."""
    map: tuple[str, ...] = ()
    """A map to train on; may repeat. All of the game's by default."""
    more_maps: Annotated[int, Meta(ge=0, le=900)] = 0
    """Also train on this many generated maps that have no name, in a game that has them, unless --map is given."""
    init: str | None = None
    """Start from the network of this champion, run folder or agent file."""
    network: str | None = None
    """Your own PyTorch module, as module:attribute, in place of the layers that `agent` describes."""
    exploit: str | None = None
    """Start from this agent, and train against it alone: a test of how easily it can be beaten."""
    ping: tuple[float, ...] = (50.0,)
    """Round trip in milliseconds: one number, or A,B for the learner and its opponent."""
    ping_spread: float = 0.0
    """Each game adds up to this much to each seat's ping."""
    jitter: float = 0.0
    """Each packet is late by up to this many milliseconds more."""
    knockback_spread: Share = 0.0
    """Each game scales knockback by up to this share either way."""
    max_ticks: Count | None = None
    """Cut training games off here."""
    hide_unseen: bool = False
    """The state leaves out an opponent or a missile that is off screen."""
    skins: str | None = None
    """A folder of skin PNGs, in place of the generated skins."""
    emblems: str | None = None
    """A folder of schematics, in place of the generated emblems."""
    device: Device = "auto"
    """Auto takes a GPU if there is one. The recipe's batch sizes follow the device."""
    graphs: bool = True
    """On a GPU, record the work in CUDA graphs. A network of your own that waits for the GPU needs this off."""
    threads: Annotated[int, Meta(ge=1, le=1024)] | None = None
    """Of each rank; its share of the usable cores by default."""
    schedule_scale: Annotated[float, Meta(gt=0, le=1e6)] = 1.0
    """Stretches every schedule that counts iterations; 0.1 runs them ten times as fast."""
    checkpoint_seconds: Weight = 20.0
    """Between checkpoints."""
    knockback: dict[str, float] = field(default_factory=dict)
    """Strengths in blocks a tick."""
    kit: dict[str, Any] = field(default_factory=dict)
    """What players start with, in a game that has a kit."""
    terms: dict[str, str] = field(default_factory=dict)
    """Your own reward terms: a name, and a function as module:attribute. Give each a weight in `rewards`."""
    rewards: dict[str, Schedule] = field(default_factory=dict)
    """The weight of each reward term."""
    agent: Design = field(default_factory=Design)
    ppo: PPO = field(default_factory=PPO)
    league: League = field(default_factory=League)
    curriculum: Curriculum = field(default_factory=Curriculum)
    teacher: Teacher = field(default_factory=Teacher)
    trials: Trials = field(default_factory=Trials)
