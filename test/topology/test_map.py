"""Whole runs through the public names, against ground truth."""

import json
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest

from ssh_bootstrap import Agent
from ssh_bootstrap.agent.board import MODELS
from ssh_bootstrap.evaluation.journeys import find_itself, trip
from ssh_bootstrap.evaluation.scores import score
from ssh_bootstrap.evaluation.trial import Trial
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import World, load_world

ELL = World(
    room={"polygon": [[0, 0], [4.6, 0], [4.6, 1.6], [3, 1.6], [3, 3.2], [0, 3.2]]},
    obstacles=[{"box": (1.2, 1.3, 1.7, 1.8)}],
)
BOX = World(room={"box": (0, 0, 3, 2.2)})


@pytest.fixture(scope="module")
def map_of(make_trial):
    def mapped(world, robot="tank_plain", seed=1, **faults):
        trial = make_trial(
            world, robot, seed, **{"noise": 0.01, "lag": 0.2, "scramble": seed} | faults
        )
        trial.until = "map"
        return trial.finish()

    return mapped


@pytest.fixture(scope="module")
def ell(map_of):
    """Tests must not step it."""
    return map_of(ELL)


@pytest.fixture
def restarted(ell, tmp_path):
    """A trial that has loaded that map, and found itself on it."""
    ell.agent.save(tmp_path / "model.json")
    simulator = Simulator(ELL, ell.simulator.robot, seed=2)
    trial = Trial(simulator, Agent.load(tmp_path / "model.json"), until="map")
    return trial.finish()


def scores_of(trial):
    return score(trial.log, trial.simulator, trial.agent.status())


def move_to(trial, world):
    """Change the room round the robot."""
    before = trial.simulator
    trial.simulator = Simulator(world, before.robot)
    trial.simulator.position, trial.simulator.heading = before.position, before.heading


def nearest_place(trial, point):
    return min(trial.log.first_stands().items(), key=lambda item: abs(item[1] - point))


def test_corners_and_islands_become_one_graph(ell):
    status, scores = ell.agent.status(), scores_of(ell)
    assert (status["stage"], len(status["places"]), scores["map_right"]) == ("ready", 6, True)
    assert scores["effort"] < 4
    graph = nx.Graph((path["from"], path["to"]) for path in status["paths"])
    assert set(graph) == set(status["places"])
    assert nx.is_connected(graph)


def test_path_lengths_are_in_proportion(ell):
    lengths = {frozenset((p["from"], p["to"])): p["length"] for p in ell.agent.status()["paths"]}
    a, b, c = (nearest_place(ell, point) for point in (0j, 4.6 + 0j, 4.6 + 1.6j))
    ratio = lengths[frozenset((a[0], b[0]))] / lengths[frozenset((b[0], c[0]))]
    assert ratio == pytest.approx(abs(a[1] - b[1]) / abs(b[1] - c[1]), rel=0.15)


@pytest.mark.parametrize(("world", "places"), [("empty", 4), ("t", 6), ("circular", 1)])
def test_the_papers_rooms(map_of, world, places):
    scores = scores_of(map_of(world))
    assert (scores["places"], scores["map_right"]) == (places, True)


def test_the_score_can_fail(ell):
    status = ell.agent.status()
    scores = score(ell.log, ell.simulator, status | {"places": status["places"][1:]})
    assert not scores["map_right"]
    assert scores["missed_corners"] + scores["missed_contours"] == 1


def test_it_goes_to_every_place_and_then_stands_still(ell, restarted):
    for place, truly_at in ell.log.first_stands().items():
        assert trip(restarted, place, truly_at) < 0.15
        status = restarted.agent.status()
        assert (status["place"], status["goal"]) == (place, {"place": place, "state": "arrived"})
    resting = restarted.simulator.position
    assert restarted.finish(10).simulator.position == resting
    assert (restarted.agent.status()["stage"], restarted.agent.status()["behavior"]) == (
        "ready",
        "idle",
    )


