"""Processor time and peak memory. Each measurement has a new process, so that none warms another."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")
Loader = Callable[[], Callable[[Sequence[Item]], object]]

# Runs a command, and also times the API function that does its work.
_COMMAND = """
import atexit, sys, time, mboe
from mboe.cli.main import main
name, spent = sys.argv.pop(1), []
function = getattr(mboe, name)
def timed(*arguments, **options):
    start = time.process_time()
    result = function(*arguments, **options)
    spent.append(time.process_time() - start)
    return result
setattr(mboe, name, timed)
status = lambda: open("/proc/self/status").read().split()
atexit.register(lambda: print(time.process_time(), sum(spent), *status(), file=sys.stderr))
main()
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    with_start_up: float | None = None


def peak_megabytes(status: str) -> float:
    """From a /proc status. A child's ru_maxrss would not do, as it starts from its parent's."""
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1000


def command(function: str, *arguments: object) -> Cost:
    line = [sys.executable, "-c", _COMMAND, function, *map(str, arguments)]
    result = subprocess.run(line, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"mboe {' '.join(line[4:])} failed:\n{result.stderr}")
    whole, inside, status = result.stderr.splitlines()[-1].split(maxsplit=2)
    return Cost(float(inside), peak_megabytes(status), float(whole))


def _measured(work: Callable[[], object]) -> Cost:
    start = time.process_time()
    work()
    return Cost(time.process_time() - start, peak_megabytes(Path("/proc/self/status").read_text()))


def _warmed(load: Loader[Item], warm_up: Sequence[Item], items: Sequence[Item]) -> Cost:
    system = load()
    system(warm_up)
    return _measured(lambda: system(items))


def call(work: Callable[[], object]) -> Cost:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measured, work).result()


def warm(load: Loader[Item], warm_up: Sequence[Item], items: Sequence[Item]) -> Cost:
    """What `items` cost a system that is loaded, and has answered only `warm_up`."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_warmed, load, warm_up, items).result()


def installed(module: str, extra: str) -> bool:
    if not (found := find_spec(module)):
        print(f"\nSkipped what needs {module}. Run: pip install -e '.[{extra}]'")
    return bool(found)
