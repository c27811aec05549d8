"""Finding the tiers that hold speech, by their names, their contents, their parents and their times."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import regex

from mboe.core.errors import FileError
from mboe.core.messages import Message
from mboe.core.text import loose
from mboe.tagging.io.notes import quoted
from mboe.tagging.io.transcripts.tiers import Tier, Utterance

# The words of tiers' names in English, Spanish and Portuguese, and the markers of Toolbox and FLEx.
_SPEECH = re.compile(
    r"transcri\w*|orthogra\w*|ortogra\w*|ortho?|tx|txt|text[os]*|utt|utterances?|enunciados?|speech|habla|fala"
    r"|baseline|sentences?|oracion(es)?|phrases?|frases?"
)
_NOT_SPEECH = re.compile(
    r"transl\w*|tradu[ckz]\w*|trad|free|libre|livre|literal|gloss\w*|glosas?|morph\w*|morfem\w*|morfolog\w*"
    r"|lemm?as?|notes?|notas?|comments?|coment\w*|observa\w*|remarks?|labels?|etiquetas?|gest(ure|o)s?|gaze"
    r"|phon(e|es|em\w+|etic\w*)|fon(em\w+|etic\w*|os?)|ipa|syllables?|silabas?|tones?|tonos?|silen[ct]\w+"
    r"|paus[ae]s?|noises?|ruidos?|events?|eventos?|topics?|temas?|title|titulo|interlinear|segnum|metadata"
    r"|contexto?|actions?|accion(es)?|descrip\w+"
)
_MARKERS = re.compile("ft[ens]?|gls?|ge|lit|mb|ps|pos|msa|cf|hn|nt|com|ph|ref")  # in capitals, initials
_WORDS = re.compile("words?|wd|palabras?|palavras?|tokens?")
_TRANSLATION_LANGUAGES = re.compile(
    "spanish|espanol|espanhol|castellano|es|esp|spa|cast|english|ingles|en|eng|portugues[e]?|pt|por|french|frances"
)
_NO_ONE = re.compile(r"default|tier|linea|main|trans")
_NAME_WORD = regex.compile(r"\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})")
_ID = re.compile(r"\S*\d\S*|\S+ \d+")
_SAMPLED = 40  # utterances of each tier


@dataclass
class _Candidate:
    tier: Tier
    rank: int  # 2 if named as speech; 0 if named for words, or for a language of translations; else 1
    one_word: bool  # whether nearly all its annotations are one word
    timed: list[tuple[float, float]]

    @classmethod
    def of(cls, tier: Tier) -> Self | None:
        """None if it is plainly not speech."""
        names = _words_in(tier.name.partition("@")[0].replace(tier.participant or "\0", " ") or tier.name)
        own = [word for word in names if _is_telling(word)]
        # A type is often reused for other tiers, so it counts only where the name says nothing.
        telling = own or _words_in(tier.type)
        if not tier.utterances or _holds_ids(tier) or any(map(_rules_out, telling)):
            return None
        one_word = _mostly([len(utterance.text.split()) == 1 for utterance in _sample(tier)], 0.9)
        for_words = _any(_WORDS, telling)
        if for_words and one_word:
            return None
        rank = 0 if _any(_TRANSLATION_LANGUAGES, own) else 1 + _any(_SPEECH, own)
        if for_words:
            rank -= 1
        timed = sorted((u.start, u.end) for u in tier.utterances if u.start is not None and u.end is not None)
        return cls(tier, rank, one_word, timed)

    def overlaps(self, utterance: Utterance) -> Iterator[tuple[float, float]]:
        """For each annotation near `utterance`, the share of each one's time that the two have in common."""
        if utterance.start is not None and utterance.end is not None:
            place = bisect_left(self.timed, (utterance.start, 0))
            for start, end in self.timed[max(place - 1, 0) : place + 20]:
                if (common := min(end, utterance.end) - max(start, utterance.start)) > 0:
                    yield common / (utterance.end - utterance.start), common / (end - start)

    def lies_within(self, others: Sequence[Self]) -> bool:
        """Whether it mostly falls in the time of the others' annotations."""
        return self._is_untimed_sibling(others) or _mostly(
            [sum(own for other in others for own, _ in other.overlaps(u)) > 0.6 for u in _sample(self.tier)]
        )

    def mirrors(self, others: Sequence[Self]) -> bool:
        """Whether its annotations mostly begin and end with theirs, as no second speaker's do."""
        return self._is_untimed_sibling(others) or _mostly(
            [
                any(min(shares) > 0.7 for other in others for shares in other.overlaps(utterance))
                for utterance in _sample(self.tier)
            ]
        )

    def _is_untimed_sibling(self, others: Sequence[Self]) -> bool:
        parent = self.tier.parent
        return not self.timed and parent is not None and any(other.tier.parent is parent for other in others)