def test_a_cancelled_trip_stops_where_it_is(ell, restarted):
    here = restarted.simulator.position
    furthest = max(ell.log.first_stands().items(), key=lambda item: abs(item[1] - here))[0]
    restarted.agent.go_to(furthest)
    restarted.finish(6).agent.go_to(None)
    stopped = restarted.finish(1).simulator.position
    assert abs(stopped - here) > 0.3
    assert restarted.finish(10).simulator.position == stopped
    assert restarted.agent.status()["goal"] is None


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_itself_after_being_carried(ell, restarted, seed):
    restarted.finish(2).simulator.carry(np.random.default_rng(seed))
    corners, place = find_itself(restarted)
    assert corners <= 4
    assert abs(ell.log.first_stands()[place] - restarted.simulator.position) < 0.15


def test_it_goes_round_a_blocked_path_and_says_when_there_is_no_way(ell, restarted):
    start, goal = nearest_place(ell, 0j), nearest_place(ell, 4.6 + 0j)
    trip(restarted, *start)
    move_to(restarted, ELL.but(obstacles=[*ELL.obstacles, {"box": (2.6, 0, 2.9, 0.4)}]))
    assert trip(restarted, *goal) < 0.15

    trip(restarted, *start)
    move_to(restarted, ELL.but(obstacles=[*ELL.obstacles, {"box": (3.1, 0, 3.3, 1.6)}]))
    assert trip(restarted, *goal) is None
    status = restarted.agent.status()
    assert (status["goal"]["state"], status["places"]) == (
        "unreachable",
        ell.agent.status()["places"],
    )
    assert trip(restarted, *start) < 0.15


def test_somebody_who_stands_by_a_wall_for_a_while_is_no_place(make_trial, ell):
    agent = Agent.restore(ell.agent.snapshot().but(map_model=None))
    somebody = {"circle": (1.5, 0.25, 0.2)}
    trial = Trial(Simulator(BOX.but(obstacles=[somebody]), ell.simulator.robot, 3), agent, "map")
    next(_ for _ in trial.run() if agent.board.map() and agent.board.map().sites)
    move_to(trial, BOX)
    scores = scores_of(trial.finish())
    assert (scores["places"], scores["map_right"]) == (4, True)


def test_symmetry_is_reported_and_not_guessed(map_of):
    trial = map_of(BOX)
    trial.finish(2).simulator.carry(np.random.default_rng(0))
    assert find_itself(trial)[1] is None
    trial.agent.go_to(1)
    status = trial.finish(5).agent.status()
    assert (status["symmetry"], status["goal"]["state"]) == (2, "unreachable")
    assert "alike" in status["goal"]["reason"]

    trial.agent.forget("mapping")
    assert trial.finish(1).agent.status()["places"] == []
    assert trial.finish().agent.status()["places"] == [5, 6, 7, 8]


def test_it_crosses_to_the_island_that_tells_a_rectangles_halves_apart(map_of):
    trial = map_of(World(room={"box": (0, 0, 4.4, 3.2)}, obstacles=[{"box": (1.2, 1.3, 1.7, 1.8)}]))
    truth, rng = trial.log.first_stands(), np.random.default_rng(0)
    for _ in range(4):
        trial.finish(2).simulator.carry(rng)
        corners, place = find_itself(trial)
        assert corners <= 4
        assert abs(truth[place] - trial.simulator.position) < 0.15


def test_with_a_compass_the_senses_alone_name_a_corner(map_of):
    trial = map_of(BOX, "tank")
    truth = trial.log.first_stands()
    trial.finish(2).simulator.carry(np.random.default_rng(0))
    _, place = find_itself(trial)
    assert abs(truth[place] - trial.simulator.position) < 0.15
    assert trial.agent.status()["looks_like"] == [place]


def test_a_new_room_is_a_new_site_and_the_old_one_is_kept(ell):
    agent, old = Agent.restore(ell.agent.snapshot()), ell.agent.status()["places"]
    trial = Trial(Simulator(BOX, ell.simulator.robot), agent, "map").finish(1).finish()
    assert not set(trial.log.first_stands()) & set(old)
    assert sorted(agent.status()["places"]) == [*sorted(old), 7, 8, 9, 10]
    agent.go_to(old[0])
    assert trial.finish(5).agent.status()["goal"]["state"] == "unreachable"


