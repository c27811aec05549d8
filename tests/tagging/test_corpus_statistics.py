import datetime
from dataclasses import replace

import pytest
from tagging.samples import invented_corpus, labelled

import mboe
from mboe import MboeError
from mboe.tagging.report.groups import MAX_GROUPS
from mboe.tagging.text.documents import WordPart

TEXTS = ["a/gn b/gn ,/other Ana/ne-b-per C/es-b-ul d/gn", "e/gn ovende/mix f/gn"]


def with_fields(text, **fields):
    return replace(labelled(text), fields=fields)


def test_mixing_indices():
    statistics = mboe.corpus_statistics(map(labelled, TEXTS))
    assert (statistics.cmi, statistics.cmi_of_mixed_texts) == (12.5, 25)
    assert statistics.m_index == pytest.approx((1 - 26 / 36) / (26 / 36))
    assert statistics.i_index == 2 / 4
    assert statistics.shares == {"gn": 5 / 8, "es": 1 / 8, "mixed": 1 / 8, "name": 1 / 8}
    assert statistics.switch_points == {("b", "c"): 1, ("c", "d"): 1}
    assert statistics.run_lengths == {"gn": {2: 2, 1: 1}, "es": {1: 1}}
    assert statistics.phrases == {
        ("ne", "per"): {"Ana": 1},
        ("es", "ul"): {"c": 1},
        ("mix", None): {"ovende": 1},
    }


def test_a_corpus_without_words_has_zero_indices():
    statistics = mboe.corpus_statistics([labelled("!/other")])
    assert (statistics.cmi, statistics.m_index, statistics.i_index) == (0, 0, 0)


@pytest.mark.parametrize(
    "scheme",
    [
        "lang1 lang2 other ne mixed",
        "spa eng 999 eng&spa spa+eng",
        "KC ES OTHER LANG3 MIXED",
        "guaraní castellano Puntuación nombre_propio mixto",
        "B-gn I-es O B-PER gn-es",
        "1 2 P N mezcla",
    ],
)
def test_other_schemes_give_the_same_indices(scheme):
    names = dict(zip(["gn", "es-b-ul", "other", "ne-b-per", "mix"], scheme.split(), strict=True))
    corpus = [labelled(text.replace("C/", "c/")) for text in TEXTS]
    statistics = mboe.corpus_statistics([replace(d, labels=[names[old] for old in d.labels]) for d in corpus])
    assert (len(statistics.languages), statistics.cmi, statistics.i_index) == (2, 12.5, 0.5)


def test_mixed_words_are_told_from_a_third_language_by_their_forms():
    corpus = invented_corpus(60, 0)
    pairs = [(word, label[:2]) for d in corpus for word, label in zip(d.words, d.labels, strict=True)]
    own, lent = ([word for word, label in pairs if label == wanted][:40] for wanted in ("xx", "yy"))
    mixed = labelled(" ".join(f"{stem}{host[-4:]}/Z" for stem, host in zip(lent, own, strict=True)))
    third = labelled(" ".join(f"{word.translate(str.maketrans('bdge', 'lsvo'))}/Z" for word in lent))
    assert set(mboe.corpus_statistics([*corpus, mixed]).languages) == {"xx", "yy"}
    assert set(mboe.corpus_statistics([*corpus, third]).languages) == {"xx", "yy", "Z"}


def test_the_user_may_name_the_languages():
    corpus = [labelled("a/mix b/mix c/ES d/A")]
    statistics = mboe.corpus_statistics(corpus, languages="mix, es")
    assert (statistics.languages, statistics.i_index) == (["mix", "ES"], 0.5)
    with pytest.raises(MboeError, match=r"No token is labelled “gn”.*A, ES and mix"):
        mboe.corpus_statistics(corpus, languages=["gn"])


def test_handles_hashtags_and_addresses_are_counted_apart():
    tweet = (
        "@ana/ne-b-per Luque/ne-b-loc LUQUE/ne-b-loc Luque/ne-b-loc #Py/foreign www.abc.com.py/es #1/other"
    )
    statistics = mboe.corpus_statistics([labelled(tweet + " che/gn" * 4)])
    assert statistics.classes == {"gn": 4, "ne": 3, "handle": 1, "hashtag": 1, "address": 1, "other": 1}
    assert statistics.phrases["ne", "loc"] == {"Luque": 3}
    assert statistics.mixed_texts == 0


def test_unfamiliar_texts_are_named_and_not_counted():
    stranger = replace(labelled("muito/es obrigado/gn", "pt"), familiar=False)
    statistics = mboe.corpus_statistics([*map(labelled, TEXTS), stranger])
    assert (statistics.texts, statistics.cmi, statistics.caveats.unfamiliar_ids) == (2, 12.5, ["pt"])


