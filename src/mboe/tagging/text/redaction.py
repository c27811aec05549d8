"""Output without the addresses that identify people."""

from dataclasses import replace

from mboe.tagging.text.addresses import hide_addresses
from mboe.tagging.text.documents import Document


def redact(document: Document) -> Document:
    """The other columns and fields that came with the text may name people too, so they are left out."""
    words = list(map(hide_addresses, document.words))
    text = document.text
    if words != document.words:
        text = "".join([gap + word for gap, word in zip(document.gaps(), [*words, ""], strict=True)])
    origin = document.origin and replace(document.origin, conllu_lines=())
    return replace(document, text=text, words=words, id=hide_addresses(document.id), origin=origin, fields={})