@pytest.mark.parametrize("kind", ["sensor dies", "motor reverses", "channels swap"])
def test_places_names_and_the_goal_outlast_a_repair(ell, kind):
    robot, truth = ell.simulator.robot, ell.log.first_stands()
    broken = robot.but(faults=robot.faults.but(mishap={"at": 5, "kind": kind}))
    agent = Agent.restore(ell.agent.snapshot())
    agent.name_place(2, "hall")
    trial = Trial(Simulator(ELL, broken, seed=2), agent, "map")
    for place in [*truth] * 2:
        assert trip(trial, place, truth[place]) < 0.15
    status = agent.status()
    assert len(status["repairs"]) == 1
    assert (status["places"], status["names"]) == (ell.agent.status()["places"], {"hall": 2})


@pytest.mark.parametrize("turn", [0.3, 1.1])
def test_it_gets_out_of_a_pen_whose_gaps_are_a_little_too_narrow(ell, turn):
    clearance = ell.simulator.walls.clearance(ell.log.first_stands()[1])
    centre, side = 2.5 + 2j, 1.8 * clearance + 0.3
    posts = centre + side / np.sqrt(2) * np.exp(1j * (turn + np.arange(4) * np.pi / 2))
    pen = World(
        room={"box": (0, 0, 5, 4)},
        obstacles=[{"circle": (post.real, post.imag, 0.15)} for post in posts],
        start=(centre.real, centre.imag),
    )
    agent = Agent.restore(ell.agent.snapshot().but(map_model=None))
    trial = Trial(Simulator(pen, ell.simulator.robot), agent, "map").finish()
    status, truth = agent.status(), trial.log.first_stands()
    stands = np.array([truth[place] for place in status["places"]])
    assert status["stage"] == "ready"
    assert np.count_nonzero(np.abs(stands - centre) > 2.5) == 4
    assert not any(moment.contact for moment in trial.log.moments)


def test_a_goal_can_be_cancelled_in_mid_repair(ell):
    robot = ell.simulator.robot
    broken = robot.but(faults=robot.faults.but(mishap={"at": 5, "kind": "sensor dies"}))
    agent = Agent.restore(ell.agent.snapshot())
    trial = Trial(Simulator(ELL, broken, seed=2), agent, "map")
    agent.go_to(2)
    next(_ for _ in trial.run() if agent.status()["repairs"])
    agent.go_to(None)
    next(_ for _ in trial.run() if agent.status()["places"])
    assert agent.status()["goal"] is None


def test_a_model_saved_in_mid_repair_keeps_places_and_names(ell, tmp_path):
    robot, truth = ell.simulator.robot, ell.log.first_stands()
    broken = robot.but(faults=robot.faults.but(mishap={"at": 5, "kind": "sensor dies"}))
    agent = Agent.restore(ell.agent.snapshot())
    agent.name_place(2, "hall")
    trial = Trial(Simulator(ELL, broken, seed=2), agent, "map")
    for stage in ("sensory", "control", "mapping"):
        while trial.agent.status()["stage"] != stage:
            next(trial.run())
        model, graph = trial.agent.snapshot().keep_in(tmp_path)
        assert nx.read_graphml(graph, node_type=int).nodes[2]["name"] == "hall"
        trial.agent = Agent.load(model)
    assert trial.finish(5).agent.status()["names"] == {"hall": 2}
    for place in truth:
        assert trip(trial, place, truth[place]) < 0.15


def test_places_pass_to_another_array_when_the_one_that_drew_them_dies(map_of):
    trial = map_of(ELL, "two_arrays", seed=3, noise=0.005, lag=0)
    truth, saved, harness = trial.log.first_stands(), trial.agent.snapshot(), trial.harness
    dead = np.isin(range(saved.dimensions.n_senses), saved.motor_model.image.channels)
    trial.harness = SimpleNamespace(sense=lambda r: harness.sense(r) * ~dead, motors=harness.motors)
    trial.agent = Agent.restore(saved.but(**dict.fromkeys(MODELS)))
    next(_ for _ in trial.run(600) if trial.agent.status()["places"])
    for place in truth:
        assert trip(trial, place, truth[place]) < 0.15


def test_a_forgotten_map_is_not_saved_and_its_ids_are_not_reused(ell):
    agent = Agent.restore(ell.agent.snapshot())
    agent.forget("mapping")
    trial = Trial(Simulator(BOX, ell.simulator.robot), Agent.restore(agent.snapshot()), "map")
    assert trial.finish().agent.status()["places"] == [7, 8, 9, 10]


