"""Model-written texts and labels for the tests."""

import random

from hypothesis import strategies as st

from mboe import Document
from mboe.tagging.text.documents import WordPart
from mboe.tagging.text.labels import parse_label, well_formed

LABELS = ["gn", "es", "mix", "foreign", "other"] + [
    f"{language}-{place}-{kind}"
    for language, kinds in (("ne", ("per", "org", "loc")), ("es", ("cc", "ul")))
    for kind in kinds
    for place in "bi"
]


def labelled(text, id=""):
    """From `word/label word/label`."""
    words, labels = zip(*(pair.rsplit("/", 1) for pair in text.split()), strict=True)
    return Document.from_words(list(words), list(labels), id)


SAMPLE = [
    labelled(
        "María/ne-b-per González/ne-i-per oho/gn Luque-pe/ne-b-loc ,/other pero/es-b-cc no/es-i-cc "
        "le/es-i-cc gustó/es-i-cc ./other",
        "a1",
    ),
    labelled('@USER/ne-b-org he\'i/gn "/other celular/es-b-ul "/other ovende/mix hag̃ua/gn 😂/other', "a2"),
    labelled("#Marandu/other Pedro/ne-b-per Ana/ne-b-per show/foreign muy/es lindo/es", "a3"),
]


def invented_corpus(texts, seed):
    """Two languages with their own letters. One word of `yy` is a loan, and more are a code change."""
    generator = random.Random(seed)

    def word(consonants, vowels):
        syllables = range(generator.randint(2, 4))
        return "".join(generator.choice(consonants) + generator.choice(vowels) for _ in syllables)

    def phrase():
        kind = generator.choice(["name", "loan", "change"])
        if kind == "name":
            return f"{word('mnr', 'ao').title()}/ne-b-per {word('mnr', 'ao').title()}/ne-i-per"
        if kind == "loan":
            return f"{word('bdg', 'ei')}/yy-b-ul"
        return " ".join(f"{word('bdg', 'ei')}/yy-{place}-cc" for place in "biii")

    return [
        labelled(" ".join(f"{word('ptk', 'au')}/xx {phrase()}" for _ in range(2)) + " ./other", str(number))
        for number in range(texts)
    ]


def invented_texts(texts, seed):
    """Plain text in each language of `invented_corpus`."""
    tokens = [document.tokens for document in invented_corpus(texts, seed)]
    return {
        name: [" ".join(token.text for token in text if token.language == name) for text in tokens]
        for name in ("xx", "yy")
    }


# Two more invented languages: their consonants, vowels and suffixes.
HOST, DONOR = ("ptkmn", "aiu", ["", "", "kuna", "manta", "wan"]), ("bdgmr", "aeio", [""])


def _stem(language, generator):
    """One of 200, so that words recur."""
    own = random.Random(generator.randrange(200))
    return "".join(own.choice(language[0]) + own.choice(language[1]) for _ in range(own.randint(2, 4)))


def _inflected(language, generator):
    return _stem(language, generator) + generator.choice(language[2])


def borrowing_text(language, seed):
    generator = random.Random(seed)
    return [" ".join(_inflected(language, generator) for _ in range(6)) + "." for _ in range(120)]


def borrowing_corpus(texts, seed):
    """Sentences of HOST, each with a mixed word and a stretch of DONOR."""
    generator, documents = random.Random(seed), []
    for _ in range(texts):
        first, second, third = (_inflected(HOST, generator) for _ in range(3))
        stem, one, two = (_stem(DONOR, generator) for _ in range(3))
        suffix = generator.choice(HOST[2][2:])
        documents.append(
            labelled(f"{first}/xx {second}/xx {stem}{suffix}/mix {third}/xx {one}/yy {two}/yy ./other")
        )
        documents[-1].parts = {2: (WordPart(stem, "yy"), WordPart(suffix, "xx"))}
    return documents


def is_valid(labels):
    parsed = list(map(parse_label, labels))
    return all(label.may_follow(before) for before, label in zip([None, *parsed], parsed, strict=False))


def content(documents):
    return [(list(document.words), list(document.labels)) for document in documents]


_AWKWARD = [
    *("aAñÑgẽ̱̃'’´ʼ\"#@.,;:-_=|/\\<>&1 \t\n\xa0\u200b\u200d\u2028😂🇵"),
    "https://",
    "www.",
    ".com",
    "Sr.",
]
texts = st.one_of(st.text(), st.lists(st.sampled_from(_AWKWARD), max_size=30).map("".join))


@st.composite
def documents(draw):
    document = draw(texts.map(Document.from_text).filter(lambda document: document.words))
    size = len(document.words)
    document.labels = well_formed(draw(st.lists(st.sampled_from(LABELS), min_size=size, max_size=size)))
    document.id = "1"
    return document
