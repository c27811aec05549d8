"""The small edits that turn one sentence into another, and how often the examples show each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, Self

from pydantic import NonNegativeInt

from mboe.core.alphabet import DEFAULT_ALPHABET, Alphabet
from mboe.transformation.text.alignment import Letters, align_letters, changed_links, shared_ends
from mboe.transformation.text.paradigms import paradigms_of
from mboe.transformation.text.tokens import split_sentence
from mboe.transformation.types import Change, Example

Place = Literal["word", "order", "start", "middle", "end"]
WordEdit = tuple[str, str, bool]  # a word as it was and as it is, and whether it moved


class Rule(NamedTuple):
    place: Place
    old: str
    new: str


MOVE = Rule("order", "", "")
_MIN_DOUBLED_LETTERS = 3  # vowel harmony rightly repeats shorter affixes


@lru_cache(maxsize=1 << 16)
def affix_rules(old: Letters, new: Letters) -> tuple[Rule, ...]:
    return tuple(
        Rule("start" if number == 0 else "middle" if stretch.kept else "end", stretch.old, stretch.new)
        for number, stretch in enumerate(align_letters(old, new))
        if stretch.old or stretch.new
    )


def word_rules(old: str, new: str, moved: bool) -> tuple[Rule, ...]:
    """The rules that change one word. An added word has no `old`, and a removed one no `new`."""
    if not (old and new):
        return (Rule("word", old, new),)
    return (MOVE, *affix_rules(old, new)) if moved else affix_rules(old, new)


def changed_words(source: str, target: str, alphabet: Alphabet = DEFAULT_ALPHABET) -> list[WordEdit]:
    old, new = split_sentence(source, alphabet).words, split_sentence(target, alphabet).words
    start, end = shared_ends(old, new)
    old, new = old[start : len(old) - end], new[start : len(new) - end]  # so that the cache is hit more often
    return [
        ("" if i is None else old[i], "" if j is None else new[j], moved)
        for i, j, moved in changed_links(old, new)
    ]


def doubles_an_affix(source: str, target: str) -> bool:
    """Whether one word gains the same affix in two places, a typical mistake of the edit network."""
    for word in changed_words(source, target):
        added = [rule.new for rule in word_rules(*word) if len(rule.new) >= _MIN_DOUBLED_LETTERS]
        if len(set(added)) < len(added):
            return True
    return False


def unchanging(examples: Sequence[Example]) -> Counter[Change]:
    """The changes that can leave a form as it is, with how many examples show that."""
    return Counter(change for source, change, target in examples if source == target)


class Seen(NamedTuple):
    """How many training rows, and how many paradigms, have a tag or a rule."""

    rows: NonNegativeInt
    paradigms: NonNegativeInt


@dataclass(frozen=True)
class RuleCounts:
    tags: dict[str, Seen]
    rules: dict[str, list[tuple[Rule, Seen]]]  # by tag

    @classmethod
    def learn(cls, examples: Sequence[Example], alphabet: Alphabet = DEFAULT_ALPHABET) -> Self:
        """The sentences are in NFD."""
        tags: dict[str, list[int]] = defaultdict(list)
        rules: dict[str, dict[Rule, list[int]]] = defaultdict(lambda: defaultdict(list))
        for example, paradigm in zip(examples, paradigms_of(examples), strict=True):
            changes = changed_words(example.source, example.target, alphabet)
            used = dict.fromkeys(rule for change in changes for rule in word_rules(*change))
            for tag in example.change:
                tags[tag].append(paradigm)
                for rule in used:
                    rules[tag][rule].append(paradigm)

        def seen(paradigms: list[int]) -> Seen:
            return Seen(len(paradigms), len(set(paradigms)))

        return cls(
            {tag: seen(paradigms) for tag, paradigms in tags.items()},
            {tag: [(rule, seen(found)) for rule, found in sorted(rules[tag].items())] for tag in tags},
        )

    @cached_property
    def _by_tag(self) -> dict[tuple[str, Rule], Seen]:
        return {(tag, rule): seen for tag, rules in self.rules.items() for rule, seen in rules}

    @cached_property
    def pieces(self) -> set[tuple[Place, str]]:
        """Every word and affix that some example adds or removes."""
        return {(rule.place, piece) for _, rule in self._by_tag for piece in (rule.old, rule.new)}

    @cached_property
    def additions(self) -> Counter[tuple[str, Place, str]]:
        """How many rows with each tag add each word or affix."""
        counts = Counter[tuple[str, Place, str]]()
        for (tag, rule), seen in self._by_tag.items():
            counts[tag, rule.place, rule.new] += seen.rows if rule.new else 0
        return counts

    def seen(self, tag: str, rule: Rule) -> Seen:
        return self._by_tag.get((tag, rule), Seen(0, 0))

    def total(self, tag: str) -> Seen:
        return self.tags.get(tag, Seen(0, 0))