def test_a_file_mostly_in_another_language_is_left_out_whole():
    passed = with_fields("tudo/gn bem/es", file="pt.txt")
    corpus = [*[with_fields(TEXTS[1], file="gn.txt")] * 10, passed, *[replace(passed, familiar=False)] * 3]
    statistics = mboe.corpus_statistics(corpus)
    assert (statistics.texts, statistics.mixed_texts, statistics.caveats.unfamiliar_files) == (
        10,
        0,
        ["pt.txt"],
    )


@pytest.mark.parametrize(
    ("corpus", "reason"),
    [
        (
            [labelled("é/gn isso/es"), replace(labelled("muito/es obrigado/gn"), familiar=False)],
            "50% of this",
        ),
        ([labelled("niccua/foreign tlaxcal/foreign amo/foreign se/es")], "Only 25% of the words"),
    ],
)
def test_figures_that_would_mislead_are_withheld(corpus, reason):
    statistics = mboe.corpus_statistics(corpus)
    assert statistics.records()[0]["m_index"] is None
    with pytest.raises(MboeError, match=reason):
        statistics.m_index  # noqa: B018


def test_each_group_has_its_own_figures_and_intervals():
    ana = [with_fields(text, Speaker="Ana ") for text in TEXTS * 10]
    statistics = mboe.corpus_statistics(
        [*ana, with_fields("sí/es", Speaker="Luis"), labelled("che/gn")], by="speaker"
    )
    assert list(statistics.groups) == ["Ana", "Luis", "(none)"]
    ana, luis, _ = statistics.groups.values()
    assert (ana.cmi, luis.shares["es"], luis.intervals) == (12.5, 1, {})
    # Half of the 20 texts are mixed, and the binomial's 95% interval is 6 to 14 of them.
    assert ana.intervals["mixed_share"].low == pytest.approx(0.3, abs=0.051)
    assert ana.intervals["mixed_share"].high == pytest.approx(0.7, abs=0.051)


def test_a_large_corpus_has_the_interval_of_its_texts():
    interval = mboe.corpus_statistics(list(map(labelled, TEXTS)) * 5000).intervals["mixed_share"]
    assert interval.high - interval.low == pytest.approx(2 * 1.96 * 0.5 / 100, rel=0.15)


@pytest.mark.parametrize(
    "fields",
    [
        {"when": datetime.date(2008, 3, 25)},
        {"Fecha": "25/3/2008"},
        {"date": "25.03.2008"},
        {"date": 20080325},
        {"created_at": "Tue Mar 25 20:19:24 +1900 2008"},
        {"Año": 2008.0, "date": "1999"},
    ],
)
def test_the_year_comes_from_a_date(fields):
    assert list(mboe.corpus_statistics([with_fields("che/gn", **fields)], by="year").groups) == ["2008"]


def test_the_smallest_groups_are_pooled():
    corpus = [with_fields("che/gn", n=number) for number in [*range(200), 199]]
    groups = mboe.corpus_statistics(corpus, by="n").groups
    assert len(groups) == MAX_GROUPS
    assert (list(groups)[-2:], groups["(151 others)"].texts) == (["199", "(151 others)"], 151)


def test_an_unknown_field_names_the_others_and_writes_nothing(write, tmp_path):
    table = write("talk.csv", "Text,Hablante,Fecha\nChe aha,Ana,2020-01-02\n")
    with pytest.raises(MboeError, match=r"field “speaker”.*“Hablante”, “Fecha” or “year”"):
        mboe.tag_file(table, tmp_path / "out.jsonl", by="speaker")
    assert not (tmp_path / "out.jsonl").exists()
    summary = mboe.tag_file(table, tmp_path / "out.jsonl", by="year", redact=True)
    assert list(summary.statistics.groups) == ["2020"]
    assert "Ana" not in (tmp_path / "out.jsonl").read_text("utf-8")


def test_borrowed_stems_and_their_affixes():
    document = labelled("Ndoentendéi/mix vacakunamanta/mix vacata/mix Luque-pe/ne-b-loc" + " a/qu" * 4)
    splits = ["Ndo:qu entendé:es i:qu", "vaca:es kunamanta:qu", "vaca:es ta:qu", "Luque:es -pe:qu"]
    document.parts = {n: [WordPart(*part.split(":")) for part in s.split()] for n, s in enumerate(splits)}
    found = mboe.corpus_statistics([document]).borrowings
    assert (found.stems, found.names) == ({"entendé": 1, "vaca": 2}, {"Luque": 1})
    assert found.affixes_of["vaca"] == {"-kunamanta": 1, "-ta": 1}
    assert list(found.affixes) == ["ndo-", "-i", "-kunamanta", "-ta", "-pe"]


def test_without_languages_the_more_varied_position_holds_the_stems():
    document = labelled("vacakunata/MIXED mulakunata/MIXED" + " a/KC" * 2)
    document.parts = {
        n: [WordPart(stem, ""), WordPart("kunata", "")] for n, stem in enumerate(["vaca", "mula"])
    }
    assert mboe.corpus_statistics([document]).borrowings.affixes == {"-kunata": 2}
