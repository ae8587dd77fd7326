import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssh_bootstrap.core.numeric import median, quantiles


@given(st.integers(1, 40), st.floats(0, 1))
def test_order_statistics_are_those_of_numpy(count, share):
    values = np.random.default_rng(count).normal(size=(3, count))
    assert median(values) == pytest.approx(np.median(values))
    assert quantiles(values, share, 1.0) == pytest.approx(np.quantile(values, [share, 1], axis=1))
