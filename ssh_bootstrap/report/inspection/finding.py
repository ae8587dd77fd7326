"""One thing that an inspection says, and how far it can be trusted."""

from typing import NamedTuple

from ssh_bootstrap.inspection.findings import Lack

UNKNOWN = "cannot tell"

# Why the recording cannot tell, and what to do next time.
LACKS = {
    Lack.COMMANDS: (
        "No commands were recorded",
        "Record the command topic too, or name a table's command columns with --motors.",
    ),
    Lack.ODOMETRY_ONLY: (
        "Only odometry was recorded, not the commands",
        "Record the command topic too.",
    ),
    Lack.DRIVING: (
        "The robot was hardly told to move while the sensor was read",
        "Start recording first, then drive for a minute.",
    ),
    Lack.ADVANCING: ("The robot advanced too little", "Drive straight for a metre or two."),
    Lack.TURNING: ("The robot was hardly told to turn", "Turn on the spot, once each way."),
    Lack.CHANGES: (
        "The commands changed too seldom or too gently to be timed",
        "Start and stop sharply ten times, at uneven intervals and within the robot's top speed.",
    ),
    Lack.SLOW_COMMANDS: (
        "No small command was held for long enough, on its own",
        "Hold several very slow advances for 3 s each, then several very slow turns.",
    ),
    Lack.SCENERY: (
        "Too little was in range to measure the motion by",
        "Drive within range of a corner or of furniture, with nobody walking about.",
    ),
    Lack.OBEDIENCE: (
        "The motion that the sensor saw does not follow the commands",
        "Check that these are the commands that drive the base, and that it is free to move.",
    ),
    Lack.STRAIGHT_RUNS: (
        "Advancing was not seen apart from turning or sidestepping",
        "Drive straight for a metre or two.",
    ),
    Lack.VARIETY: (
        "The motor stage did not settle on these commands",
        "Near walls, give a new mix of advance and turn every second or two, for two minutes.",
    ),
    Lack.LAYOUT: (
        "There is no known array to measure the motion with",
        "Turn full circles in several places, with walls in range.",
    ),
    Lack.ORDER: (
        "The beams are not in the order of their declared angles",
        "Mend the order of the beams, then record again.",
    ),
    Lack.ANGLES: ("This takes a laser scan with its angles, and Twist commands", ""),
    Lack.CLOCK: (
        "The table has no time column",
        "Add a time column, or give the seconds between rows with --period.",
    ),
}


class Finding(NamedTuple):
    subject: str
    confidence: str  # sure, likely, or cannot tell
    text: str
    advice: str = ""


def level(sure: bool) -> str:
    return "sure" if sure else "likely"
