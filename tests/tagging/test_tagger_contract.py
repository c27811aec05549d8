"""What every Tagger promises."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tagging.samples import content, invented_corpus, invented_texts, is_valid, labelled
from tagging.tiny_encoders import QUICK, tiny_encoder

import mboe
from mboe.tagging.tagger import TAGGERS

TRAIN, UNSEEN = invented_corpus(60, seed=0), invented_corpus(30, seed=1)
TEXTS = [document.words for document in UNSEEN]


# These differ from mtl-beto-gn only in their encoder, or in giving no spans.
@pytest.fixture(scope="module", params=[name for name in TAGGERS if "nllb" not in name])
def learner(request):
    return request.param


@pytest.fixture(scope="module")
def options(learner, tmp_path_factory):
    if learner in ("crf", "hmm"):
        return {}
    return {**QUICK, "encoder": tiny_encoder(tmp_path_factory.mktemp("encoder"))}


@pytest.fixture(scope="module")
def fit(learner, options):
    plain = invented_texts(100, seed=2) if learner == "hmm" else ()

    def fitted(texts, **more):
        return mboe.train_tagger(
            texts, texts=plain, learner=learner, options=options and options | more
        ).tagger

    return fitted


@pytest.fixture(scope="module")
def tagger(fit):
    return fit(TRAIN)


def test_labels_words_that_it_never_saw(tagger):
    results = tagger.predict(TEXTS)
    right = sum(result.labels == document.labels for result, document in zip(results, UNSEEN, strict=True))
    assert right >= 27


@given(st.lists(st.lists(st.one_of(st.text(min_size=1), st.sampled_from(TEXTS[0])), max_size=8), max_size=3))
def test_any_words_get_valid_labels_and_confidences(tagger, texts):
    for words, (labels, confidences, _) in zip(texts, tagger.predict(texts), strict=True):
        assert len(labels) == len(confidences) == len(words)
        assert set(labels) <= set(tagger.labels)
        assert is_valid(labels)
        assert all(0 <= confidence <= 1 for confidence in confidences)


def test_a_text_does_not_depend_on_its_batch(tagger):
    for words, together in zip(TEXTS, tagger.predict([[], *TEXTS])[1:], strict=True):
        (alone,) = tagger.predict([words])
        assert alone.labels == together.labels
        assert alone.confidences == pytest.approx(together.confidences, abs=0.002)


def test_a_long_text_is_labelled_to_its_end(tagger):
    words, gold = ([item for text in content(UNSEEN) for item in text[side]] * 20 for side in (0, 1))
    ((labels, _, _),) = tagger.predict([words])
    assert is_valid(labels)
    assert sum(a == b for a, b in zip(labels, gold, strict=True)) / len(gold) > 0.9


def test_saving_changes_nothing(tagger):
    files = tagger.save()
    assert all(name.endswith((".json", ".safetensors")) for name in files)
    loaded = type(tagger).load(files)
    assert loaded.predict(TEXTS) == tagger.predict(TEXTS)
    assert loaded.save() == files


@pytest.mark.parametrize("learner", ["crf", "encoder"], indirect=True)  # the presets train as encoder does
def test_another_process_trains_the_same_model(learner, options, tagger, run_mboe, tmp_path):
    mboe.write_documents(TRAIN, tmp_path / "train.txt")
    arguments = [f"--learner={learner}", *(f"--set={name}={value}" for name, value in options.items())]
    one_thread = os.environ | ({"OMP_NUM_THREADS": "1"} if options else {})  # as torch has in this process
    run_mboe("train", "tagger", tmp_path / "train.txt", *arguments, "-o", tmp_path / "model", env=one_thread)
    assert mboe.load_tagger(tmp_path / "model").tagger.save() == tagger.save()


@pytest.mark.parametrize("learner", ["crf", "encoder"], indirect=True)  # the paper takes it as outside
def test_a_language_left_bare_in_a_whole_text_is_unknown_not_outside(fit):
    bare = [
        mboe.Document.from_words(d.words, ["yy" if label[:2] == "yy" else label for label in d.labels])
        for d in TRAIN[20:]
    ]
    results = fit(TRAIN[:20] + bare).predict(TEXTS)
    found = [label for result in results for label in result.labels if label[:2] == "yy"]
    assert found.count("yy") < len(found) / 20


@pytest.mark.parametrize("text", ["a/x", "pa/x ki/y-b-cc lo/y", "Ana/B-PER Ruiz/I-PER oho/O"])
@pytest.mark.parametrize("learner", ["crf", "encoder", "mtl-beto-gn"], indirect=True)  # hmm needs plain text
def test_learns_from_a_single_text(fit, text):
    document = labelled(text)
    tagger = fit([document], epochs=30)
    assert tagger.predict([document.words])[0].labels == document.labels
