"""Finding the likeliest analyses of a sentence, left to right, with a beam at each word."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from mboe.transformation.grammar.feature_sets import EVERYTHING, NOTHING, FeatureSet
from mboe.transformation.grammar.syntax import CLITIC, SENTENCE, Span, Syntax
from mboe.transformation.grammar.tables import gain
from mboe.transformation.grammar.words import Reading

_BEAM = 16
_MARGIN = 8.0


class Used(NamedTuple):
    """The form that a slot or a phrase took, and for a slot how it was typed."""

    form: str
    typed: str = ""


class Inflected(NamedTuple):
    reading: Reading
    typed: str


class Agreeing(NamedTuple):
    """A run of elements among the words of a span."""

    run: str
    fillers: "Fillers"


Filler: TypeAlias = Used | Inflected | list[str | Agreeing]
Fillers: TypeAlias = tuple[tuple[str, Filler], ...]  # by the name of the element


class Parse(NamedTuple):
    cost: float
    position: int
    features: FeatureSet
    fillers: Fillers


def _best(parses: Iterable[Parse]) -> list[Parse]:
    kept: dict[int, list[Parse]] = defaultdict(list)
    for parse in sorted(parses, key=itemgetter(0)):
        rivals = kept[parse.position]
        if not rivals or (len(rivals) < _BEAM and parse.cost < rivals[0].cost + _MARGIN):
            rivals.append(parse)
    return [parse for rivals in kept.values() for parse in rivals]


class _Parser:
    def __init__(self, syntax: Syntax, typed: Sequence[str]) -> None:
        self._syntax = syntax
        self._typed = typed
        self._words = [word.lower() for word in typed]
        self._agreed: dict[tuple[str, int], list[tuple[str, Parse]]] = {}

    def run(self, elements: str, parses: list[Parse]) -> list[Parse]:
        syntax = self._syntax
        for name in elements.split():
            if not parses:
                break
            if name in syntax.phrases:
                parses = _best(self._phrase(name, parses))
            elif name in syntax.words:
                parses = _best(self._word(name, parses))
            elif name in syntax.spans:
                parses = list(self._span(name, syntax.spans[name], parses))
            else:
                parses = self._particle(name, parses)
        return parses

    def _phrase(self, name: str, parses: list[Parse]) -> Iterator[Parse]:
        for option in self._syntax.phrases[name].options:
            used = ((name, Used(option.form)),)
            fitting = [
                Parse(cost + option.cost, position, both, fillers + used)
                for cost, position, features, fillers in parses
                if (both := features & option.features) is not NOTHING
            ]
            yield from self.run(option.form, fitting)

    def _particle(self, name: str, parses: list[Parse]) -> list[Parse]:
        found = []
        joined = name.startswith(CLITIC)
        here: dict[int, list[Parse]] = defaultdict(list)
        for parse in parses:
            here[parse.position].append(parse)
        for option in self._syntax.slots[name.removeprefix(CLITIC)].options:
            words = [CLITIC + option.form] if joined and option.form else option.form.split()
            for position, arrived in here.items():
                end = position + len(words)
                if self._words[position:end] == words:
                    used = ((name, Used(option.form, " ".join(self._typed[position:end]))),)
                    price = option.cost - gain(option.form)
                    found += [
                        Parse(cost + price, end, both, fillers + used)
                        for cost, _, features, fillers in arrived
                        if (both := features & option.features) is not NOTHING
                    ]
        return found

    def _is_word(self, position: int) -> bool:
        return position < len(self._words) and not self._words[position].startswith(CLITIC)

    def _word(self, name: str, parses: list[Parse]) -> Iterator[Parse]:
        readings = self._syntax.words[name].readings
        for cost, position, features, fillers in parses:
            for reading in readings(self._words[position]) if self._is_word(position) else ():
                if (both := features & reading.features) is not NOTHING:
                    filler = name, Inflected(reading, self._typed[position])
                    yield Parse(cost + reading.cost, position + 1, both, (*fillers, filler))

    def _span(self, name: str, span: Span, parses: list[Parse]) -> Iterator[Parse]:
        waiting: dict[int, list[tuple[float, FeatureSet, Fillers, list[str | Agreeing]]]] = defaultdict(list)
        for cost, position, features, fillers in parses:
            waiting[position].append((cost, features, fillers, []))
        for position in range(min(waiting), len(self._words) + 1):
            if not (arrived := sorted(waiting[position], key=itemgetter(0))[:_BEAM]):
                continue
            copied = self._is_word(position) and span.shape.fullmatch(self._words[position])
            agreeing = self._agreeing(name, position)
            for cost, features, fillers, items in arrived:
                if len(items) >= span.least:
                    yield Parse(cost, position, features, (*fillers, (name, items)))
                if len(items) == span.most:
                    continue
                if copied:
                    waiting[position + 1].append(
                        (cost + span.cost, features, fillers, [*items, self._typed[position]])
                    )
                for run, inner in agreeing:
                    if (both := features & inner.features) is not NOTHING:
                        item = Agreeing(run, inner.fillers)
                        waiting[inner.position].append((cost + inner.cost, both, fillers, [*items, item]))

    def _agreeing(self, name: str, position: int) -> list[tuple[str, Parse]]:
        if (name, position) not in self._agreed:
            self._agreed[name, position] = [
                (run, parse)
                for run, cost in self._syntax.spans[name].agreeing.items()
                for parse in self.run(run, [Parse(cost, position, EVERYTHING, ())])
                if parse.position > position
            ]
        return self._agreed[name, position]


def _tokenisations(words: Sequence[str], clitics: Iterable[str]) -> Iterator[Sequence[str]]:
    """The words as they are, and with a clitic taken off the last."""
    yield words
    for clitic in clitics:
        if words[-1].endswith(clitic) and words[-1] != clitic:
            yield [*words[:-1], words[-1].removesuffix(clitic), CLITIC + clitic]


def parse(syntax: Syntax, words: Sequence[str], features: FeatureSet) -> list[Parse]:
    """The best first."""
    return _best(
        found._replace(position=0)
        for tokens in _tokenisations(words, syntax.clitics)
        for found in _Parser(syntax, tokens).run(SENTENCE, [Parse(0.0, 0, features, ())])
        if found.position == len(tokens)
    )
