"""The published method, as a bundle for the same stages that run the default."""

from functools import partial

import numpy as np

from ssh_bootstrap.agent.method import Configurable, Method
from ssh_bootstrap.core.models import DynamicModel, Knowledge, MotorModel, SensoryModel, StaticModel
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.features.generators import standard_generators
from ssh_bootstrap.features.patches import mean
from ssh_bootstrap.paper.constants import Constants
from ssh_bootstrap.paper.dynamic import fit_dynamic
from ssh_bootstrap.paper.explorers import explorer
from ssh_bootstrap.paper.extrema import StrictMinima
from ssh_bootstrap.paper.image import fit_sensory
from ssh_bootstrap.paper.laws import PaperLaws
from ssh_bootstrap.paper.primitives import fit_motor
from ssh_bootstrap.paper.schedule import on_schedule
from ssh_bootstrap.paper.static import fit_static

GENERATORS = tuple(make for make in standard_generators(StrictMinima) if make is not mean)
PATIENCE_SECONDS = 600.0  # beyond a stage's period, for a fit that fails to be tried again


def euclidean_mismatch(sense: Floats, views: Floats, _: Knowledge, constants: Constants) -> Floats:
    """Section 7: two sense vectors are one view if they are less than a small constant apart."""
    distances = np.linalg.norm(np.nan_to_num(views - sense), axis=1)
    return np.asarray(distances / constants.view_distance)


def paper_method(constants: Constants) -> Method:
    sensory, motor, static, dynamic = periods = constants.periods()
    return Method(
        sensory=on_schedule(sensory, SensoryModel, partial(fit_sensory, constants=constants)),
        motor=on_schedule(motor, MotorModel, partial(fit_motor, constants=constants)),
        static=on_schedule(static, StaticModel, partial(fit_static, constants=constants)),
        dynamic=on_schedule(dynamic, DynamicModel, partial(fit_dynamic, constants=constants)),
        generators=GENERATORS,
        explorer=partial(explorer, constants=constants),
        laws=partial(PaperLaws, constants=constants),
        matcher=partial(euclidean_mismatch, constants=constants),
        filtered=False,
        patience=PATIENCE_SECONDS,
        memory=max(periods) + PATIENCE_SECONDS,
    )


PAPER = Configurable(Constants, paper_method)
