"""Sentences that learners write by mistake. Each is made only where it cannot be right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import mean
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from mboe.core.text import capitalised, graphemes, loose, tidy
from mboe.lessons.exercises.forms import Form, Forms
from mboe.lessons.exercises.meanings import LanguageFacts, usual_tag
from mboe.lessons.exercises.pronouns import Pronouns

_SAME_STEM = 55  # the least similarity, in 100, of two forms of one word
_REGULAR_AGREEMENT = 0.8
_ROWS_AS_EVIDENCE = 500


class _Contrast(NamedTuple):
    """An answer beside the same sentence with another subject."""

    persons: tuple[str, str]  # the answer's, then the other's, which may be unknown
    words: dict[int, tuple[str, str]]  # by position: each word, other than a pronoun, that has another form


class LearnerMistakes:
    def __init__(self, forms: Forms, pronouns: Pronouns, facts: LanguageFacts) -> None:
        self._forms, self._pronouns, self._facts = forms, pronouns, facts

    @cached_property
    def _evidence(self) -> list[_Contrast]:
        rows = [form for form in self._forms.all if self._is_only_a_subject(form) and not form.unreviewed]
        contrasts = (self._contrast(form, form.sentence) for form in rows[:_ROWS_AS_EVIDENCE])
        return [contrast for contrast in contrasts if contrast]

    @cached_property
    def agreement(self) -> float:
        """The share of new pronouns that change another word too. With no such row, all are taken to."""
        return mean(bool(contrast.words) for contrast in self._evidence) if self._evidence else 1

    @property
    def verbs_agree(self) -> bool:
        """Whether that is the rule, which it would not be if only possessors followed the subject."""
        return len(self._evidence) > 1 and self.agreement >= _REGULAR_AGREEMENT

    def without_agreement(self, form: Form, others: Sequence[Form]) -> Iterator[str]:
        """The answer's pronoun with another person's verb, as in *Nde akaru*.

        Number alone is no contrast, since plural marking is often optional.
        """
        if not (self._is_only_a_subject(form) and self.verbs_agree):
            return
        texts = [form.sentence, *(other.wordings[0] for other in others if self._is_only_a_subject(other))]
        for contrast in filter(None, (self._contrast(form, text) for text in texts)):
            one, other = contrast.persons
            same_person = one[0].isdigit() and one[0] == other[:1]
            if not same_person and any(self._marks(contrast, *pair) for pair in contrast.words.values()):
                yield self._replaced(form.wordings[0], {at: word for at, (_, word) in contrast.words.items()})

    def half_negated(self, form: Form) -> Iterator[str]:
        """A negative that lacks a part which the language needs."""
        if tuple(map(usual_tag, form.entry.change)) != ("TYPE:NEG",):
            return
        answer, old = form.wordings[0], self._forms.words(form.sentence)
        words, negators = self._forms.token.findall(answer), set(map(self._forms.key, self._facts.negators))
        for at, word in enumerate(words):
            if self._forms.key(word) in negators and negators.isdisjoint(old):
                yield self._replaced(answer, {at: ""})
        if self._facts.circumfix and len(words) == len(old):
            pairs = enumerate(zip(self._forms.token.findall(form.sentence), words, strict=False))
            changed = [(at, verb, word) for at, (verb, word) in pairs if loose(verb) != loose(word)]
            for at, verb, word in changed if len(changed) == 1 else ():
                yield from (self._replaced(answer, {at: half}) for half in self._halves(verb, word))

    def _halves(self, verb: str, negated: str) -> list[str]:
        prefix, _, suffix = loose(negated).partition(loose(verb))
        start, end = self._facts.circumfix
        if not (prefix.startswith(start) and suffix.endswith(end)):
            return []
        letters = graphemes(negated.lower())
        halves = ["".join(letters[len(prefix) :])]
        # A verb that already ends as the suffix does may do without it: ndapurahéi beside ndapurahéiri.
        return (
            halves if loose(verb).endswith(end) else ["".join(letters[: len(prefix)]) + verb.lower(), *halves]
        )

    def _is_only_a_subject(self, form: Form) -> bool:
        return len(form.entry.change) == 1 and bool(self._pronouns.person_given_by(form.entry.change))

    def _contrast(self, form: Form, other: str) -> _Contrast | None:
        """None unless the two sentences match word for word, with unlike pronouns in one place."""
        ours, theirs = self._forms.token.findall(form.wordings[0]), self._forms.token.findall(other)
        pronoun = self._pronouns.brought_by(form)
        if not pronoun or len(ours) != len(theirs):
            return None
        persons = self._pronouns.person_of(pronoun), self._pronouns.person_of(theirs[ours.index(pronoun)])
        words = {
            at: (word, rival)
            for at, (word, rival) in enumerate(zip(ours, theirs, strict=True))
            if not self._pronouns.person_of(word) and _SAME_STEM <= ratio(loose(word), loose(rival)) < 100
        }
        # An unknown subject may be a noun, and so of the third person.
        return _Contrast(persons, words) if persons[1] or not persons[0].startswith("3") else None

    def _marks(self, contrast: _Contrast, word: str, rival: str) -> bool:
        """Whether the rival has another person's affix. One that is only added may be a mere particle."""
        if loose(word) in loose(rival):
            return len(self._added_affixes[contrast.persons, *loose(rival).split(loose(word), 1)]) > 1
        return loose(rival) not in loose(word)

    @cached_property
    def _added_affixes(self) -> defaultdict[tuple[object, ...], set[str]]:
        """The words that take each affix, where one person's form is another's with that affix added."""
        found: defaultdict[tuple[object, ...], set[str]] = defaultdict(set)
        for contrast in self._evidence:
            for word, rival in (map(loose, pair) for pair in contrast.words.values()):
                if word in rival:
                    found[contrast.persons, *rival.split(word, 1)].add(word)
        return found

    def _replaced(self, sentence: str, words: dict[int, str]) -> str:
        """The sentence with other words at some positions. It keeps its opening capital."""
        token, positions = self._forms.token, iter(range(len(sentence)))
        text = tidy(token.sub(lambda word: words.get(next(positions), word[0]), sentence))
        has_capital = token.findall(sentence)[0][0].isupper()
        return token.sub(lambda word: capitalised(word[0]), text, count=1) if has_capital else text
