"""Sound rules: changes at the edges of a word's pieces, applied in order."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from mboe.transformation.grammar import schema
from mboe.transformation.grammar.mistakes import GrammarMistake, entry
from mboe.transformation.grammar.patterns import compile_pattern
from mboe.transformation.grammar.tables import Choices

Pieces = tuple[str, ...]  # one for each slot of a word

_MOST_VARIANTS = 64
_REMEMBERED = 1 << 12
_COST_OF_A_NEW_HABIT = 2.5


class Spelled(NamedTuple):
    pieces: Pieces
    cost: float
    choices: Choices


class _Change(NamedTuple):
    old: str
    new: str
    at_start: bool
    at_end: bool

    def split(self, piece: str, middle: str) -> tuple[str, str] | None:
        """What `piece` has before and after `middle`, if that is where this change looks."""
        if self.at_start and self.at_end:
            return ("", "") if piece == middle else None
        if self.at_start:
            return ("", piece[len(middle) :]) if piece and piece.startswith(middle) else None
        return (piece[: len(piece) - len(middle)], "") if piece and piece.endswith(middle) else None


def _change(old: str, new: str) -> _Change:
    edges = not old.startswith("-"), not old.endswith("-") or old == "-"
    if new and edges != (not new.startswith("-"), not new.endswith("-") or new == "-") and new != "-":
        raise GrammarMistake('Both sides need their hyphen in the same place, as in "-a" = "-e".', old)
    return _Change(old.strip("-"), new.strip("-"), *edges)


class SoundRule:
    def __init__(self, name: str, sound: schema.Sound, letters: Mapping[str, str]) -> None:
        self.slots = sound.slots.split()
        with entry("change"):
            self._changes = [_change(old, new) for old, new in sound.change.items()]
        with entry("after"):
            self._after = compile_pattern(sound.after, letters, "(?:{})$")
        with entry("before"):
            self._before = compile_pattern(sound.before, letters)
        self._name, self._chance = name, sound.chance
        self.matches = lru_cache(_REMEMBERED)(self._matches)

    def _matches(self, piece: str) -> list[tuple[tuple[str, str], str]]:
        """For each change that fits the piece, what stands around it there and what the piece becomes."""
        return [(around, c.new.join(around)) for c in self._changes if (around := c.split(piece, c.old))]

    def apply(self, pieces: Pieces, slot: int) -> Pieces | None:
        """None where the rule has nothing to change."""
        for around, changed in self.matches(pieces[slot]):
            left, right = "".join(pieces[:slot]) + around[0], around[1] + "".join(pieces[slot + 1 :])
            if self._before.match(right) and self._after.search(left):
                return (*pieces[:slot], changed, *pieces[slot + 1 :])
        return None

    def outcomes(self, so_far: Spelled, slot: int, habits: Choices) -> list[Spelled]:
        """A writer who took or left an optional rule in the source, as `habits` show, does so again."""
        changed = self.apply(so_far.pieces, slot)
        if changed is None:
            return [so_far]
        if self._chance == 1:
            return [so_far._replace(pieces=changed)]
        options = [
            (changed, f"{self._name}/taken", self._chance),
            (so_far.pieces, f"{self._name}/left", 1 - self._chance),
        ]
        if any(choice in habits for _, choice, _ in options):
            return [
                Spelled(p, so_far.cost + _COST_OF_A_NEW_HABIT * (c not in habits), so_far.choices)
                for p, c, _ in options
            ]
        likelier = max(self._chance, 1 - self._chance)
        return [
            Spelled(p, so_far.cost - math.log(chance / likelier), (*so_far.choices, c))
            for p, c, chance in options
        ]

    def results(self, piece: str) -> list[str]:
        """What the piece might become, in some context."""
        return [changed for _, changed in self.matches(piece)]

    def origins(self, piece: str) -> list[str]:
        """What it might have come from."""
        return [c.old.join(around) for c in self._changes if (around := c.split(piece, c.new)) is not None]


class Sounds:
    """The rules that touch the slots of one kind of word."""

    def __init__(self, rules: Sequence[SoundRule], slots: Sequence[str]) -> None:
        self._steps = [(rule, n) for rule in rules for n, slot in enumerate(slots) if slot in rule.slots]

    def spell(self, pieces: Pieces, habits: Choices = ()) -> list[Spelled]:
        found = [Spelled(pieces, 0.0, ())]
        for rule, slot in self._steps:
            if len(found) == 1 and not rule.matches(found[0].pieces[slot]):
                continue
            found = [new for so_far in found[:_MOST_VARIANTS] for new in rule.outcomes(so_far, slot, habits)]
        return found

    def results(self, piece: str, slot: int) -> list[str]:
        found = [piece]
        for rule, number in self._steps:
            if number == slot:
                found += [result for earlier in found[:_MOST_VARIANTS] for result in rule.results(earlier)]
        return list(dict.fromkeys(found))

    def origins(self, piece: str, slot: int) -> list[str]:
        found = [piece]
        for rule, number in reversed(self._steps):
            if number == slot:
                found += [origin for later in found[:_MOST_VARIANTS] for origin in rule.origins(later)]
        return list(dict.fromkeys(found))
