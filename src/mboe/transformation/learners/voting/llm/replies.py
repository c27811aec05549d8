"""Finding the answer in what a language model wrote."""

import re

from mboe.core.errors import MboeError
from mboe.transformation.text.sentences import parse_sentence

_THINKING = r"think|thinking|thought|reasoning"
# A chat template may have opened the block already, and a reply that was cut off never closes it.
_REASONING = re.compile(
    rf"\A.*(?:</(?:{_THINKING})>|\[/THINK\])|(?:<(?:{_THINKING})>|\[THINK\]).*", re.DOTALL | re.IGNORECASE
)


def without_reasoning(reply: str) -> str:
    return _REASONING.sub("", reply).lstrip()


def read_reply(reply: str) -> str:
    """Its first line after any reasoning; nothing if that is no sentence or repeats the prompt's wording."""
    line = without_reasoning(reply).partition("\n")[0]
    try:
        return "" if "Grammar Change:" in line or "Source Sentence:" in line else parse_sentence(line)
    except MboeError:
        return ""
