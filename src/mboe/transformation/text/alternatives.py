"""Several answers in one cell. `|` separates them, unless the sentence has it too, as a click or a pause."""

import re

_LONE_BARS = re.compile(r"(?<!\S)\|+(?!\S)")


def answer_separator(source: str) -> str:
    """Bars between spaces: one more than the sentence itself has in such a place."""
    return f" {max(_LONE_BARS.findall(source), key=len, default='')}| "


def split_answers(text: str, source: str) -> list[str]:
    between = rf"\s{re.escape(answer_separator(source).strip())}\s" if "|" in source else r"\|"
    return [answer for part in re.split(between, text) if (answer := part.strip())]
