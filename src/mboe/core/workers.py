"""Sharing batches of work between this process and others, with the results in order.

A worker is a new interpreter that imports only this package. Unlike `multiprocessing`, that neither forks
a process that has threads nor runs the user's script again, so a script needs no `__main__` guard.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from pathlib import Path
from typing import IO, Any, Generic, TypeVar, cast

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")

# A worker is started only while this many batches wait, which is enough work to repay its start.
BACKLOG = 8
_QUEUE = 3  # batches at each worker, so that it is not idle while this process works on one
_START = "import sys; sys.path[:] = sys.argv[1:]; from mboe.core.workers import serve; serve()"
_ONE_THREAD = {
    f"{library}_THREADS": "1" for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
}
_CONTROL_GROUP = Path("/sys/fs/cgroup")  # where a container finds its limits
_BYTES_EACH = 400_000_000  # what a process needs, with room to spare


def usable_processes() -> int:
    """One for each core, within any limits on time and memory; just one inside a pool's process."""
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing and multiprocessing.parent_process():
        return 1
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    with suppress(OSError, ValueError):
        quota, period = map(int, (_CONTROL_GROUP / "cpu.max").read_text().split())
        limits.append(ceil(quota / period))
    with suppress(OSError, ValueError):
        limits.append(int((_CONTROL_GROUP / "memory.max").read_text()) // _BYTES_EACH)
    if sys.platform != "win32":
        import resource

        if (addresses := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            limits.append(addresses // _BYTES_EACH)
    return max(min(limits), 1)


def map_in_processes(
    work: Callable[[_Batch], _Result], batches: Iterable[_Batch], processes: int
) -> Generator[_Result, None, None]:
    """Like `map(work, batches)`, errors included. `work` must pickle, and must have no side effects.

    This process is one of the `processes`. Close the iterator to stop the workers early.
    """
    if processes <= 1 or not sys.executable or getattr(sys, "frozen", False):
        yield from map(work, batches)
        return
    source = _ReadAhead(batches)
    with ExitStack() as cleanup:
        team = _Team(work, processes - 1, cleanup)
        tasks: deque[_Task] = deque()
        for batch in source:
            tasks.append(task := _Task(batch))
            if not team.accept(task):
                if len(source.waiting) >= BACKLOG:
                    team.grow()
                with suppress(Exception):  # it is raised in its turn, when the batch is tried again
                    task.result, task.done = work(batch), True
            while tasks and (not tasks[0].worker or len(tasks) > 2 * _QUEUE * (len(team.workers) + 1)):
                yield tasks.popleft().finish(work)
        while tasks:
            yield tasks.popleft().finish(work)
    if source.error:
        raise source.error


class _ReadAhead(Generic[_Batch]):
    """Batches, read before their turn. An error in reading is kept until those before it are done."""

    def __init__(self, batches: Iterable[_Batch]) -> None:
        self._batches = batches
        self.waiting: deque[_Batch] = deque()
        self.error: Exception | None = None

    def __iter__(self) -> Iterator[_Batch]:
        try:
            for batch in self._batches:
                self.waiting.append(batch)
                if len(self.waiting) > BACKLOG:
                    yield self.waiting.popleft()
        except Exception as error:
            self.error = error
        while self.waiting:
            yield self.waiting.popleft()


@dataclass
class _Task:
    batch: Any
    worker: "_Worker | None" = None  # while it is with one
    result: Any = None
    done: bool = False

    def finish(self, work: Callable[[Any], _Result]) -> _Result:
        """What a worker failed at is done here, so that an error is raised as it would be without workers."""
        while self.worker:
            self.worker.receive()
        return cast(_Result, self.result) if self.done else work(self.batch)


class _Worker:
    """Threads only wait on the pipes. One that read them would wait for the GIL after every 64 kB."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # or Ctrl-C would print a traceback from each
            env=os.environ | _ONE_THREAD,
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(Any, self._process.stdout)
        self._sender, self._watcher = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self.tasks: deque[_Task] = deque()
        self.ready = self.failed = False

    def send(self, task: _Task, request: bytes) -> None:
        self._sender.submit(_write, self._requests, request)
        task.worker = self
        self.tasks.append(task)
        if len(self.tasks) == 1:
            self._watch()

    def _watch(self) -> None:
        self._arrival = self._watcher.submit(self._replies.peek, 1)

    def receive_arrived(self) -> None:
        while self.tasks and self._arrival.done():
            self.receive()

    def receive(self) -> None:
        """Wait for the reply to the oldest task."""
        while not wait([self._arrival], timeout=0.1).done:  # on Windows, Ctrl-C cannot end an endless wait
            pass
        try:
            result = pickle.load(self._replies)
        except (EOFError, pickle.UnpicklingError):
            self.ready, self.failed = False, True
            while self.tasks:
                self.tasks.pop().worker = None
            return
        task = self.tasks.popleft()
        task.result, task.done, task.worker = result, True, None
        self.ready = True
        if self.tasks:
            self._watch()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._sender.shutdown(cancel_futures=True)
        self._watcher.shutdown()
        self._replies.close()
        with suppress(OSError):
            self._requests.close()


class _Team:
    """It grows only while its workers are all busy, so a slow reader or writer gets few."""

    def __init__(self, work: object, size: int, cleanup: ExitStack) -> None:
        self._work, self._size, self._cleanup = work, size, cleanup
        self.workers: list[_Worker] = []

    @cached_property
    def _pickled_work(self) -> bytes:
        return pickle.dumps(self._work, pickle.HIGHEST_PROTOCOL)

    def grow(self) -> None:
        if len(self.workers) >= self._size or any(worker.failed for worker in self.workers):
            return
        try:
            worker = _Worker()
            self._cleanup.callback(worker.stop)
            worker.send(_Task(None), self._pickled_work)
            self.workers.append(worker)
        except (OSError, RuntimeError):  # no more processes or threads are allowed
            self._size = 0

    def accept(self, task: _Task) -> bool:
        """Give the task to the least busy worker, if one has room."""
        for worker in self.workers:
            worker.receive_arrived()
        free = [worker for worker in self.workers if worker.ready and len(worker.tasks) < _QUEUE]
        if free:
            with suppress(RecursionError):  # metadata that is nested too deeply to pickle
                request = pickle.dumps(task.batch, pickle.HIGHEST_PROTOCOL)
                min(free, key=lambda worker: len(worker.tasks)).send(task, request)
        return task.worker is not None


def _write(pipe: IO[bytes], data: bytes) -> None:
    pipe.write(data)
    pipe.flush()


def serve() -> None:
    """In a worker: receive the work, say so, and reply to each batch until an error or the pipe's end."""
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing that is printed gets among the replies
    sender = ThreadPoolExecutor(1)
    try:
        work = pickle.load(requests)
        _write(replies, pickle.dumps(None))
        while True:
            sender.submit(_write, replies, pickle.dumps(work(pickle.load(requests)), pickle.HIGHEST_PROTOCOL))
    finally:
        os._exit(0)  # the sender may be waiting for a reader that has gone
