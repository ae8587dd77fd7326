"""A run as a short GIF."""

import io

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from ssh_bootstrap.evaluation.log import Log
from ssh_bootstrap.report.figures import draw_trail, panels
from ssh_bootstrap.report.palette import INK
from ssh_bootstrap.sim.simulator import Simulator

FRAMES = 60
MILLISECONDS = 150
CAPTIONS = {
    "sensory": "How are my senses arranged?",
    "motor": "What do my motors do?",
    "control": "What can I hold steady?",
    "mapping": "Which places are there?",
    "ready": "Ready for a goal.",
    "stuck": "Stuck.",
}


def animate(log: Log, simulator: Simulator) -> bytes:
    figure, (axes,) = panels(1, 5.6, 4.0)
    canvas, frames = FigureCanvasAgg(figure), []
    # The first minute is given more frames, as that is where most is learned.
    for end in (2 + (len(log.moments) - 2) * np.linspace(0, 1, FRAMES) ** 1.5).astype(int).tolist():
        now, seconds = log.moments[:end][-1], end * simulator.robot.period
        axes.clear()
        draw_trail(axes, Log(log.moments[:end]), simulator)
        axes.plot(now.position.real, now.position.imag, "o", color=INK, markersize=9)
        axes.set_title(f"{seconds:.0f} s   {CAPTIONS[now.stage]}", loc="left")
        axes.set_axis_off()
        frames.append(Image.frombuffer("RGBA", *_pixels(canvas)).convert("RGB").quantize(32))
    gif = io.BytesIO()
    durations = [MILLISECONDS] * (FRAMES - 1) + [20 * MILLISECONDS]
    frames[0].save(gif, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return gif.getvalue()


def _pixels(canvas: FigureCanvasAgg) -> tuple[tuple[int, int], bytes]:
    pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    return size, pixels
