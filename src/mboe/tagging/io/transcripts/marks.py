"""Taking out of an utterance what the transcriber added to it: comments, pauses and signs."""

import re
from collections.abc import Sequence

from mboe.core.text import loose
from mboe.tagging.io.transcripts.tiers import Tier, has_words

_EVENT = re.compile(
    r"ris(a|o|ada)s?|ri[ea]n?|riendo|laugh\w*|tos|tose|tosse|cough\w*|ruidos?|noises?|paus[ae]s?|silen[ct]\w+"
    r"|sil|spn?|unk|inaud\w+|inintel\w+|unintel\w+|incompren\w+|unclear|music\w?|aplausos?|applause|suspir\w+"
    r"|sighs?|breath\w*|respira\w*|llora|llanto|crosstalk|overlap|carraspe\w+|sic"
)
_COMMENT = re.compile(r"\(\([^()]*+\)\)|\{[^{}]*+\}|↫[^↫]*+↫")
_SQUARE = re.compile(r"\[([^\[\]]*+)\]")
_ENCLOSED = re.compile(r"\(([^()]*+)\)|<([^<>]*+)>")
_CLOSING_TAG = re.compile(r"</(\w++)>")
_SIGN_WORD = re.compile(
    r"(?<![\w'’@.:/-])(?:[xX]{3,}|xx|yyy|www|&[=+~-]\S+)(?![\w'’]|\.\w)|(?<!\S)(?:[#/=+*@|-]++|\?\?++)(?!\S)"
)
# Conversation analysis's signs for pitch, overlap, pace and volume; a lengthened sound; CHAT's language mark.
_SIGN = re.compile(r"[↑↓↗↘→⇗⇘⌈⌉⌊⌋∆∇≈≋≠⁎⁇‡∞♪♫\[\]]|(?<![\dN])°|::+|@s:[\w+&]+")
_SPACE_BEFORE_STOP = re.compile(r" (?=[,.;?!…]+(?: |$))")


def is_event(text: str) -> bool:
    """Whether something in brackets is a pause or a noise, and not what was said."""
    words = [loose(word) for word in re.findall(r"[^\W\d_]+", text)]
    return not words or (len(words) < 5 and any(map(_EVENT.fullmatch, words)))


def brackets_hold_speech(tiers: Sequence[Tier]) -> bool:
    """Square brackets usually hold comments, but some transcribers put overlaps or Spanish in them."""
    found = [text for tier in tiers for u in tier.utterances for text in _SQUARE.findall(u.text)]
    worded = [text for text in found if any(map(str.isalpha, text))]
    return len(worded) >= 5 and sum(map(is_event, worded)) < len(worded) / 4


def spoken(text: str, bracketed_speech: bool = False) -> str:
    """What was said, with single spaces. Empty if no word is left."""

    closed = set(_CLOSING_TAG.findall(text))

    def unless_event(match: re.Match[str]) -> str:
        inside = match[match.lastindex or 0]
        return " " if inside.removeprefix("/") in closed or is_event(inside) else inside

    text = _COMMENT.sub(" ", text)
    text = _SQUARE.sub(unless_event if bracketed_speech else " ", text)
    text = _SIGN_WORD.sub(" ", _SIGN.sub("", _ENCLOSED.sub(unless_event, text)))
    text = _SPACE_BEFORE_STOP.sub("", " ".join(text.split()))
    return text if has_words(text) and text not in ("sil", "sp", "spn") else ""
