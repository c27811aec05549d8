"""What training texts say about words: how often each occurs, where, and with which label."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain

from mboe.tagging.text.addresses import URL_PLACEHOLDER, hide_addresses
from mboe.tagging.text.documents import Document
from mboe.tagging.text.labels import Role, parse_label, role_by_name

MOST_LANGUAGES = 6  # time and memory grow with its square


def is_word(token: str) -> bool:
    """Whether it can be in a language, unlike punctuation, numbers, hashtags and addresses."""
    if token.isalpha():
        return token != URL_PLACEHOLDER
    return any(map(str.isalpha, token)) and token[0] not in "@#:;" and hide_addresses(token) == token


def word_counts(texts: Iterable[Iterable[str]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for token, count in Counter(chain.from_iterable(texts)).items():
        if is_word(token):
            counts[token.lower()] += count
    return counts


@dataclass
class WordEvidence:
    """Counts of words in lower case. The lists have one entry for each language."""

    languages: Sequence[str]
    texts: Sequence[Counter[str]]  # in text that is mostly in that language
    labelled: Sequence[Counter[str]]
    mixed_words: Counter[str] = field(default_factory=Counter)  # labelled so
    cuts: dict[str, list[int]] = field(default_factory=dict)  # the offsets at which someone split a word
    corpus: Counter[str] = field(default_factory=Counter)  # in unlabelled text that mixes the languages


def labelled_evidence(
    documents: Sequence[Document], unlabelled: Iterable[Iterable[Iterable[str]]]
) -> WordEvidence | None:
    """None unless the labels have two languages and mixed words.

    Each unlabelled corpus counts as text in the language that most of its words were labelled with.
    """
    tokens: dict[str, list[str]] = {}
    for document in documents:
        for word, label in zip(document.words, document.labels, strict=True):
            tokens.setdefault(parse_label(label).language, []).append(word)
    counts = {name: word_counts([words]) for name, words in sorted(tokens.items())}
    languages = [name for name in counts if counts[name] and role_by_name(name) in (Role.LANGUAGE, None)]
    languages = sorted(languages, key=lambda name: -counts[name].total())[:MOST_LANGUAGES]
    mixed = sum((counts[name] for name in counts if role_by_name(name) is Role.MIXED), Counter[str]())
    if len(languages) < 2 or not mixed:
        return None
    texts: dict[str, Counter[str]] = {name: Counter() for name in languages}
    for corpus in map(word_counts, unlabelled):
        texts[max(languages, key=lambda name: _overlap(corpus, counts[name]))] += corpus
    cuts = {
        document.words[index].lower(): list(accumulate(len(part.text) for part in parts[:-1]))
        for document in documents
        for index, parts in document.parts.items()
    }
    return WordEvidence(languages, list(texts.values()), [counts[name] for name in languages], mixed, cuts)


def _overlap(first: Counter[str], second: Counter[str]) -> float:
    """The share that two distributions of words have in common."""
    sizes = first.total() or 1, second.total()
    return sum(min(first[word] / sizes[0], count / sizes[1]) for word, count in second.items())
