"""Finds the nearest of some points, in any number of dimensions."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ssh_bootstrap.core.numeric import Floats, Ints

FEW_PAIRS = 30_000  # of a query and a key; up to here it is quickest to try them all


class Index:
    def __init__(self, keys: Floats) -> None:
        self._keys = keys
        self._halves = np.square(keys).dot([0.5] * keys.shape[1])

    def nearest(self, wanted: Floats) -> Ints:
        """The row of the key that is nearest to one point, or to each of several."""
        if wanted.ndim > 1 and len(wanted) * len(self._keys) > FEW_PAIRS:
            return np.asarray(self.tree.query(wanted)[1])
        nearest: Ints = (self._halves - wanted.dot(self._keys.T)).argmin(axis=-1)
        return nearest

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self._keys, balanced_tree=False, compact_nodes=False)
