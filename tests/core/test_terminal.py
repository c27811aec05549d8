"""Users' text cannot act on the terminal, and reaches a pipe as it is."""

import io
import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

from mboe.core.terminal import Coloured, guarded, inert, inert_stream

ACTIVE = "\x1b]0;title\x07\x9b2J\u202e"
SHOWN = r"\u001b]0;title\u0007\u009b2J\u202e"


def on_a_terminal(*arguments):
    pty = pytest.importorskip("pty")
    screen, device = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", "COLUMNS": "200"}
    shown = b""
    with subprocess.Popen([sys.executable, *arguments], stdout=device, stderr=device, env=environment):
        os.close(device)
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:
            while chunk := file.read(4096):
                shown += chunk
    return shown.decode()


def test_only_what_a_terminal_obeys_is_spelled_out():
    ordinary = "ha’e\thag̃ua ë̠́ 👩\u200d🏫 [red]\r\n"
    assert inert(ordinary + ACTIVE + "\rover") == ordinary + SHOWN + r"\u000dover"
    assert json.loads(inert(json.dumps(ACTIVE, ensure_ascii=False))) == ACTIVE


def test_a_file_gets_the_exact_text_and_a_terminal_only_our_colours():
    file, screen = io.StringIO(), io.StringIO()
    guarded(file).write(ACTIVE)
    inert_stream(screen).writelines([ACTIVE, Coloured("\x1b[32m")])
    assert (file.getvalue(), screen.getvalue()) == (ACTIVE, SHOWN + "\x1b[32m")


def test_cells_headings_and_file_names(tmp_path, run_mboe):
    table = tmp_path / f"rows{ACTIVE}.tsv"
    table.write_text(f"Source\tChange\tNote{ACTIVE}\nChe ake\tno{ACTIVE}\tkept{ACTIVE}\n", encoding="utf-8")
    shown = on_a_terminal("-m", "mboe", "transform", "--lang", "gn", table)
    assert all(word + SHOWN in shown for word in ("rows", "Note", "kept"))
    assert not set("\x07\x9b\u202e") & set(shown)
    piped = run_mboe("transform", "--lang", "gn", table)
    assert f"kept{ACTIVE}" in piped.stdout
    assert "\x1b" not in piped.stderr


@pytest.mark.parametrize("arguments", [("score", "transform", ACTIVE), ("demo", ACTIVE)])
def test_errors_of_mboe_and_of_typer(arguments):
    shown = on_a_terminal("-m", "mboe", *arguments)
    assert "0;title" in shown
    assert not set("\x1b\x07\x9b\u202e") & set(shown)


def test_a_progress_bar_and_the_messages_above_it():
    text = f"[/red]:smile:{ACTIVE}"
    program = (
        "from mboe.cli.console import progress_bar, say\n"
        f"with progress_bar() as progress: progress('a' + {text!a}, 1, 2); say('b' + {text!a})"
    )
    shown = on_a_terminal("-c", program)
    assert all(f"{start}[/red]:smile:{SHOWN}" in shown for start in "ab")