def speech_tiers(tiers: Sequence[Tier], path: str) -> list[Tier]:
    """Fails, rather than guess, if two tiers could each be the transcription of the same speech."""
    candidates = [found for tier in tiers if tier.parent is None for found in _candidates(tier, True)]
    kept = [found for found in candidates if not _annotates(found, _rivals(found, candidates))]
    doubtful = [found.tier.name for found in kept if found.mirrors(_rivals(found, kept))]
    if doubtful:
        names = [found.tier.name for found in kept]
        problem = Message(
            "tiers.ambiguous",
            "has tiers that cover the same speech, and their names do not say which is the transcription: "
            "{tiers}. Name each one to read with {option:tier}.",
            tiers=quoted(doubtful if doubtful[1:] else names),
        )
        raise FileError(path, problem)
    return [found.tier for found in kept]


def _candidates(tier: Tier, may_be_unnamed: bool) -> list[_Candidate]:
    """The tier or its descendants. One under other text is an analysis of it, unless named as speech."""
    own = _Candidate.of(tier)
    if own and (own.rank == 2 or may_be_unnamed):
        named = [found for child in tier.children if not child.joined for found in _candidates(child, False)]
        return [own] if own.rank == 2 or not named else named
    bare = may_be_unnamed and (not tier.utterances or _holds_ids(tier))
    return [found for child in tier.children for found in _candidates(child, bare)]


def _rivals(candidate: _Candidate, candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """The other tiers that may belong to the same speaker."""
    participant = candidate.tier.participant
    return [
        other
        for other in candidates
        if other is not candidate and (not participant or other.tier.participant in ("", participant))
    ]


def _annotates(candidate: _Candidate, rivals: Sequence[_Candidate]) -> bool:
    """Whether it is the words, the labels or a translation of another tier."""
    if candidate.one_word and candidate.lies_within([other for other in rivals if not other.one_word]):
        return True
    better = [
        other for other in rivals if other.rank > candidate.rank and other.one_word <= candidate.one_word
    ]
    return candidate.lies_within(better) if candidate.rank < 1 else candidate.mirrors(better)


def speaker_of(tier: Tier) -> str:
    """Its participant, or else what its name has beside such words as `transcription`."""
    if tier.participant or "@" in tier.name:
        return tier.participant or tier.name.rpartition("@")[2]
    pieces = re.findall(r"[^\s_-]+", tier.name)
    kept = [piece for piece in pieces if not (_is_telling(piece) or _NO_ONE.fullmatch(loose(piece)))]
    return tier.name if kept == pieces else " ".join(kept)


def _words_in(name: str) -> list[str]:
    return _NAME_WORD.findall(name)


def _any(pattern: re.Pattern[str], words: Sequence[str]) -> bool:
    return any(pattern.fullmatch(loose(word)) for word in words)


def _rules_out(word: str) -> bool:
    return _any(_NOT_SPEECH, [word]) or bool(_MARKERS.fullmatch(word))


def _is_telling(word: str) -> bool:
    return _rules_out(word) or any(_any(kind, [word]) for kind in (_SPEECH, _WORDS, _TRANSLATION_LANGUAGES))


def _sample(tier: Tier) -> list[Utterance]:
    return tier.utterances[:: len(tier.utterances) // _SAMPLED + 1]


def _mostly(answers: Sequence[bool], share: float = 0.6) -> bool:
    return sum(answers) >= share * len(answers)


def _holds_ids(tier: Tier) -> bool:
    """Such as `story.012`. Words with tone digits are no ids, since their letters differ."""
    texts = [utterance.text for utterance in _sample(tier)]
    stems = {re.sub(r"\d", "", text) for text in texts}
    return all(map(_ID.fullmatch, texts)) and len(stems) <= max(1, len(texts) // 4)
