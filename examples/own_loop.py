"""A training loop that is not Knockback's, with Knockback's opponent pool and curriculum: python own_loop.py

It is an evolution strategy in NumPy alone. Each game tries its own linear policy against a past self.
"""

import numpy as np

import knockback
from knockback.selfplay import Course, Curriculum, League, Moment, Pool

GAMES, TICKS, NOISE, RATE = 1024, 150, 0.3, 1.0
LEAGUE = League(window=0.5, hardness=2.0)
CURRICULUM = Curriculum(maps="1@0%, 5@50%", scatter=1.0, spread="0.3@0%, 1@80%")


def act(weights, observations):
    """`weights` is [game, seat, output, field]."""
    out = np.einsum("gsof,gsf->ogs", weights, observations)
    keys = {"forward": out[0] > -1, "left": out[1].round().clip(-1, 1), "click": out[2] > 0, "jump": out[3] > 2}
    return keys | {"sprint": np.ones(out[0].shape), "yaw": 10 * out[4], "pitch": np.zeros(out[0].shape)}


def main(iterations=100):
    rng = np.random.default_rng(0)
    batch = knockback.Batch("sumo", GAMES, seed=0, autoreset=False, max_ticks=TICKS, rewards={"hit_given": 0.3})
    weights = np.zeros((5, len(knockback.state_fields("sumo"))), np.float32)
    pool, course, selves, hits = Pool(), Course(), {}, []
    for iteration in range(iterations):
        selves[iteration] = weights.copy()  # the pool holds numbers, and we keep what they stand for
        pool.add(iteration, LEAGUE)
        opponents = np.repeat(pool.draw(8, LEAGUE, rng), GAMES // 8)
        course.apply(CURRICULUM, Moment(iteration, iteration / iterations), batch.simulation)

        noise = rng.standard_normal((GAMES, *weights.shape), np.float32)
        players = np.stack([weights + NOISE * noise, [selves[past] for past in opponents]], 1)
        observations, returns, landed = batch.reset(), np.zeros(GAMES), 0
        for _ in range(TICKS):
            observations, rewards, _, _, info = batch.step(act(players, observations))
            returns, landed = returns + rewards[:, 0], landed + info["reward_terms"]["hit_given"][:, 0].mean()
        weights += RATE * np.tensordot((returns - returns.mean()) / returns.std(), noise, 1) / GAMES

        points = np.select([info["winner"] == 1, info["winner"] == 0], [1.0, 0.0], 0.5)  # every game is over by now
        for past in set(opponents.tolist()):
            pool.record(past, points[opponents == past].sum(), (opponents == past).sum())
        hits.append(landed)
        print(f"iteration {iteration}: {landed:.2f} hits a game, {len(pool.scores)} past selves")
    return hits


if __name__ == "__main__":
    main()
