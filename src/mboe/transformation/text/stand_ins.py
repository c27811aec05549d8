"""Real letters in place of an alphabet's signs, so that a learner takes `wake:` for one word."""

from dataclasses import dataclass
from functools import cached_property

# Yi syllables have no case and no decomposition, and no orthography mixes them with such signs.
_FIRST_STAND_IN = 0xA000


@dataclass(frozen=True)
class StandIns:
    signs: str = ""

    @cached_property
    def _letters(self) -> str:
        return "".join(chr(_FIRST_STAND_IN + number) for number in range(len(self.signs)))

    def put_in(self, text: str) -> str:
        return text.translate(str.maketrans(self.signs, self._letters)) if self.signs else text

    def take_out(self, text: str) -> str:
        return text.translate(str.maketrans(self._letters, self.signs)) if self.signs else text