def test_it_maps_from_nearer_the_walls_where_its_margin_shuts_it_in(ell):
    posts = [{"circle": (0.7 + 0.9 * index, 1.4, 0.2)} for index in range(3)]
    hall = World(room={"box": (0, 0, 3.2, 3.4)}, obstacles=posts, start=(1.6, 0.5))
    agent = Agent.restore(ell.agent.snapshot().but(map_model=None))
    trial = Trial(Simulator(hall, ell.simulator.robot), agent, "map").finish()
    assert len(agent.status()["places"]) == 7
    assert max(spot.imag for spot in trial.log.first_stands().values()) > 3


def test_a_map_saved_before_its_corners_were_checked_is_finished(ell):
    agent = Agent.restore(ell.agent.snapshot().but(map_model=None))
    trial = Trial(Simulator(load_world("t"), ell.simulator.robot), agent, "map")
    next(_ for _ in trial.run() if agent.board.map() and agent.board.map().sites)
    assert len(agent.status()["places"]) < 2
    trial.agent = Agent.restore(agent.snapshot())
    assert len(trial.finish().agent.status()["places"]) == 6


def test_names_are_saved_and_exported_as_text(ell, tmp_path):
    agent = Agent.restore(ell.agent.snapshot())
    agent.name_place(2, " <Küche> & bar ")
    agent.save(tmp_path / "model.json")
    agent = Agent.load(tmp_path / "model.json")
    agent.go_to("<küche> & BAR")
    assert (agent.status()["names"], agent.status()["goal"]["place"]) == ({"<Küche> & bar": 2}, 2)

    agent.export_map(tmp_path / "map.graphml")
    graph = nx.read_graphml(tmp_path / "map.graphml", node_type=int)
    assert graph.nodes[2]["name"] == "<Küche> & bar"
    for path in agent.status()["paths"]:
        assert graph.edges[path["from"], path["to"]]["length"] == path["length"]


@pytest.mark.parametrize(
    "call",
    [
        lambda agent: agent.go_to(99),
        lambda agent: agent.go_to("attic"),
        lambda agent: agent.go_to(""),
        lambda agent: agent.go_to(True),
        lambda agent: agent.name_place(99, "attic"),
        lambda agent: agent.name_place(2, "7"),
        lambda agent: agent.name_place(2, "HALL"),
        lambda agent: agent.name_place(2, "two\nlines"),
        lambda agent: agent.name_place(2, "x" * 81),
    ],
)
def test_a_refused_request_changes_nothing(ell, call):
    agent = Agent.restore(ell.agent.snapshot())
    agent.name_place(1, "hall")
    agent.go_to(3)
    before = agent.status()
    with pytest.raises(ValueError, match=r"place|name"):
        call(agent)
    assert agent.status() == before


@pytest.mark.parametrize(
    "spoil",
    [
        lambda model: model.update(next_id=1),
        lambda model: model.update(basis=None),
        lambda model: model["sites"][0]["contours"]["normals"].pop(),
        lambda model: model["sites"][0]["places"][0].update(station=10**6),
        lambda model: model["sites"][0]["places"][0].update(senses=[[0.5]]),
        lambda model: model["sites"][0]["contours"].update(links=[]),
        lambda model: model["paths"][0].update(end=99),
    ],
)
def test_a_spoilt_map_is_refused(ell, tmp_path, spoil):
    data = ell.agent.snapshot().to_data()
    spoil(data["map_model"])
    (tmp_path / "model.json").write_text(json.dumps(data))
    with pytest.raises(ValueError, match=r"model\.json"):
        Agent.load(tmp_path / "model.json")


@pytest.mark.parametrize("seed", range(2))
def test_a_users_random_picks_leave_it_able_to_finish_the_map(ell, seed):
    agent, rng = (
        Agent.restore(ell.agent.snapshot().but(map_model=None)),
        np.random.default_rng(seed),
    )
    trial = Trial(Simulator(BOX, ell.simulator.robot, seed), agent, "map")
    agent.act("pause")
    for _ in trial.run(200):
        if actions := agent.actions():
            agent.act(rng.choice(actions))
    agent.act("resume")
    assert scores_of(trial.finish())["map_right"]
