"""Turning a file's bytes into text: the right text, or a message that names the cause."""

import re
from pathlib import Path

from mboe.core.errors import FileError
from mboe.core.files import read_bytes
from mboe.core.messages import Message

# What UTF-8 makes of á, ã, é, í, ñ, ó, ú and ’, and its byte-order mark. Windows-1252 text never has them.
_UTF8_LETTER = re.compile("Ã[¡£©\xad±³º]|â€™|ï»¿")
# UTF-8 letters, marks and quotes that were read as Windows-1252 or a DOS code page, and then saved again.
_MISREAD_LETTER = re.compile(f"{_UTF8_LETTER.pattern}|[ÃÌ][\x80-\xb3€ƒ]|[├╠][^\0-\x7f─═]|[ΓÔ]Ç")
_ACCENTED_LETTER = re.compile("[áéíóúñãõâêîôûàèìòùëöü]")
# What the letters of a Mac or DOS file turn into. No detector tells such a file from Windows-1252 reliably.
_STRAY_SIGN = re.compile(
    r"""[A-Za-z][‚ƒ„†‡ˆ‰Šš‹ŒŽ•–—˜›œžŸ¢£¤¥\xa0] | [‚ƒ„‡ˆ‰‹Ž–—˜›œ¢£¤¥¨ÀÆ\xa0][A-Za-z]
    | [a-z'][¡À-Þ] | [A-Z]¡ | [a-z][“”«…][a-z]
    | ’(?=[^\r\n]{0,500}\r(?!\n))  # the Mac's í, in a line that ends as the Mac's do""",
    re.VERBOSE,
)


def encoding_of(data: bytes, path: Path | str) -> str:
    """UTF-8, UTF-16 or Windows-1252: the encoding of bytes that came from `path`."""
    from charset_normalizer import from_bytes

    # Stacked tone and nasal marks look like noise to the detector, so its noise limit is lifted.
    matches = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=99, preemptive_behaviour=False
    )
    # Nearly any bytes are valid Windows-1252, and the detector can find `Â´` more likely than `´`.
    match = min(matches, key=lambda found: found.encoding == "cp1252", default=None)
    if match is None or "\0" in str(match):
        raise FileError(
            path, Message("file.not_text", "is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
        )
    if not data.isascii():
        (_check_code_page if match.encoding == "cp1252" else _check_unicode)(str(match), path)
    return match.encoding


def _check_unicode(text: str, path: Path | str) -> None:
    """A corpus may hold a few garbled words, so most of the file's special letters must be so."""
    misread = _MISREAD_LETTER.subn("", text)[1]
    if misread and 5 * misread > len(text) - len(text.encode("ascii", "ignore")):
        raise FileError(
            path,
            Message(
                "file.misread_utf8",
                "has garbled letters, such as “├▒” or “Ã±” for ñ, as when PowerShell's > saves a command's "
                "output. Go back to the original. For mboe's own output, use {option:output} in place of >.",
            ),
        )


def _check_code_page(text: str, path: Path | str) -> None:
    if _UTF8_LETTER.search(text):
        raise FileError(
            path,
            Message(
                "file.mixed_encodings",
                "is not text in one encoding: part of it is UTF-8 and part is not. Save each part as UTF-8.",
            ),
        )
    stray = _STRAY_SIGN.search(text)
    if stray and _STRAY_SIGN.subn("", text)[1] > _ACCENTED_LETTER.subn("", text)[1]:
        start = stray.start()
        word = re.split("[ \t\r\n,;]", text[:start][-30:])[-1] + re.split("[ \t\r\n,;]", text[start:][:30])[0]
        raise FileError(
            path,
            Message(
                "file.mac_or_dos_encoding",
                "seems to be in an old Mac or DOS encoding, which garbles its letters: “{word}”. "
                "Save it as UTF-8 (in Excel, “CSV UTF-8” or XLSX).",
                word=word,
            ),
        )


def decode(data: bytes, path: Path | str) -> str:
    return data.decode(encoding_of(data, path)).removeprefix("\ufeff")


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)
