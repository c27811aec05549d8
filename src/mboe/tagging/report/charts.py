"""The numbers behind the report's charts. charts.html draws them."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import cycle

import numpy as np

from mboe.tagging.report.mixing import Count, Mixing
from mboe.tagging.text.labels import Role, language_name

_LONGEST_RUN = 10
_SPANISH_COLOUR = "#2563c9"
_LANGUAGE_COLOURS = ("#1b7f5c", _SPANISH_COLOUR, "#0b7f96", "#8a6d1d", "#b3366f", "#5b54c7")
ROLE_COLOURS = {
    Role.NAME: "#9a3fb5",
    Role.MIXED: "#b86a00",
    Role.FOREIGN: "#c8372d",
    Role.UNDETERMINED: "#5d6670",
    Role.NOT_A_WORD: "#757c85",
}


def class_colours(roles: Mapping[str, Role]) -> dict[str, str]:
    """Spanish is the same blue in every report, whatever it is paired with."""
    colours = {name: ROLE_COLOURS[role] for name, role in roles.items() if role is not Role.LANGUAGE}
    languages = [name for name in roles if name not in colours]
    if spanish := [name for name in languages if language_name(name) == "Spanish"]:
        colours[spanish[0]] = _SPANISH_COLOUR
    spare = cycle([colour for colour in _LANGUAGE_COLOURS if colour not in colours.values()])
    return {name: colours.get(name) or next(spare) for name in roles}


def cmi_columns(figures: Mixing) -> list[tuple[str, int]]:
    cmis = figures.counts[figures.counts[:, Count.TEXTS] > 0, Count.CMI]
    texts = np.bincount(np.ceil(cmis.round(6) / 10).astype(int), minlength=6).tolist()
    return [(f"≤{10 * top}" if top else "0", size) for top, size in enumerate(texts)]


def run_columns(runs: Counter[int]) -> list[tuple[str, int]]:
    long = sum(count for length, count in runs.items() if length >= _LONGEST_RUN)
    return [*((str(length), runs[length]) for length in range(1, _LONGEST_RUN)), (f"{_LONGEST_RUN}+", long)]


def ticks(values: Iterable[float]) -> list[float]:
    """Round numbers, at most six, from zero to the largest value or just past it."""
    largest = max(values, default=0) or 1
    power = 10 ** math.floor(math.log10(largest / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if 5 * power * factor >= largest)
    return [step * number for number in range(math.ceil(largest / step - 1e-9) + 1)]
