"""`mboe launcher`: an icon that opens the app, in the place where the system lists its programs."""

import re
import shlex
import sys
from pathlib import Path

from mboe.cli.console import say

_ARGUMENTS = "-P -m mboe.cli.windowless"


def _desktop_entry(python: str) -> dict[Path, bytes]:
    from platformdirs import user_data_path

    # The Desktop Entry Specification unescapes Exec twice: as a string, and then as a command line.
    quoted = re.sub(r'(["`$\\])', r"\\\1", python).replace("\\", "\\\\").replace("%", "%%")
    entry = {
        "Type": "Application",
        "Name": "mboe",
        "Exec": f'"{quoted}" {_ARGUMENTS}',
        "Icon": Path(__file__).parents[1] / "web" / "static" / "icon.svg",
        "Categories": "Education;Languages;",
    }
    lines = ["[Desktop Entry]", *(f"{key}={value}" for key, value in entry.items()), ""]
    return {user_data_path() / "applications" / "mboe.desktop": "\n".join(lines).encode()}


def _application_bundle(python: str) -> dict[Path, bytes]:
    import plistlib

    contents = Path.home() / "Applications" / "mboe.app" / "Contents"
    about = {"CFBundleName": "mboe", "CFBundleExecutable": "mboe", "CFBundlePackageType": "APPL"}
    # In the background, since the Finder does not start an application that is still running.
    script = f"#!/bin/sh\nnohup {shlex.quote(python)} {_ARGUMENTS} >/dev/null 2>&1 &\n"
    return {contents / "MacOS" / "mboe": script.encode(), contents / "Info.plist": plistlib.dumps(about)}


def _batch_file(python: str) -> dict[Path, bytes]:
    from platformdirs import user_desktop_path

    windowless = python.replace("python.exe", "pythonw.exe").replace("%", "%%")
    script = f'@chcp 65001 >nul\r\n@start "" "{windowless}" {_ARGUMENTS}\r\n'
    return {user_desktop_path() / "mboe.cmd": script.encode()}


def launcher() -> None:
    """Add mboe to this computer's applications, so that it opens without a terminal."""
    from mboe.core.files import atomic_path

    make = {"darwin": _application_bundle, "win32": _batch_file}.get(sys.platform, _desktop_entry)
    for path, contents in make(sys.executable).items():
        with atomic_path(path) as scratch:
            scratch.write_bytes(contents)
            scratch.chmod(0o755)
        say(f"Wrote {path}.")
    say(f"Open mboe from there. It needs the folder {sys.prefix}, so leave that in place.")
