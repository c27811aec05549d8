"""Subject pronouns: those of a packaged language, or those that a teacher's rows show."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from mboe.lessons.exercises.forms import Form, Forms
from mboe.lessons.exercises.meanings import LanguageFacts, subject_of, usual_tag
from mboe.transformation.types import Change

_ROWS_TO_LEARN_FROM = 50


class Pronouns:
    def __init__(self, forms: Forms, facts: LanguageFacts) -> None:
        self._forms = forms
        # Each pronoun's person, such as 2_SI. One that a teacher names her change after is its own person.
        self._persons = {
            forms.key(word): person for person, words in facts.pronouns.items() for word in words
        }
        self._named: dict[str, str] = {}
        if not self._persons:
            self._learn(form for form in forms.all if len(form.entry.change) == 1 and not form.unreviewed)

    def person_of(self, word: str) -> str:
        return self._persons.get(self._forms.key(word), "")

    def person_given_by(self, change: Change) -> str:
        return subject_of(change) or next((self._named[tag] for tag in change if tag in self._named), "")

    def brought_by(self, form: Form) -> str:
        """The new subject's pronoun as the answer spells it, if it has one that the sentence lacked."""
        person, old = self.person_given_by(form.entry.change), self._forms.words(form.sentence)
        found = (
            word
            for word in self._forms.token.findall(form.wordings[0])
            if person and self.person_of(word).startswith(person) and self._forms.key(word) not in old
        )
        return next(found, "")

    def _learn(self, forms: Iterable[Form]) -> None:
        """A person's pronoun is the one word that most of its rows put in place of another."""
        by_tag: dict[str, list[Form]] = defaultdict(list)
        for form in forms:
            by_tag[form.entry.change[0]].append(form)
        for tag, rows in by_tag.items():
            del rows[_ROWS_TO_LEARN_FROM:]
            counts = Counter(word for form in rows for word in self._replacements(form))
            usual = [word for word, count in counts.items() if count > len(rows) / 2]
            if (person := subject_of((tag,))) and len(usual) == 1 and len(usual[0]) > 1 and len(rows) > 1:
                self._persons[usual[0]] = person
            elif (name := self._forms.key(tag)) in usual and usual_tag(tag) == tag:
                self._persons[name] = self._named[tag] = name

    def _replacements(self, form: Form) -> set[str]:
        old, new = self._forms.words(form.sentence), self._forms.words(form.wordings[0])
        return set(new) - set(old) if len(old) == len(new) else set()
