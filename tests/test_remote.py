from contextlib import closing, contextmanager

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import knockback
from knockback.cli.main import main
from knockback.envs.options import Options
from knockback.errors import UserError
from knockback.games.registry import find_game
from knockback.live.remote import client
from knockback.live.remote.offer import Offer
from knockback.live.remote.server import start_server
from knockback.live.remote.wire import messages


@contextmanager
def serving(game, agent=None, clients=8, **options):
    server, port = start_server(Offer(find_game(game), Options(**options), agent, 512), "127.0.0.1:0", clients)
    try:
        yield f"127.0.0.1:{port}"
    finally:
        server.stop(None).wait()


@pytest.fixture(scope="module")
def sumo():
    with serving("sumo") as address:
        yield address


def assert_same_trajectory(local, remote, steps):
    assert (local.action_space, local.observation_space) == (remote.action_space, remote.observation_space)
    assert data_equivalence(local.reset(seed=0), remote.reset(seed=0), exact=True)
    local.action_space.seed(1)
    ends = 0
    for _ in range(steps):
        action = local.action_space.sample()
        step = local.step(action)
        assert data_equivalence(step, remote.step(action), exact=True)
        ends += np.sum(step[2] | step[3])
        if isinstance(local, gymnasium.Env) and (step[2] or step[3]):
            assert data_equivalence(local.reset(), remote.reset(), exact=True)
    assert ends
    remote.close()


@pytest.mark.parametrize(
    "options",
    [
        {"opponent": "expert", "ping": (20, 130), "jitter": 10, "rewards": {"hit_taken": -0.5}},
        {"obs": "pixels", "actions": "discrete", "autoreset_mode": "NextStep", "max_ticks": 30, "size": (32, 24)},
    ],
)
def test_a_vector_environment_gives_the_local_trajectory(sumo, options):
    assert_same_trajectory(knockback.make_vec("sumo", 5, **options), client.make_vec(sumo, 5, **options), 100)


def test_a_single_environment_gives_the_local_trajectory_and_picture(sumo):
    local, remote = gymnasium.make("knockback/Sumo-v0").unwrapped, client.make_single(sumo)
    local.reset(seed=4), remote.reset(seed=4)
    assert np.array_equal(local.batch.render(size=(64, 36)), remote.batch.render(size=(64, 36)))
    assert_same_trajectory(local, remote, 200)


def test_bridge_takes_the_servers_settings_and_agent_beneath_the_clients():
    options = {"max_ticks": 40, "maps": next(iter(find_game("bridge").maps))}
    local = knockback.make_vec("bridge", 2, opponent="skilled", kit={"arrows": 3, "punch": 1}, ping=90, **options)
    with serving("bridge", "skilled", kit={"arrows": 3}, ping=90) as address:
        assert_same_trajectory(local, client.make_vec(address, 2, opponent="agent", kit={"punch": 1}, **options), 60)


def test_both_seats_step_as_in_a_local_batch_with_a_reply_past_grpcs_usual_limit(sumo):
    local = knockback.Batch("sumo", 320, seed=2**64 - 1, obs="pixels", max_ticks=1)
    with client.RemoteBatch(sumo, 320, seed=2**64 - 1, obs="pixels", max_ticks=1) as remote:
        assert np.array_equal(local.reset(), remote.reset())
        actions = {name: np.ones((320, 2)) for name in local.action_space}
        expected, step = local.step(actions), remote.step(actions)
    assert expected.obs.nbytes > 4 * 2**20
    assert step.info.pop("reward_terms").tolist() == expected.info.pop("reward_terms").tolist()
    assert data_equivalence(expected, step, exact=True)


@pytest.mark.parametrize(
    ("wish", "complaint"),
    [
        ({"opponent": "os:getcwd"}, "Unknown opponent"),
        ({"opponent": "agent"}, "Unknown opponent"),
        ({"maps": __file__}, "Unknown map"),
        ({"skins": "."}, "Unknown option"),
        ({"ping": "fast"}, "Wrong ping"),
        ({"num_games": 513}, "--max-games"),
        ({"obs": "pixels", "size": 2000, "num_games": 100}, "bytes in a step's frames"),
    ],
)
def test_a_client_can_name_no_file_or_module_and_no_batch_past_the_limits(sumo, wish, complaint):
    with pytest.raises(UserError, match=complaint):
        client.RemoteBatch(sumo, **wish)


def test_a_wrong_request_is_refused_and_the_stream_goes_on(sumo):
    with closing(client.make_vec(sumo, 3)) as env:
        action = env.action_space.sample()
        with pytest.raises(UserError, match="Call reset"):
            env.step(action)
        env.reset()
        for wrong, complaint in (({"yaw": [0, np.nan, 0]}, "finite"), ({"jump": [0]}, "shape")):
            with pytest.raises(UserError, match=complaint):
                env.step(action | wrong)
        for request in ({}, {"step": {"indices": {"shape": [9], "data": b"abcd"}}}, {"reset": {"games": {"type": 7}}}):
            with pytest.raises(UserError):
                env.batch._ask(messages.Request(**request))
        assert env.step(action)[0].shape == env.observation_space.shape


def test_a_full_busy_or_stopped_server_says_so(capsys):
    with serving("sumo", clients=1) as address:
        first = client.RemoteBatch(address)
        with pytest.raises(ConnectionError, match="--max-clients"):
            client.RemoteBatch(address)
        assert main(["remote", "sumo", "--port", address.rpartition(":")[2]]) == 2
        assert "Choose another --port" in capsys.readouterr().err
    with first, pytest.raises(ConnectionError, match="No answer"):
        first.reset()
