"""The elements that a sentence is made of: phrases, particles, inflected words and spans of other words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, Self

from mboe.transformation.grammar import schema
from mboe.transformation.grammar.features import Features
from mboe.transformation.grammar.mistakes import GrammarMistake, check_defined, entry
from mboe.transformation.grammar.patterns import Pattern, compile_pattern
from mboe.transformation.grammar.sounds import SoundRule
from mboe.transformation.grammar.stems import KnownStems
from mboe.transformation.grammar.tables import Costs, Table, costs_of
from mboe.transformation.grammar.words import STEM, WordKind

SENTENCE = "sentence"
CLITIC = "="  # before the name of a slot whose form is joined to the word before it

_MOST_ELEMENTS, _MOST_LEVELS = 20_000, 30


class Span(NamedTuple):
    least: int
    most: int
    cost: float  # of each word
    shape: Pattern
    agreeing: Costs  # runs of elements that may stand among its words


@dataclass(frozen=True)
class Syntax:
    phrases: dict[str, Table]
    slots: dict[str, Table]
    words: dict[str, WordKind]
    spans: dict[str, Span]
    clitics: tuple[str, ...]  # every form that may be joined to a word

    @classmethod
    def compile(cls, file: schema.GrammarFile, features: Features) -> Self:
        slots, phrases = (
            _tables(section, getattr(file, section), features) for section in ("slots", "phrases")
        )
        rules, words, spans = [], {}, {}
        for number, sound in enumerate(file.sounds):
            with entry("sounds", number):
                rules.append(SoundRule(f"sounds/{number}", sound, file.letters))
                for name in rules[-1].slots:
                    check_defined(name, [STEM, *slots], "a slot", "[slots]")
        for name, word in file.words.items():
            with entry("words", name):
                words[name] = WordKind(word, slots, rules, features, file.letters)
        for name, span in file.spans.items():
            with entry("spans", name):
                shape = compile_pattern(span.shape, file.letters)
            spans[name] = Span(span.least, span.most, -math.log(span.weight), shape, costs_of(span.agreeing))
        joined = [name[1:] for name in _checked_elements(file) if name.startswith(CLITIC)]
        clitics = {option.form for name in joined for option in slots[name].options if option.form}
        return cls(phrases, slots, words, spans, tuple(sorted(clitics)))

    def knowing(self, known: Mapping[str, KnownStems]) -> Self:
        words = {name: kind.knowing(known.get(name, KnownStems())) for name, kind in self.words.items()}
        return replace(self, words=words)


def _tables(section: str, listing: Mapping[str, schema.Rows], features: Features) -> dict[str, Table]:
    tables = {}
    for name, rows in listing.items():
        with entry(section, name):
            tables[name] = Table(name, rows, features)
    return tables


def _checked_elements(file: schema.GrammarFile) -> set[str]:
    """Every element that is used. Each must be defined once, and none may contain itself."""
    section_of: dict[str, str] = {}
    for section in ("slots", "words", "spans", "phrases"):
        for name in getattr(file, section):
            if section_of.setdefault(name, section) != section:
                raise GrammarMistake(f"[{section_of[name]}] has this name too. Rename one.", section, name)
    if SENTENCE not in file.phrases:
        raise GrammarMistake(f"Add [phrases.{SENTENCE}], with the order of a sentence's elements.", "phrases")
    runs = {name: [run for forms in rows.values() for run in forms] for name, rows in file.phrases.items()}
    runs |= {name: list(span.agreeing) for name, span in file.spans.items()}
    contents = {name: " ".join(listing).split() for name, listing in runs.items()}
    for name, elements in contents.items():
        with entry(section_of[name], name):
            for element in elements:
                if element.startswith(CLITIC):
                    check_defined(element[1:], file.slots, "a slot", "[slots]")
                else:
                    check_defined(element, section_of, "defined", "[slots], [words], [spans] or [phrases]")
    try:
        innermost_first = list(TopologicalSorter(contents).static_order())
    except CycleError as error:
        name = error.args[1][0]
        raise GrammarMistake("It contains itself. Write out each level.", section_of[name], name) from error
    sizes: dict[str, int] = {}
    depths: dict[str, int] = {}
    for name in innermost_first:
        sizes[name] = 1 + sum(sizes[element] for element in contents.get(name, ()))
        depths[name] = 1 + max((depths[element] for element in contents.get(name, ())), default=0)
        if sizes[name] > _MOST_ELEMENTS or depths[name] > _MOST_LEVELS:
            raise GrammarMistake(
                f"Written out, it is over the limit of {_MOST_ELEMENTS:,} elements or {_MOST_LEVELS} levels. "
                "Simplify it.",
                section_of[name],
                name,
            )
    return {element for elements in contents.values() for element in elements}
