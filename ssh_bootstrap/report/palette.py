"""The colours that the report and RViz share."""

BEHAVIOR_COLOURS = {
    "wander": "#9aa3ad",
    "home": "#e69f00",
    "turn": "#cc3d7a",
    "follow": "#0072b2",
    "idle": "#1c2430",
}
INK = "#1c2430"
ACCENT = "#0072b2"
CONTRAST = "#d55e00"
