"""The driving benchmark of docs/real-robot.md: `PYTHONPATH=test python -m physics.benchmark`."""

import argparse
import json

import numpy as np

from physics.bodies import BODIES
from physics.ride import Ride
from physics.scenes import scene

FOLLOW_SECONDS, MAP_SECONDS, TRIP_SECONDS = 300.0, 1200.0, 300.0
FOLLOW_METRES = 1.0
ARRIVAL_METRES = 0.15


def measure(physics, seed):
    """One run with default settings. Times are from the call to start, so include the survey."""
    ride = Ride(BODIES[physics](scene(seed))).start()
    body, agent, began = ride.body, ride.agent, ride.body.seconds
    named = {}  # where the robot truly stood when each place was first its place
    result = dict.fromkeys(["follows_s", "mapped_s", "trip_m", "trip_error_m"])
    followed = 0.0

    def status():
        nonlocal followed
        now = agent.status()
        if now["place"] is not None:
            named.setdefault(now["place"], body.pose[0])
        step = abs(ride.trace[-1][1] - ride.trace[-2][1])
        followed = followed + step if now["behavior"] == "follow" else 0.0
        if followed > FOLLOW_METRES and not result["follows_s"]:
            result["follows_s"] = body.seconds - began
        return now

    if ride.until(lambda: status()["stage"] == "ready", MAP_SECONDS):
        result["mapped_s"] = body.seconds - began
        places = [place for place in status()["places"] if place in named]
        goal = max(places, key=lambda place: abs(named[place] - body.pose[0]))
        result["trip_m"] = abs(named[goal] - body.pose[0])
        agent.go_to(goal)
        if ride.until(lambda: status()["goal"]["state"] == "arrived", TRIP_SECONDS):
            ride.until(lambda: False, 2.0)
            result["trip_error_m"] = abs(named[goal] - body.pose[0])
    passed = (
        (result["follows_s"] or np.inf) <= FOLLOW_SECONDS
        and result["trip_error_m"] is not None
        and result["trip_error_m"] <= ARRIVAL_METRES
        and not body.contacts
    )
    facts = {"places": len(status()["places"]), "contacts": body.contacts, "passed": bool(passed)}
    rounded = {key: value and round(float(value), 2) for key, value in result.items()}
    return {"seed": seed, "quirk": body.scene.quirk, **rounded, **facts}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("physics", choices=BODIES)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    rows = []
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        rows.append(measure(arguments.physics, seed))
        print(json.dumps(rows[-1]), flush=True)
    for key in ("follows_s", "mapped_s", "trip_error_m"):
        if values := [row[key] for row in rows if row[key] is not None]:
            print(f"{key}: {len(values)} runs, median {np.median(values):g}, most {max(values):g}")
    passed, touched = (sum(bool(row[key]) for row in rows) for key in ("passed", "contacts"))
    print(f"passed {passed} of {len(rows)}; contact in {touched}")


if __name__ == "__main__":
    main()
