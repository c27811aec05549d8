"""Several training runs at once. One small LSTM leaves most of a GPU, or of a CPU's cores, idle."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from multiprocessing import get_context

import torch

from mboe.core.errors import MboeError
from mboe.core.messages import Message
from mboe.core.progress import Progress
from mboe.transformation.learners.voting.lstm.training import NetworkRun


def _score(run: NetworkRun) -> float:
    return run.train()[1]


def scored_runs(
    runs: Iterable[NetworkRun], count: int, workers: int, progress: Progress
) -> Iterator[tuple[NetworkRun, float]]:
    """Each run with its score, as it finishes. A run is taken from `runs` only when a worker is free."""
    try:
        if workers == 1:
            yield from ((run, run.train(progress)[1]) for run in runs)
        else:
            yield from _in_processes(runs, count, workers, progress)
    except (BrokenProcessPool, torch.OutOfMemoryError) as error:
        raise MboeError(
            Message(
                "lstm.training_stopped",
                "Training an LSTM stopped, most likely for lack of memory. Choose fewer workers or a smaller "
                "space with {option:options}.",
            )
        ) from error


def _in_processes(
    runs: Iterable[NetworkRun], count: int, workers: int, progress: Progress
) -> Iterator[tuple[NetworkRun, float]]:
    waiting, done = iter(runs), 0
    running: dict[Future[float], NetworkRun] = {}
    threads = max(torch.get_num_threads() // workers, 1)
    # CUDA does not survive a fork.
    with ProcessPoolExecutor(workers, get_context("spawn"), torch.set_num_threads, (threads,)) as pool:
        while True:
            running |= {pool.submit(_score, run): run for run in islice(waiting, workers - len(running))}
            if not running:
                return
            progress(next(iter(running.values())).activity, done, count)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                done += 1
                yield running.pop(future), future.result()
