"""Making one exercise of each kind from a form. A maker gives None where its kind does not fit."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from random import Random
from typing import NamedTuple

from mboe.core.alphabet import DEFAULT_ALPHABET
from mboe.core.text import graphemes, loose
from mboe.lessons.answers import accepted
from mboe.lessons.entries import FIND_LOAN
from mboe.lessons.exercises.distractors import Distractors
from mboe.lessons.exercises.forms import Form
from mboe.lessons.exercises.giveaways import Giveaways
from mboe.lessons.exercises.lesson import Exercise, Kind, Question
from mboe.lessons.exercises.phrasing import Phrasing
from mboe.lessons.exercises.wording import change_rank
from mboe.lessons.words import changed_words, mark_changes, mark_words, places_of
from mboe.transformation.types import Change

_DISTRACTORS = 3
_WORDS_TO_ORDER = range(3, 13)
_TABLE_ROWS = range(3, 7)
_PAIRS = range(3, 5)
_ROWS_SEARCHED_FOR_PAIRS = 60
_SHUFFLES = 20
_SHOWING_THE_ANSWER = (Kind.CHOICE, Kind.NAME, Kind.ORDER)

# The forms that are left to ask for in a section, by their change.
Peers = Mapping[Change, Iterable[Form]]


class _Draft(NamedTuple):
    exercise: Exercise
    used: Sequence[Form]
    shown: Sequence[str] = ()  # besides the exercise's sentence
    hidden: Sequence[str] = ()


class Maker:
    def __init__(self, phrasing: Phrasing, distractors: Distractors, page: Giveaways, random: Random) -> None:
        self._phrasing, self._forms, self._wording = phrasing, phrasing.forms, phrasing.wording
        self._distractors, self._page, self._random = distractors, page, random
        self.matched: set[str] = set()  # the keys of sentences whose translation is an answer

    def make(self, kind: Kind, form: Form, peers: Peers, met: Container[Change]) -> Exercise | None:
        """An exercise about `form` that gives no answer away, and whose own answer is not given away.

        `met` are the changes that the lesson has shown by then.
        """
        if (kind is Kind.LOAN) != (form.entry.change == FIND_LOAN):
            return None
        makers: dict[Kind, Callable[[], _Draft | None]] = {
            Kind.MATCH: lambda: self._match(form, peers),
            Kind.CHOICE: lambda: self._choice(form, met),
            Kind.NAME: lambda: self._name(form, peers),
            Kind.LOAN: lambda: self._loan(form),
            Kind.ORDER: lambda: self._order(form),
            Kind.GAP: lambda: self._gap(form),
            Kind.TABLE: lambda: self._table(form, peers),
            Kind.APPLY: lambda: self._written(kind, form),
            Kind.LISTEN: lambda: self._listen(form),
        }
        if (kind in _SHOWING_THE_ANSWER and self._page.is_solved(form)) or not (draft := makers[kind]()):
            return None
        shown = [draft.exercise.sentence, *draft.shown]
        if not (self._page.can_show(*filter(None, shown)) and self._page.can_hide(*draft.hidden)):
            return None
        self._page.record(draft.used, filter(None, shown), draft.hidden)
        if kind is Kind.MATCH:
            self.matched.update(map(self._forms.key, draft.shown))
        return draft.exercise

    def make_alone(self, kind: Kind, form: Form) -> Exercise | None:
        """As if nothing else were on the page."""
        maker = Maker(
            self._phrasing, self._distractors, Giveaways(self._forms.key), Random(form.entry.source)
        )
        return None if kind is Kind.MATCH else maker.make(kind, form, {}, ())

    def _written(self, kind: Kind, form: Form, question: Question | None = None) -> _Draft:
        exercise = self._phrasing.exercise(kind, form, [question or self._phrasing.question(form)])
        return _Draft(exercise, [form], hidden=form.answers)

    def _with_choices(self, form: Form, right: str, wrong: Sequence[str]) -> Question:
        choices = [right, *wrong[:_DISTRACTORS]]
        self._random.shuffle(choices)
        return replace(
            self._phrasing.question(form), answers=(right,), solution=right, choices=tuple(choices)
        )

    def _choice(self, form: Form, met: Container[Change]) -> _Draft | None:
        source = self._forms.key(form.sentence)
        wrong = [
            text
            for text in self._distractors.sentences(form, met)
            if self._forms.key(text) == source or self._page.can_offer(text)
        ]
        # The source is printed above the options, so it cannot be the only wrong one.
        if all(self._forms.key(text) == source for text in wrong):
            return None
        question = self._with_choices(form, form.wordings[0], wrong)
        return _Draft(self._phrasing.exercise(Kind.CHOICE, form, [question]), [form], question.choices)

    def _name(self, form: Form, peers: Peers) -> _Draft | None:
        """The wrong names are the section's own, or its heading would rule them out."""
        changes = [form.entry.change, *(other for other in self._distractors.changes(form) if other in peers)]
        right, *wrong = dict.fromkeys(map(self._wording.label, changes))
        if (
            not wrong
            or self._forms.key(form.entry.source) in form.keys
            or any(map(self._wording.codes, changes))
        ):
            return None
        question = replace(self._with_choices(form, right, wrong), change="", given=form.wordings[0])
        return _Draft(self._phrasing.exercise(Kind.NAME, form, [question]), [form], [question.given])

    def _loan(self, form: Form) -> _Draft | None:
        sentence = form.entry.source
        words = zip(DEFAULT_ALPHABET.token.findall(sentence), places_of(sentence, form.written), strict=True)
        # A name is neither a loan nor a Guarani word.
        native = {
            self._forms.key(word): word
            for place, (word, is_loan) in enumerate(words)
            if not is_loan and not any(map(str.isdigit, word)) and (place == 0 or word == word.lower())
        }
        if len(native) < 2:
            return None
        longest = sorted(native.values(), key=len, reverse=True)
        question = replace(self._with_choices(form, form.written[0], longest), change="")
        # The translation would show the loan.
        return _Draft(replace(self._phrasing.exercise(Kind.LOAN, form, [question]), translation=""), [form])

    def _order(self, form: Form) -> _Draft | None:
        words, key = (
            self._forms.spelling.alphabet.without_full_stop(form.wordings[0]).split(),
            self._forms.key,
        )
        if len(words) not in _WORDS_TO_ORDER or not all(map(self._forms.token.search, words)):
            return None
        for _ in range(_SHUFFLES):
            self._random.shuffle(words)
            if key(" ".join(words)) not in form.keys:
                keys = sorted(key(form.wordings[0]).split())
                solution = " / ".join(text for text in form.wordings if sorted(key(text).split()) == keys)
                question = replace(self._phrasing.question(form), solution=solution, words=tuple(words))
                return self._written(Kind.ORDER, form, question)
        return None

    def _gap(self, form: Form) -> _Draft | None:
        first, key, spelling = form.wordings[0], self._forms.key, self._forms.spelling
        pronoun = self._phrasing.named_pronoun(form)
        changed = zip(
            self._forms.token.findall(first), changed_words(form.sentence, first, spelling)[1], strict=True
        )
        pieces = mark_words(
            first, [is_new and word.lower() != pronoun for word, is_new in changed], spelling.alphabet
        )
        frame = tuple(piece.text for piece in pieces if not piece.marked)
        if len(frame) == 1 or not self._forms.token.search("".join(frame)):
            return None
        fillers = {first: [piece.text for piece in pieces if piece.marked]}
        for answer in form.answers[1:]:
            _, others = mark_changes(" ".join(frame), answer, spelling)
            if [key(piece.text) for piece in others if not piece.marked] == list(map(key, frame)):
                fillers[answer] = [piece.text for piece in others if piece.marked]
        question = replace(
            self._phrasing.question(form),
            solution=" / ".join(text for text in form.wordings if text in fillers),
            frame=frame,
            gaps=tuple(
                max(len(graphemes(text)) for text in gap) for gap in zip(*fillers.values(), strict=True)
            ),
            fillers=tuple(map(" ".join, fillers.values())),
        )
        return self._written(Kind.GAP, form, question)

    def _table(self, form: Form, peers: Peers) -> _Draft | None:
        others = [
            other
            for other in self._forms.starting_from(form.entry.source)
            if other is not form and other.entry.change in peers and other in self._page.unused
            if self._page.can_hide(*other.answers)
            and not self._page.is_needed_as_a_source(other.answers, besides=other)
        ]
        others.sort(key=lambda other: len(set(other.entry.change) ^ set(form.entry.change)))
        rows = sorted([form, *others][: _TABLE_ROWS[-1]], key=lambda row: change_rank(row.entry.change))
        if len(rows) not in _TABLE_ROWS:
            return None
        exercise = self._phrasing.exercise(Kind.TABLE, form, list(map(self._phrasing.question, rows)))
        return _Draft(exercise, rows, hidden=[answer for row in rows for answer in row.answers])

    def _listen(self, form: Form) -> _Draft | None:
        """The answer if it was recorded, or else the sentence. Only the words that are heard are right."""
        if form.sound:
            text, sound, translation = form.written[0], form.sound, form.entry.answer_translation
        elif source_sound := self._forms.source_sound(form):
            text, sound, translation = form.entry.source, source_sound, self._forms.source_translation(form)
            if self._page.is_needed_as_a_source([text], besides=form) or not self._page.can_show(text):
                return None
        else:
            return None
        skill = self._wording.phrases["title_listen"]
        question = Question(
            form.entry.id, "", skill, "", accepted([text], text), text, translation=translation
        )
        return _Draft(Exercise(Kind.LISTEN, "", (question,), sound=sound), [form], hidden=[text])

    def _match(self, form: Form, peers: Peers) -> _Draft | None:
        """Each from another sentence: two forms of one, such as the two for “we”, may share a translation."""
        pairs: dict[str, tuple[Form, str, str]] = {}
        in_turn = filter(None, chain.from_iterable(zip_longest(*peers.values())))
        rows = [form, *(row for row in islice(in_turn, _ROWS_SEARCHED_FOR_PAIRS) if row in self._page.unused)]
        # Answers show the change. Sentences are matched only where too few answers are translated.
        translated = [row for row in rows if row.entry.answer_translation and not row.unreviewed]
        of_answers = len(translated) > _PAIRS[0]
        for row in translated if of_answers else rows:
            text = row.wordings[0] if of_answers else row.entry.source
            meaning = row.entry.answer_translation if of_answers else self._forms.source_translation(row)
            is_distinct = not any(
                _may_be_confused(meaning, other) or self._forms.key(text) == self._forms.key(sentence)
                for _, sentence, other in pairs.values()
            )
            is_free = self._page.can_show(text) and self._page.can_hide(text)
            if meaning and is_distinct and is_free and len(pairs) < _PAIRS[-1]:
                pairs.setdefault(self._forms.key(row.entry.source), (row, text, meaning))
        if len(pairs) not in _PAIRS:
            return None
        meanings = [meaning for _, _, meaning in pairs.values()]
        choices, skill = meanings.copy(), self._wording.phrases["title_match"]
        while choices == meanings:
            self._random.shuffle(choices)
        questions = tuple(
            Question(row.entry.id, "", skill, "", (meaning,), meaning, given=text, choices=tuple(choices))
            for row, text, meaning in pairs.values()
        )
        # A row whose sentence is matched can still be asked for its answer.
        used = [row for row, _, _ in pairs.values() if of_answers]
        return _Draft(Exercise(Kind.MATCH, "", questions), used, [question.given for question in questions])


def _may_be_confused(one: str, other: str) -> bool:
    """Whether one translation only adds words to the other, as “We all walk” does to “We walk”."""
    first, second = (set(map(loose, DEFAULT_ALPHABET.token.findall(text))) for text in (one, other))
    return first <= second or second <= first
