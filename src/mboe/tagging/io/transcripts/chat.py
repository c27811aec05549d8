"""TalkBank's CHAT. PyLangAcq gives each utterance's words, without codes, fillers and retraced words."""

import re
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import TYPE_CHECKING

from mboe.core.errors import FileError
from mboe.core.messages import Message
from mboe.tagging.io.transcripts.marks import spoken
from mboe.tagging.io.transcripts.tiers import Tier, TranscriptFile, Utterance
from mboe.tagging.text.documents import Document, Origin

if TYPE_CHECKING:
    import pylangacq

_MAIN_LINE = re.compile(r"\*[^\s:]+:")
_BULLET = re.compile(r"[\x15•][^\x15•]{0,200}?(\d{1,15})_(\d{1,15})-?[\x15•]")  # the times, in milliseconds
_TERMINATOR = re.compile(r'\+[./"!?]+')  # such as +//. for a break, and +..? for a trailing question


def read(lines: Iterable[str], transcript: TranscriptFile) -> Iterator[Document]:
    import pylangacq

    text, numbers = _unfolded(transcript.whole_text(lines), transcript.path)
    chat = pylangacq.CHAT.from_strs([text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    date = chat.headers()[0].date
    people = {
        person.code: {"role": person.role, "sex": person.sex, "age": person.age and str(person.age)}
        for person in chat.participants()
    }
    tiers: dict[str, Tier] = {}
    said = [found for found in chat.utterances() if found.participant]
    for number, (line, found) in enumerate(zip(numbers, said, strict=True), 1):
        code, written = found.participant or "", found.tiers or {}
        bullets = _BULLET.findall(written.get(code, ""))
        times = (int(bullets[0][0]) / 1000, int(bullets[-1][1]) / 1000) if bullets else (None, None)
        fields = {"speaker": code, **people.get(code, {}), "date": date and str(date)}
        for name, content in {**written, code: _words(found)}.items():
            id = str(number) if name == code else f"{number}{name}"
            utterance = Utterance(_BULLET.sub(" ", content), line, id, *times, fields)
            tiers.setdefault(name, Tier(name)).utterances.append(utterance)
    main = [tier for name, tier in tiers.items() if not name.startswith("%")]
    chosen = transcript.choose(list(tiers.values()), lambda: main)
    entries = [(utterance.line, tier.name, utterance) for tier in chosen for utterance in tier.utterances]
    for line, name, utterance in sorted(entries, key=itemgetter(0)):
        if words := spoken(utterance.text):
            yield utterance.document(words, Origin(transcript.path, line), tier=name)


def _unfolded(text: str, path: str) -> tuple[str, list[int]]:
    """The text with each tier on one line and its times in one form, and each main line's number."""
    entries: list[list[str]] = []
    numbers = []
    for number, line in enumerate(text.split("\n"), 1):
        if _MAIN_LINE.match(line):
            numbers.append(number)
            entries.append([line.replace(":", ":\t", 1)])
        elif line.startswith(("@", "%")):
            entries.append([line])
        elif line[:1].isspace() and entries:
            entries[-1].append(line.strip())
        elif line.strip():
            problem = Message(
                "tagging.not_a_chat_line",
                "is not a line of CHAT. Begin it with @, with a tier such as *ANA: or %com:, or with a tab.",
            )
            raise FileError(path, problem, line=number)
    unfolded = (_BULLET.sub(" \x15\\1_\\2\x15 ", " ".join(entry)) for entry in entries)
    return "\n".join(unfolded), numbers


def _words(utterance: "pylangacq.Utterance") -> str:
    words = [
        # A compound is joined with + or _, and ^ is a pause inside a word.
        word[-1] if _TERMINATOR.fullmatch(word) else re.sub(r"(?<=\w)[+_](?=\w)", "-", word).replace("^", "")
        for word in (token.word for token in utterance.tokens or ())
    ]
    return " ".join(words).replace("„", ",")
