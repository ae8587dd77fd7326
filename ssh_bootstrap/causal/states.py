"""Which of a gas's distinctive states the senses are nearest to."""

import numpy as np

from ssh_bootstrap.core.models import Gas, Knowledge
from ssh_bootstrap.core.numeric import Floats


class States:
    """Units count from 0. The view of a unit has the next number, as views count from 1."""

    def __init__(self, gas: Gas) -> None:
        self.weights = np.array(gas.weights)
        self.prototypes = np.array(gas.prototypes)

    @classmethod
    def of(cls, knowledge: Knowledge) -> "States":
        assert knowledge.gas
        return cls(knowledge.gas)

    def offset(self, sense: Floats, unit: int | slice) -> Floats:
        """From the senses to a prototype, weighted. A channel with no reading does not count."""
        return np.asarray(
            np.where(np.isnan(sense), 0.0, self.prototypes[unit] - sense) * self.weights
        )

    def distances(self, sense: Floats) -> Floats:
        offsets = self.offset(sense, slice(None))
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)))

    def winner(self, sense: Floats) -> int:
        return int(self.distances(sense).argmin())

    def flattened(self) -> Floats:
        """(units, 2): the prototypes along their two principal axes, within the unit square."""
        weighted = self.prototypes * self.weights
        left, sizes, _ = np.linalg.svd(weighted - weighted.mean(axis=0), full_matrices=False)
        flat = left[:, :2] * sizes[:2]
        return np.asarray(flat / (np.abs(flat).max() or 1.0))
