"""Splitting mixed words."""

import copy
import pickle
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tagging.samples import borrowing_corpus, labelled

import mboe
from mboe.tagging.text.documents import WordPart


def split(text, lang="gn"):
    (document,) = mboe.load_tagger(lang=lang).tag([labelled(text)], keep_labels=True)
    return " ".join("|".join(part.text for part in token.parts) or token.text for token in document.tokens)


@pytest.mark.parametrize(
    ("lang", "text", "parts"),
    [
        ("gn", "ndoentendéi/mix ovende/mix gente-kuérape/mix", "ndo|entendé|i o|vende gente|-kuérape"),
        ("gn", "Luque-pe/ne-b-loc Felipe/ne-b-per Ka'akupe/ne-b-loc", "Luque|-pe Felipe Ka'akupe"),
        ("qu", "ESCUELAMAN/mix vacunarishpa/mix wasiman/qu", "ESCUELA|MAN vacuna|rishpa wasiman"),
        ("nhi", "kimanejaroa/mix topueblo/mix", "ki|manejar|oa to|pueblo"),
    ],
)
def test_stems_and_affixes(lang, text, parts):
    assert split(text, lang) == parts


def test_each_part_has_its_language():
    (token,) = mboe.tag("escuelaman", lang="qu").tokens
    assert token.parts == (("escuela", "es"), ("man", "qu"))


def test_a_mark_stays_with_its_letter():
    decomposed = unicodedata.normalize("NFD", "ndoentendéi")
    assert unicodedata.normalize("NFC", split(f"{decomposed}/mix")) == "ndo|entendé|i"


@given(
    st.lists(st.one_of(st.text(min_size=1), st.text("oñevnd-'é\u0301", min_size=1, max_size=60)), min_size=1)
)
def test_the_parts_of_any_word_join_to_it(words):
    given_labels = mboe.Document(" ".join(words), words, ["mix"] * len(words))
    (document,) = mboe.load_tagger().tag([given_labels], keep_labels=True)
    assert ["".join(part.text for part in document.parts[index]) for index in range(len(words))] == words


def test_given_parts_are_kept_with_given_labels_and_replaced_with_them():
    parts = {0: [WordPart("escuelam", "es"), WordPart("an", "qu")]}
    document, model = (
        replace(labelled("escuelaman/mix barriopi/mix"), parts=parts),
        mboe.load_tagger(lang="qu"),
    )
    (kept,), (replaced,) = model.tag([document], keep_labels=True), model.tag([document])
    assert kept.parts == {**parts, 1: (("barrio", "es"), ("pi", "qu"))}
    assert replaced.parts[0] == (("escuela", "es"), ("man", "qu"))
    assert document.parts == parts


def test_labels_of_another_language_pair_get_no_parts():
    assert split("escuelaman/mix rini/qu") == "escuelaman rini"


def test_parts_survive_copying_and_pickling():
    document = mboe.tag("escuelaman", lang="qu")
    assert pickle.loads(pickle.dumps(document)) == copy.deepcopy(document) == document


def test_any_learner_splits_where_the_labelled_texts_do(tmp_path):
    def one_letter_later(document):
        parts = {
            index: [WordPart(stem.text + suffix.text[0], ""), WordPart(suffix.text[1:], "")]
            for index, (stem, suffix) in document.parts.items()
        }
        return replace(document, parts=parts)

    train = list(map(one_letter_later, borrowing_corpus(20, seed=0)))
    mboe.train_tagger(train, tmp_path / "model")
    tagged = mboe.load_tagger(tmp_path / "model").tag([replace(d, parts={}) for d in train], keep_labels=True)
    right = [
        [part.text for part in found.parts[index]] == [part.text for part in parts]
        for gold, found in zip(train, tagged, strict=True)
        for index, parts in gold.parts.items()
    ]
    assert sum(right) >= 18


def test_corrections_to_the_packaged_tagger_keep_its_splits():
    model = mboe.train_tagger([labelled("Oho/gn Tapiti/ne-b-org ndive/gn")], lang="gn")
    assert model.word_model is mboe.load_tagger().word_model
