"""Runs jobs on local cores or on a Dask cluster. Every job yields a row, even one that crashes."""

import itertools
import multiprocessing
import os
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from ssh_bootstrap.agent.agent import Agent
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.evaluation.scores import score
from ssh_bootstrap.evaluation.sweep.plan import FACTORS, Job
from ssh_bootstrap.evaluation.trial import Trial
from ssh_bootstrap.sim.simulator import Simulator

Row = dict[str, Any]


def run_job(job: Job) -> Row:
    *_, method, seed = job.labels
    try:
        agent = Agent(**dict(job.robot.dimensions()), seed=seed, method=method)
        trial = Trial(Simulator(job.world, job.robot, seed), agent)
        trial.finish(job.minutes and job.minutes * 60)
        status = agent.status()
        scores = score(trial.log, trial.simulator, status)
    except Exception as error:
        return _crashed(job, error)
    return _row(job, status["stage"], status["reason"]) | scores


def run_locally(jobs: Sequence[Job], workers: int | None = None) -> Iterator[Row]:
    """Each worker is a pool of its own, so a process that dies takes only its own job with it."""

    def new_pool() -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(1, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))

    # Workers inherit this. With one thread each, as under Dask, sums are taken in one order.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    waiting = iter(jobs)
    running: dict[Future[Row], tuple[Job, ProcessPoolExecutor]] = {}
    pools = [new_pool() for _ in range(workers or os.cpu_count() or 1)]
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
        for pool in pools:
            pool.shutdown(wait=False, cancel_futures=True)


def run_on_cluster(jobs: Sequence[Job], address: str) -> Iterator[Row]:
    """Dask gives the jobs of a lost worker to another."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError("a cluster needs Dask: install the package's [dask] extra") from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        futures = dict(zip(client.map(run_job, jobs, pure=False), jobs, strict=True))
        for future in as_completed(futures):
            try:
                yield future.result()
            except KilledWorker as error:
                yield _crashed(futures[future], error)


def _crashed(job: Job, error: BaseException) -> Row:
    return _row(job, "crashed", f"{type(error).__name__}: {error}")


def _row(job: Job, outcome: str, reason: str | None) -> Row:
    labels = dict(zip(FACTORS, job.labels, strict=True))
    return {"key": job.key, **labels, "outcome": outcome, "reason": reason}
