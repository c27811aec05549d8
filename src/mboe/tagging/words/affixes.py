"""Counting each language's affixes, from the ways in which words may be split."""

from typing import NamedTuple

import numpy as np

from mboe.ml.arrays import Doubles, Ints
from mboe.tagging.words.counts import CountTable, beginnings, count_ngrams
from mboe.tagging.words.letters import Codes, Letters
from mboe.tagging.words.model import LONGEST_PREFIX, Analyses

_MIXED_WEIGHT, _PURE_WEIGHT = 3, 0.5  # of a word, as evidence of the affixes that borrowed stems take
_FEWEST_USES, _ENOUGH_USES = 1.5, 14
_RAREST_PREFIX = 1e-3  # as a share of all uses: each prefix that a word may have slows its analysis


class AffixUses(NamedTuple):
    """Splits of words, each with a weight for each language that the affixes may be from."""

    words: Ints
    prefix_lengths: Ints
    suffix_lengths: Ints
    weights: Doubles  # [use, host]
    borrowed: Doubles  # [use, donor]: the expected count as a mixed word, by the language of its stem


def first_guess(letters: Letters, hosts: Doubles, cuts: Ints) -> AffixUses:
    """Any beginning or ending of a word may be an affix. `hosts` is [word, language]."""
    words, sizes = np.nonzero(np.arange(LONGEST_PREFIX) + 4 <= letters.lengths[:, None])
    sizes += 1
    weights = hosts[words] / 5
    # A prefix that is not in the table is never tried, so those that a person cut off must be.
    prefix_weights = np.where((cuts[words, 0] == sizes)[:, None], _ENOUGH_USES, weights)
    none, both = np.zeros_like(sizes), np.vstack([prefix_weights, weights])
    return AffixUses(np.tile(words, 2), np.append(sizes, none), np.append(none, sizes), both, both * 0)


def expected_uses(analyses: Analyses, weights: Doubles, rows: Ints, lengths: Ints) -> AffixUses:
    """`weights` are [word, host, donor], and turn the probability of a split into its expected count."""
    expected, pure = analyses.splits * weights[analyses.words, None], np.eye(weights.shape[1])
    mixed = expected * (1 - pure)
    # A language's own word teaches affixes only if the rest of it is a known word.
    uses = _MIXED_WEIGHT * mixed.sum(axis=3)
    uses += _PURE_WEIGHT * expected.diagonal(axis1=2, axis2=3) * analyses.listed_stems
    tails, sizes = kept = np.nonzero(uses.max(axis=2) > 0.02)
    words, starts = analyses.words[tails], analyses.starts[tails]
    return AffixUses(
        rows[words], starts, lengths[words] - starts - sizes, uses[kept], mixed[kept].sum(axis=1)
    )


def borrowed_stems(letters: Letters, uses: AffixUses) -> tuple[Codes, Doubles]:
    """The hashes of the stems of mixed words, and their weights as [stem, donor]."""
    words, starts, suffix_lengths, _, weights = (column[uses.borrowed.max(axis=1) > 0.5] for column in uses)
    sizes = letters.lengths[words] - starts - suffix_lengths
    return beginnings(letters.tails(words, starts))[np.arange(len(words)), sizes], weights


def affix_tables(letters: Letters, uses: AffixUses, order: int) -> tuple[CountTable, CountTable, CountTable]:
    """The n-grams of the suffixes, the suffixes, and the prefixes."""
    backwards = letters.backwards()
    hashes = beginnings(backwards)[uses.words, uses.suffix_lengths]
    first = np.unique(hashes, return_index=True)[1]
    first = first[uses.suffix_lengths[first] > 0]
    counts = CountTable.of(hashes, uses.weights, least=0.3)[hashes[first]]
    # Damped, since a new string of suffixes is more like the rare ones than the common ones.
    damped = np.minimum(counts, np.sqrt(counts))
    ngrams = count_ngrams(backwards[uses.words[first]], uses.suffix_lengths[first], damped, order, least=0.5)

    starts = beginnings(letters.codes[:, :LONGEST_PREFIX])
    prefixes = CountTable.of(starts[uses.words, uses.prefix_lengths], uses.weights)
    counts = prefixes.counts[1:]
    common = np.where(
        counts >= np.clip(prefixes.totals * _RAREST_PREFIX, _FEWEST_USES, _ENOUGH_USES), counts, 0
    )
    # Any language may do without a prefix.
    prefixes = CountTable.of(
        np.append(prefixes.keys, starts[0, 0]), np.pad(common, ((0, 1), (0, 0)), constant_values=1)
    )
    return ngrams, CountTable.of(hashes, uses.weights, _FEWEST_USES), prefixes
