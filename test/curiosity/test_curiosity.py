import numpy as np
import pytest

from ssh_bootstrap import Agent
from ssh_bootstrap.curiosity.chooser import Curiosity
from ssh_bootstrap.curiosity.regions import CAPACITY, Region


def shares(seed, interest):
    """Of the choices in a world where a third of the commands switch on a channel of noise.

    Another third has an effect that can be learned, and the rest has none.
    """
    rng = np.random.default_rng(seed)
    curiosity, sense, zones = Curiosity(2, 2, rng, interest), np.full(2, 0.5), []
    for _ in range(200):
        command = curiosity.choose(sense, lambda: rng.uniform(-1, 1, 2))
        zones.append(int(np.digitize(command[0], [-1 / 3, 1 / 3])))
        effect = [(rng.uniform(-0.5, 0.5), 0), (0, 0), (0, 0.4 * np.sin(4 * command[1]))]
        curiosity.learn(sense, command, sense + effect[zones[-1]])
    return np.bincount(zones, minlength=3) / len(zones)


def test_noise_traps_a_seeker_of_surprise_but_not_a_seeker_of_progress():
    def surprise(region):
        return region.errors[-8:].sum() / max(1, len(region.errors[-8:]))

    trapped, curious = (
        np.mean([shares(seed, interest) for seed in range(20)], axis=0)
        for interest in (surprise, Region.progress)
    )
    print(f"noise, nothing, learnable: by error {trapped}, by progress {curious}")
    assert trapped[0] > 0.5
    assert curious[0] < 0.4
    assert curious.argmax() == 2


@pytest.mark.parametrize(
    ("errors", "progresses"),
    [([8, 7, 6, 5, 4, 3, 2, 1], True), ([9, 1, 9, 5, 9, 1, 8, 4], False), ([1, 2, 3, 4], False)],
)
def test_only_a_fall_in_error_beyond_chance_is_progress(errors, progresses):
    region = Region(np.empty((0, 1)), np.empty((0, 1)), np.array(errors, dtype=float))
    assert (region.progress() > 0) == progresses


def test_a_full_region_is_cut_where_the_outcome_changes():
    rng, region = np.random.default_rng(0), Region.empty(3, 1)
    for x in rng.permutation(np.linspace(-1, 1, CAPACITY + 1)):
        region.learn(np.array([rng.normal(), x, rng.normal()]), np.array([x > 0.0]), np.arange(3))
    assert region.cut == (1, 0.0)
    assert [region.find(at).predict(at)[0] for at in (-np.ones(3), np.ones(3))] == [0, 1]


def test_a_curious_robot_with_a_jammed_sonar_comes_to_follow_a_wall(make_trial):
    agent = Agent(29, 2, method="curious")
    trial = make_trial("t", agent=agent, jammed=1, scramble=3)
    assert any(trial.log.moments[-1].following for _ in trial.run(300))
