"""Praat's TextGrid. Its long and short forms hold the same numbers and strings, and the rest is comment."""

import re
from collections.abc import Iterable, Iterator

from mboe.core.errors import FileError
from mboe.core.messages import Message
from mboe.tagging.io.transcripts.speech_tiers import speech_tiers, utterances_of
from mboe.tagging.io.transcripts.tiers import Tier, TranscriptFile, Utterance
from mboe.tagging.text.documents import Document, Origin

_VALUE = re.compile(r'"((?:[^"]++|"")*+)"|(?<![^\s=])(-?\d++(?:\.\d*+)?(?:[eE][-+]?\d\d?)?)(?!\S)|!.*')


class _PraatValues:
    """The file's values in turn."""

    def __init__(self, text: str) -> None:
        self._matches = (match for match in _VALUE.finditer(text) if match.lastindex)
        self._text, self._place, self.line = text, 0, 1

    def _next(self, group: int) -> str:
        match = next(self._matches, None)
        if match is not None:
            self.line += self._text.count("\n", self._place, match.start())
            self._place = match.start()
        if match is None or match[group] is None:
            raise ValueError
        return match[group]

    def string(self) -> str:
        return self._next(1).replace('""', '"')

    def time(self) -> float:
        return round(float(self._next(2)), 3)

    def count(self) -> int:
        return int(self._next(2))

    def is_finished(self) -> bool:
        return next(self._matches, None) is None


def read(lines: Iterable[str], transcript: TranscriptFile) -> Iterator[Document]:
    values, path = _PraatValues(transcript.whole_text(lines)), transcript.path
    try:
        tiers, intervals = _tiers(values)
    except ValueError as error:
        problem = Message(
            "tagging.damaged_textgrid",
            "is damaged, cut short or not a TextGrid. In Praat, save it again as a text file.",
        )
        raise FileError(path, problem, line=values.line) from error
    chosen = transcript.choose(tiers, lambda: speech_tiers(intervals, path))
    for number, (tier, utterance, text, speaker) in enumerate(utterances_of(chosen, tiers), 1):
        origin = Origin(path, utterance.line)
        yield utterance._replace(id=str(number)).document(text, origin, speaker, tier.name)


def _tiers(values: _PraatValues) -> tuple[list[Tier], list[Tier]]:
    """All the tiers, and those of intervals rather than points."""
    _, kind, _, _ = values.string(), values.string(), values.time(), values.time()
    tiers, intervals = [], []
    for _ in range(values.count() if kind == "TextGrid" else 0):
        has_intervals, tier = values.string() == "IntervalTier", Tier(values.string())
        values.time(), values.time()
        for _ in range(values.count()):
            start = values.time()
            end = values.time() if has_intervals else start
            if text := values.string().strip():
                tier.utterances.append(Utterance(text, values.line, "", start, end))
        tiers.append(tier)
        if has_intervals:
            intervals.append(tier)
    if not values.is_finished():
        raise ValueError
    return tiers, intervals
