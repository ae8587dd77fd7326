"""Runs jobs on local cores or on a Dask cluster. Every job yields a row, even one that crashes."""

import itertools
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.evaluation.sweep.plan import FACTORS, Job, Row

CONNECT_SECONDS = 10


def run_job(job: Job) -> Row:
    try:
        return _labels(job) | job.run()
    except Exception as error:
        return _crashed(job, error)


def run_locally(jobs: Sequence[Job], workers: int | None = None) -> Iterator[Row]:
    """Each worker is a pool of its own, so a process that dies takes only its own job with it."""
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)

    def new_pool() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, context, _live_by, (lifeline,))

    # Workers inherit this. With one thread each, as under Dask, sums are taken in one order.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    waiting = iter(jobs)
    running: dict[Future[Row], tuple[Job, ProcessPoolExecutor]] = {}
    pools = [new_pool() for _ in range(min(len(jobs), workers or os.cpu_count() or 1))]
    try:
        for pool, job in zip(pools, waiting, strict=False):
            running[pool.submit(run_job, job)] = job, pool
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, pool = running.pop(future)
                try:
                    row = future.result()
                except BrokenProcessPool as error:
                    row = _crashed(job, error)
                    pools.append(pool := new_pool())
                for job in itertools.islice(waiting, 1):
                    running[pool.submit(run_job, job)] = job, pool
                yield row
    finally:
        held.close()
        for pool in pools:
            pool.shutdown(cancel_futures=True)


def _live_by(lifeline: Connection) -> None:
    """End this worker when the sweep lets go of the pipe, even by being killed."""

    def watch() -> None:
        lifeline.poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def run_on_cluster(jobs: Sequence[Job], address: str) -> Iterator[Row]:
    """Dask gives the jobs of a lost worker to another."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError("a cluster needs Dask: install the package's [dask] extra") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        futures = dict(zip(client.map(run_job, jobs, pure=False), jobs, strict=True))
        for future in as_completed(futures):
            try:
                yield future.result()
            except KilledWorker as error:
                yield _crashed(futures[future], error)
            except (CancelledError, OSError):
                lost = f"lost the Dask scheduler at {address}; the finished runs are kept"
                raise InputError(lost) from None


def _crashed(job: Job, error: BaseException) -> Row:
    return _labels(job) | {"outcome": "crashed", "reason": f"{type(error).__name__}: {error}"}


def _labels(job: Job) -> Row:
    return {"key": job.key, **dict(zip(FACTORS, job.labels, strict=True))}
