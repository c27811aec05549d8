"""Setting up the process: its streams, the signals that stop it, and its error messages."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NoReturn

from mboe.cli.console import inert_output, worded
from mboe.core.errors import MboeError
from mboe.core.terminal import inert


@contextmanager
def as_a_command() -> Iterator[None]:
    """A user's mistake or a system error ends in one message, after scratch files are removed."""
    # A pipe on Windows defaults to a code page that lacks these languages' letters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.platform == "win32":
        from colorama import just_fix_windows_console

        just_fix_windows_console()  # the classic console shows colour codes raw until it is asked not to
    # `kill` and a closed terminal unwind as Ctrl-C does, unless `nohup` has asked to ignore them.
    for name in ("SIGTERM", "SIGHUP"):
        if (stop := getattr(signal, name, None)) and signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    sys.unraisablehook = _repeat_a_lost_signal
    if sys.stdout is None:
        sys.exit("Error: Standard output is closed. To discard it, send it to /dev/null.")
    try:
        try:
            with inert_output():
                yield
        finally:
            sys.stdout.flush()
    except MboeError as error:
        sys.exit(inert(f"Error: {worded(error.message)}"))
    except MemoryError:
        sys.exit("Error: There is not enough memory. Close other programs, or split the input.")
    except BrokenPipeError:
        _abandon_output(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _abandon_output(inert(f"Error: {place}{error.strerror or error}."))


def _repeat_a_lost_signal(ignored: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception raised while a `__del__` runs, even the one that stops the command."""
    if isinstance(ignored.exc_value, KeyboardInterrupt):
        number = int(signal.SIGINT)
    elif isinstance(ignored.exc_value, SystemExit) and isinstance(ignored.exc_value.code, int):
        number = ignored.exc_value.code - 128
    else:
        sys.__unraisablehook__(ignored)
        return
    # A moment later, or it would be dropped here too. On Windows, os.kill would end the process outright.
    send = signal.raise_signal if os.name == "nt" else partial(os.kill, os.getpid())
    timer = threading.Timer(0.01, send, [number])
    timer.daemon = True
    timer.start()


def _abandon_output(status: int | str) -> NoReturn:
    """Python flushes stdout once more as it exits, which would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.exit(status)
