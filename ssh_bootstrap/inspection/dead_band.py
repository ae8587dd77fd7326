"""The commands that are too small to move the robot."""

import numpy as np

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.inspection.findings import DeadBand
from ssh_bootstrap.inspection.recording import Commands
from ssh_bootstrap.inspection.response import Totals
from ssh_bootstrap.inspection.senses import Senses, as_experience
from ssh_bootstrap.sensorimotor.channels import noise_levels

MIN_PAIRS = 4
OCCASION = 1.5  # seconds apart
WINDOW = 0.5  # seconds


def dead_bands_by_change(senses: Senses, commands: Commands, lag: float) -> list[DeadBand]:
    """Where motion cannot be measured, by how much an array's readings change at all."""
    channels, times = senses.layouts[0].array.channels, senses.source.times
    experience = as_experience(times, senses.values)
    length = experience.dimensions.steps(WINDOW)
    rows = experience.windows(length)
    rows = rows[times[rows + length] > times[rows]]
    starts, ends, totals = times[rows], times[rows + length], Totals(commands, np.inf)
    sent = totals.mean(starts, ends)
    steady = np.isclose(totals.mean(starts - lag - 0.2, starts), sent, 0.05, 1e-6).all(axis=1)

    values = senses.values[:, channels]
    changes = np.abs(values[rows + length] - values[rows])
    counts = np.count_nonzero(values[rows] < 1, axis=1)
    change = np.nansum(changes, axis=1) / counts.clip(1)
    floor = 1.2 * max(noise_levels(experience, channels)) + 1e-4
    moved = np.sqrt((change**2 - floor**2).clip(0.0))
    shares = np.abs(sent) / (np.abs(sent).max(axis=0, initial=0.0) + 1e-12)

    bands = []
    for motor, name in enumerate(commands.motors):
        share = shares[:, motor]
        leads = steady & (counts > 2) & (share > 0.95 * shares.max(axis=1))
        strong = leads & (share > 0.5)
        if not strong.any() or not (
            usual := np.median(moved[strong] / np.abs(sent[strong, motor]))
        ):
            continue
        signal = sent[leads, motor]
        band = find_dead_band(
            name, starts[leads], signal, np.sign(signal) * moved[leads] / usual, 1.5 * floor / usual
        )
        # Readings also change when people pass, so only a lack of change is evidence.
        if band and band.ignored and band.sure:
            bands.append(band._replace(sure=False))
    return bands


def find_dead_band(
    motor: str, times: Floats, sent: Floats, measured: Floats, noise: float
) -> DeadBand | None:
    """From steady commands on one axis, and the motion along it. None if none was small."""
    # Under a command that is lost in the noise, moving and standing look alike.
    usable = ~np.isnan(measured) & (np.abs(sent) > 2 * noise)
    order = np.flatnonzero(usable)[np.argsort(np.abs(sent[usable]))]
    if len(order) < 2 * MIN_PAIRS:
        return None
    sizes, ratios = np.abs(sent[order]).round(4), measured[order] / sent[order]
    usual = float(np.median(ratios[sizes >= np.quantile(sizes, 0.8)]))
    if usual < 0.1:
        return None
    still = np.abs(ratios) < 0.35 * usual

    # The edge is where "still below, moving above" has the fewest exceptions.
    edges = np.append(0, np.flatnonzero(np.diff(sizes)) + 1)
    edge = int(edges[np.argmax(np.append(0, np.cumsum(2 * still - 1))[edges])])
    sharp = edge >= MIN_PAIRS and still[:edge].mean() > 0.8 and still[edge:].mean() < 0.25
    if sharp and abs(ratios[:edge].mean()) < 0.12 * usual:
        # It may have been against a wall, unless it often was still, or next went on the same way.
        ignored, obeyed = order[:edge], order[edge:][~still[edge:]]
        occasions = 1 + int(np.sum(np.diff(np.sort(times[ignored])) > OCCASION))
        waits = times[obeyed] - times[ignored, None]
        went_on = np.any(
            (waits > 0) & (waits < OCCASION) & (np.outer(sent[ignored], sent[obeyed]) > 0)
        )
        if not went_on and occasions < 4:
            return None
        return DeadBand(motor, float(sizes[edge - 1]), float(sizes[edge]), occasions > 2)
    smallest = float(sizes[MIN_PAIRS - 1])
    if smallest < 0.5 * sizes[-1] and not still[:MIN_PAIRS].any():
        return DeadBand(motor, 0.0, smallest, True)
    return None
