"""64-bit hashes of many substrings at once, and a table to look them up in.

They are the same in every process. Stored taggers hold these hashes and cannot be rebuilt, so the arithmetic
must never change.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mboe.ml.arrays import Bools, Floats, Hashes, Ints, RowNumbers

Symbols = NDArray[np.integer[Any]] | Bools  # whatever can be hashed

_BASE = 0x9E3779B97F4A7C15
_INVERSE_BASE = pow(_BASE, -1, 2**64)
_SCRAMBLE, _FOLD = np.uint64(0xD6E8FEB86659FD93), np.uint64(29)
_LEAST_SLOT_BITS = 18  # a nearly empty table seldom needs a second probe


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")


def _unsigned(symbols: Symbols | int) -> Hashes:
    """Floats are refused: numpy makes them silently from a mix of signed and unsigned integers."""
    array = np.asarray(symbols)
    if array.dtype.kind == "i" and array.itemsize == 8:
        return array.view(np.uint64)
    return array.astype(np.uint64, casting="safe", copy=False)


def combine(first: Symbols, *others: Symbols | int) -> Hashes:
    """A hash of each ordered tuple."""
    mixed = _unsigned(first)
    for other in others:
        mixed = mixed * _SCRAMBLE
        mixed ^= mixed >> _FOLD
        mixed += _unsigned(other)
        mixed *= _SCRAMBLE
    return mixed


def feature_hashes(*columns: Symbols, first: int = 0) -> Hashes:
    """(items, columns). Equal values in two columns are different features; `first` numbers the first."""
    stacked = np.stack(columns, axis=1, dtype=np.int64, casting="same_kind")
    return combine(stacked, np.arange(first, first + len(columns)))


@lru_cache(maxsize=8)
def _powers(base: int, bits: int) -> Hashes:
    """From the power 0."""
    factors = np.full(1 << bits, base, dtype=np.uint64)
    factors[0] = 1
    return np.multiply.accumulate(factors)


class RollingHash:
    """The polynomial hash of any stretch of a sequence, in constant time (Karp and Rabin 1987).

    Zeros at the end of a stretch do not change its hash.
    """

    def __init__(self, symbols: Symbols) -> None:
        self._sums = np.zeros(len(symbols) + 1, dtype=np.uint64)
        bits = max(len(symbols).bit_length(), 16)
        np.cumsum(_unsigned(symbols) * _powers(_BASE, bits)[: len(symbols)], out=self._sums[1:])
        self._rescale = _powers(_INVERSE_BASE, bits)

    def between(self, starts: Ints, ends: Ints) -> Hashes:
        return (self._sums.take(ends) - self._sums.take(starts)) * self._rescale.take(starts)

    def everywhere(self, size: int) -> Hashes:
        """The hash of each stretch of this size, or of the whole sequence if that is shorter."""
        size = min(size, len(self._sums) - 1)
        return (self._sums[size:] - self._sums[:-size]) * self._rescale[: len(self._sums) - size]

    @staticmethod
    def extend(hashes: Hashes, lengths: Ints, symbols: Symbols) -> Hashes:
        """The hashes of stretches of these lengths with one more symbol each."""
        powers = _powers(_BASE, int(lengths.max(initial=1 << 15)).bit_length())
        return hashes + _unsigned(symbols) * powers.take(lengths)


class HashedStrings(RollingHash):
    """Strings laid end to end. Their hashes include the separators, which mark the edges."""

    def __init__(self, codes: NDArray[np.uint32], separator: int) -> None:
        """`codes` has the separator before, between and after the strings."""
        super().__init__(codes)
        separators = np.flatnonzero(codes == separator)
        self.starts, self.ends = separators[:-1] + 1, separators[1:]
        self.lengths = self.ends - self.starts

    def whole(self) -> Hashes:
        return self.between(self.starts - 1, self.ends + 1)

    def prefixes(self, size: int) -> Hashes:
        return self.between(self.starts - 1, np.minimum(self.starts + size, self.ends + 1))

    def suffixes(self, size: int) -> Hashes:
        return self.between(np.maximum(self.ends - size, self.starts - 1), self.ends + 1)

    def ngrams(self, size: int) -> tuple[Hashes, Ints]:
        """Every n-gram, and where each string's begin. A string that is too short counts as one n-gram."""
        counts = np.maximum(self.lengths + 3 - size, 1)
        bounds = np.concatenate([[0], np.cumsum(counts)])
        starts = np.arange(bounds[-1]) + np.repeat(self.starts - 1 - bounds[:-1], counts)
        hashes = self.everywhere(size).take(starts, mode="clip")
        short = np.flatnonzero(self.lengths + 2 < size)
        hashes[bounds[short]] = self.between(self.starts[short] - 1, self.ends[short] + 1)
        return hashes, bounds


class HashIndex:
    """Finds hashes among `keys`, counting from 1 so that row 0 of a table can stand for “unknown”."""

    def __init__(self, keys: Hashes) -> None:
        self.keys = keys
        self.size = len(keys) + 1  # of a table
        bits = max((len(keys) * 8).bit_length(), _LEAST_SLOT_BITS)
        self._shift = np.uint64(64 - bits)
        self._key_of_row = np.concatenate([np.zeros(1, dtype=np.uint64), keys])
        # Linear probing, with room at the end so that it never wraps.
        home = self._home(keys)
        order = np.argsort(home, kind="stable")
        rank = np.arange(len(keys))
        self._row_of_slot = np.zeros(2**bits + len(keys) + 1, dtype=np.int32)
        self._row_of_slot[np.maximum.accumulate(home[order] - rank) + rank] = order + 1

    def _home(self, hashes: Hashes) -> Ints:
        slots = hashes * _SCRAMBLE
        slots >>= self._shift
        return slots.view(np.int64)

    def rows(self, hashes: Hashes) -> RowNumbers:
        wanted = hashes.ravel()
        slots = self._home(wanted)
        # Every index is in range, and `take` is faster when it need not raise an error.
        rows = self._row_of_slot.take(slots, mode="wrap")
        pending = ((self._key_of_row.take(rows, mode="wrap") != wanted) & (rows != 0)).nonzero()[0]
        slots, wanted = slots.take(pending), wanted.take(pending)
        while len(pending):
            slots += 1
            rows[pending] = found = self._row_of_slot.take(slots)
            left = ((self._key_of_row.take(found) != wanted) & (found != 0)).nonzero()[0]
            pending, slots, wanted = pending.take(left), slots.take(left), wanted.take(left)
        return rows.reshape(hashes.shape)

    def rekeyed(self, table: Floats, keys: Hashes) -> Floats:
        """`table`, with its rows rearranged for other keys. A new key gets the row for “unknown”."""
        return table.take(np.append(0, self.rows(keys)), axis=0)
