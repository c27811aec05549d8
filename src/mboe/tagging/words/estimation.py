"""Fitting a word model by expectation maximisation (Dempster, Laird and Rubin 1977).

Text “in one language” holds loans, names and mixed words. So each distinct word has a hidden class, a host
and a donor language, which is inferred from its spelling and from which texts it occurs in.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mboe.core.messages import Message
from mboe.core.progress import Progress
from mboe.ml.arrays import Doubles, Ints
from mboe.tagging.words.counts import CountTable, beginnings, count_ngrams, paired
from mboe.tagging.words.evidence import WordEvidence
from mboe.tagging.words.letters import Letters
from mboe.tagging.words.model import LONGEST_PREFIX, TINY, Analyses, WordModel, WordSettings, WordTables

T = dict(
    rounds=3,
    most=40000,
    leak=5,
    short=4,
    mixw=3,
    domtok=1.0,
    domtype=5,
    cut=0.3,
    stempow=0.5,
    rare=1e-3,
    least=1.5,
    labtype=5,
    mix0=0.02,
    leak0=0.05,
    dpow=1.0,
    goldw=10,
    pfloor=1.0,
)


class _Affixes(NamedTuple):
    """Weighted uses of a prefix and a suffix."""

    words: Ints
    prefix_lengths: Ints
    suffix_lengths: Ints
    weights: Doubles  # [use, host]


def fit_word_model(
    evidence: WordEvidence, progress: Progress, settings: WordSettings | None = None
) -> WordModel:
    estimate = _Estimate(evidence, settings or WordSettings())
    for done in range(T["rounds"]):
        progress(
            Message("words.learning", "Learning the words and affixes of each language"), done, T["rounds"]
        )
        estimate.improve()
    return WordModel.load(estimate.model().save())  # rounded as it will be stored


class _Estimate:
    def __init__(self, evidence: WordEvidence, settings: WordSettings) -> None:
        self.languages, self.settings, count = evidence.languages, settings, len(evidence.languages)
        samples = [*evidence.texts, evidence.corpus, *evidence.labelled, evidence.mixed_words]
        words = sorted({word for sample in samples for word, _ in sample.most_common(T["most"])})
        self.words = words
        self.letters = letters = Letters.of(words)
        counts = np.array([[sample.get(word, 0) for word in words] for sample in samples], float).T
        self.unlabelled, self.labelled = counts[:, : count + 1], counts[:, count + 1 :]
        self.hashes = beginnings(letters.codes)
        self.whole = self.hashes[np.arange(len(words)), letters.lengths]
        self.cuts = np.zeros((len(words), 2), np.int64)
        for row, word in enumerate(words):
            if len(cuts := evidence.cuts.get(word, ())) in (1, 2):
                self.cuts[row] = np.searchsorted(letters.offsets[row], [cuts[0], cuts[-1]])
        # Repeats of a word are far from independent evidence of its class.
        self.occurrences = np.log2(1 + self.unlabelled) ** T["dpow"]
        own = np.eye(count)
        # [text, host, donor]: the share of each class in each language's text, and in the corpus
        self.shares = (
            np.array(
                [
                    *(np.outer(row, 1 - row) * T["mix0"] + own * T["leak0"] + np.diag(row) for row in own),
                    own / count + (1 - own) * T["mix0"],
                ]
            )
            + 1e-4
        )
        # At first a word belongs to the text in which it is commonest.
        rates = (self.unlabelled[:, :count] / (self.unlabelled[:, :count].sum(axis=0) + 1)) ** 2
        self.classes = self._obeying_labels(own * _normalised(rates, 1)[:, None], np.zeros((1, count, count)))
        self.affixes = self._all_edges()

    def _obeying_labels(self, classes: Doubles, mixed: Doubles, rows: Ints | slice = slice(None)) -> Doubles:
        """[word, host, donor]. `mixed` is how each word would be mixed, if it were."""
        labels = _normalised(self.labelled[rows], 1)
        given = np.eye(len(self.languages)) * labels[:, None, :-1] + mixed * labels[:, -1, None, None]
        return np.where(labels.any(axis=1)[:, None, None], given, classes)

    def _all_edges(self) -> _Affixes:
        """At first, any beginning or ending of a word may be an affix."""
        words, sizes = np.nonzero(np.arange(1, LONGEST_PREFIX + 1) + 3 <= self.letters.lengths[:, None])
        weights = self.classes.sum(axis=2)[words] / 5
        if self.labelled[:, -1].any():
            weights += (self.labelled[words, -1:] > 0) * T["mixw"] / 5
        none = np.zeros_like(sizes)
        return _Affixes(
            np.tile(words, 2),
            np.append(sizes + 1, none),
            np.append(none, sizes + 1),
            np.vstack([weights, weights]),
        )

    def _tokens(self) -> tuple[Doubles, Doubles]:
        """[word, language]: its tokens in the texts, and in the labelled texts and the corpus."""
        count = len(self.languages)
        pure, texts = self.classes.diagonal(axis1=1, axis2=2), self.unlabelled[:, :count]
        tokens = np.zeros_like(pure)
        sizes = texts.sum(axis=0) + 1
        short = (self.letters.lengths <= T["short"])[:, None]
        for text in range(count):
            # A short word may be in two languages, if it is far too common here to be a loan.
            loans = T["leak"] * self.shares[text].diagonal() * (texts + 1) / sizes * sizes[text]
            here = pure * np.where(short, np.minimum(texts[:, [text]], loans), texts[:, [text]])
            here[:, text] += pure.sum(axis=1) * texts[:, text] - here.sum(axis=1)
            tokens += here
        return tokens, self.labelled[:, :count] + pure * self.unlabelled[:, -1:]

    def _type_weights(self) -> Doubles:
        """[word]: the user's own data counts for more than text from elsewhere."""
        return np.where(
            self.labelled.any(axis=1), T["labtype"], np.where(self.unlabelled[:, -1], T["domtype"], 1)
        )

    def _ngrams(self, rows: Ints, least: float) -> CountTable:
        weights = self.classes.diagonal(axis1=1, axis2=2) * self._type_weights()[:, None]
        return count_ngrams(
            self.letters.codes[rows], self.letters.lengths[rows], weights[rows], self.settings.order, least
        )

    def model(self, ngrams: CountTable | None = None) -> WordModel:
        letters = self.letters
        far, near = self._tokens()
        scale = np.clip(T["domtok"] * far.sum(axis=0) / (near.sum(axis=0) + 2000), 1, None)
        tokens = far + near * scale
        present = np.minimum(far + near, 1)
        stems = (
            present
            * np.maximum(far + near * np.sqrt(scale), 1) ** T["stempow"]
            * (letters.lengths >= self.settings.shortest_stem)[:, None]
        )
        # A stem is often a word without its last letter: entende(r).
        long = np.flatnonzero((letters.lengths >= 5) & (stems.max(axis=1) > 1.2))
        words = CountTable.of(
            np.append(self.whole, self.hashes[long, letters.lengths[long] - 1]),
            np.block([[tokens, stems], [np.zeros_like(stems[long]), stems[long] * T["cut"]]]),
            0.3,
        )
        rows, positions = np.nonzero(letters.codes)
        codes, weights = letters.codes[rows, positions], (present * self._type_weights()[:, None])[rows]
        none = np.zeros_like(weights)
        marks = CountTable.of(
            np.append(paired(codes, letters.marks[rows, positions]), codes),
            np.block([[weights, none], [none, weights]]),
        )
        tables = WordTables(
            words,
            ngrams or self._ngrams(np.arange(len(self.whole)), T["least"]),
            marks,
            *self._affix_tables(),
        )
        counts = self.unlabelled.sum(axis=1) + self.labelled.sum(axis=1)
        mixing = _normalised(np.einsum("w,whd->hd", counts, self.classes) + 1, (0, 1))
        return WordModel(self.languages, tables, mixing, self.settings)

    def _affix_tables(self) -> tuple[CountTable, CountTable, CountTable]:
        words, prefix_lengths, suffix_lengths, weights = self.affixes
        backwards = self.letters.backwards()
        hashes = beginnings(backwards)[words, suffix_lengths]
        suffixes = CountTable.of(hashes, weights, T["least"])
        every = CountTable.of(hashes, weights, 0.3)
        _, first = np.unique(hashes, return_index=True)
        first = first[(every[hashes[first]].max(axis=1) > 0) & (suffix_lengths[first] > 0)]
        counts = every[hashes[first]]
        ngrams = count_ngrams(
            backwards[words[first]],
            suffix_lengths[first],
            np.minimum(counts, np.sqrt(counts)),
            self.settings.suffix_order,
            0.5,
        )
        prefixes = CountTable.of(self.hashes[words, prefix_lengths], weights)
        common = (
            prefixes.counts[1:] >= np.maximum(prefixes.totals * T["rare"], T["least"])
        ) * prefixes.counts[1:]
        prefixes = CountTable.of(
            np.append(prefixes.keys, self.hashes[0, 0]),
            np.vstack([common, np.full(len(self.languages), T["pfloor"])]),
        )
        return ngrams, suffixes, prefixes

    def improve(self) -> None:
        count = len(self.languages)
        # A word is judged by the n-grams of the other half of the words, or it would vouch for itself.
        half = (self.whole * np.uint32(0x9E3779B1)) >> 31
        halves = [np.flatnonzero(half == side) for side in (0, 1)]
        ngrams = [self._ngrams(rows, 0.1) for rows in reversed(halves)]
        model = self.model(ngrams[0])
        by_text = self.shares * (self.occurrences.sum(axis=0) + 1e-9)[:, None, None]
        log_prior, log_text = np.log(by_text.sum(axis=0)), np.log(_normalised(by_text, 0))
        classes, affixes = np.zeros_like(self.classes), []
        type_weights = self._type_weights()
        for side, table in zip(halves, ngrams, strict=True):
            judge = replace(model, tables=replace(model.tables, ngrams=table))
            for numbers, letters in self.letters.take(side).batches():
                rows = side[numbers]
                analyses = judge.analyse(letters)
                self._obey_cuts(analyses, rows)
                probabilities = judge.new_word_probabilities(analyses)
                scores = (
                    np.log(probabilities)
                    + log_prior
                    + np.einsum("wt,thd->whd", self.occurrences[rows], log_text)
                )
                found = _normalised(np.exp(scores - scores.max(axis=(1, 2), keepdims=True)), (1, 2))
                mixed = _normalised(probabilities * (1 - np.eye(count)) * model.mixing, (1, 2))
                classes[rows] = self._obeying_labels(found, mixed, rows)
                weights = classes[rows] * type_weights[rows, None, None] / probabilities
                affixes.append(self._affixes_in(analyses, weights, rows))
        self.classes, self.affixes = classes, _Affixes(*map(np.concatenate, zip(*affixes, strict=True)))
        self.shares = _normalised(
            np.einsum("wt,whd->thd", self.occurrences, classes) + 20 * self.shares, (1, 2)
        )

    def _obey_cuts(self, analyses: Analyses, rows: Ints) -> None:
        first, last = self.cuts[rows][analyses.words].T[:, :, None]
        if first.any():
            starts = analyses.starts[:, None]
            ends = starts + np.arange(analyses.splits.shape[1])
            whole = ends == self.letters.lengths[rows][analyses.words, None]
            one_cut = ((starts == 0) & (ends == last)) | ((starts == first) & whole)
            agrees = np.where(first == last, one_cut, (starts == first) & (ends == last))
            analyses.splits[(first > 0) & ~agrees] = 0

    def _affixes_in(self, analyses: Analyses, weights: Doubles, rows: Ints) -> _Affixes:
        # A language's own words teach affixes only where the rest of the word is known.
        trust = np.where(
            np.eye(len(self.languages)), self.settings.affixed * analyses.listed_stems[:, :, None], T["mixw"]
        )
        uses = (analyses.splits * weights[analyses.words, None] * trust).sum(axis=3)
        tails, sizes = np.nonzero(uses.max(axis=2) > 0.02)
        words, starts = rows[analyses.words[tails]], analyses.starts[tails]
        return _Affixes(words, starts, self.letters.lengths[words] - starts - sizes, uses[tails, sizes])


def _normalised(weights: Doubles, axis: int | tuple[int, ...]) -> Doubles:
    return np.asarray(weights / (weights.sum(axis=axis, keepdims=True) + TINY / 1e30))
