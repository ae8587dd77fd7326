"""Keeps linear algebra to one thread.

The matrices here are small. More threads gain nothing, spin while they wait, and take sums in an
order that depends on the machine.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  # its library must be loaded, to be found
from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    with _libraries().limit(limits=1, user_api="blas"):
        yield
