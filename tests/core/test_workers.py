import os
import subprocess
import sys
import time
from contextlib import closing
from itertools import count

import pytest

from mboe.core import workers
from mboe.core.workers import map_in_processes

_PID = "__import__('os').getpid()"


def _until_shared(later):
    """Results for expressions, with `later` ones once a worker has answered, and who gave each."""
    pids, deadline = [], time.monotonic() + 60

    def expressions():
        for number in count():
            if set(pids) - {os.getpid()}:
                break
            assert time.monotonic() < deadline
            time.sleep(0.002)
            yield f"({number}, {_PID})"
        yield from (f"({expression}, {_PID})" for expression in later)

    with closing(map_in_processes(eval, expressions(), 3)) as results:
        for value, pid in results:
            pids.append(pid)
            yield value


def test_results_keep_their_order_and_workers_end(monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    *numbers, big, last = _until_shared(["'x' * 10**6", "print('noise')"])
    assert (numbers, len(big), last) == (list(range(len(numbers))), 10**6, None)
    assert [process.returncode is not None for process in started] == [True, True]


def test_what_a_dying_worker_held_is_done_again():
    dying = f"-1 if {_PID} == {os.getpid()} else __import__('os')._exit(9)"
    assert list(_until_shared([dying] * 20))[-20:] == [-1] * 20


def test_an_error_comes_after_the_results_before_it():
    results = []
    with pytest.raises(ZeroDivisionError):
        results.extend(_until_shared(["'last'", "1 / 0", "'never'"]))
    assert results[-1] == "last"


def test_an_error_in_reading_comes_after_the_batches_before_it():
    results = []
    with pytest.raises(ValueError, match="invalid literal"):
        results.extend(map_in_processes(abs, map(int, "12x3"), 2))
    assert results == [1, 2]


def test_a_small_job_starts_no_worker(monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    assert list(map_in_processes(abs, range(workers.BACKLOG), 8)) == list(range(workers.BACKLOG))


def test_work_goes_on_where_no_process_can_start(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert list(map_in_processes(abs, range(30), 4)) == list(range(30))


def test_batches_are_read_only_a_little_ahead():
    numbers = count()
    with closing(map_in_processes(abs, numbers, 2)) as results:
        assert [next(results) for _ in range(100)] == list(range(100))
    assert next(numbers) < 130


@pytest.mark.parametrize(
    ("quota", "memory", "processes"),
    [("max 100000", "max", 64), ("150000 100000", "max", 2), ("max 100000", "1300000000", 3)],
)
def test_a_containers_limits_are_kept(monkeypatch, tmp_path, quota, memory, processes):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(workers, "_CONTROL_GROUP", tmp_path)
    (tmp_path / "cpu.max").write_text(quota)
    (tmp_path / "memory.max").write_text(memory)
    assert workers.usable_processes() == processes
