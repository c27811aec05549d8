"""The library's error messages, which are in English and for the command line, as the app words them."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from mboe.core.errors import FileError, MboeError


@cache
def wordings() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def reword(message: str, locale: str) -> str:
    for opening, wording in wordings()[locale].items():
        pattern = "(.*?)".join(map(re.escape, opening.split("{}"))) + "$" * opening.endswith("{}")
        if found := re.match(pattern, message):
            return str(wording.format(*(_part(part, locale) for part in found.groups())))
    return message


def _part(text: str, locale: str) -> str:
    for pattern, replacement in wordings()["parts"].get(locale, {}).items():
        text = re.sub(pattern, replacement, text)
    return text


def describe(error: MboeError, locale: str) -> str:
    if not isinstance(error, FileError):
        return reword(str(error), locale)
    row = f", {'fila' if locale == 'es' else 'row'} {error.row}" if error.row else ""
    return f"{Path(error.path).name}{row}: {reword(error.problem, locale)}"
