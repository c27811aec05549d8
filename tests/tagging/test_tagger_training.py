import json
import shutil
from pathlib import Path

import pytest
from ml.spoiling import accepted
from pydantic import ValidationError
from tagging.samples import SAMPLE, invented_corpus, labelled

import mboe
from mboe import MboeError
from mboe.core.model_folder import DamagedModelError
from mboe.tagging.learners.crf.tagger import CrfTagger

VERSION_1 = Path(__file__).parent / "model-v1"
ENGLISH = "they would often wait for their friends outside the school with those who lived nearby"


def test_a_model_of_format_version_1_gives_the_answers_it_always_gave():
    """Never rebuild this folder: it stands for the models that users have stored."""
    document = mboe.tag("pakutu Mona Rano tuka bedi kapu gebi dide bege gidi.", model=VERSION_1)
    assert (
        " ".join(document.labels)
        == "xx ne-b-per ne-i-per xx yy-b-ul xx yy-b-cc yy-i-cc yy-i-cc yy-i-cc other"
    )
    assert document.confidences == pytest.approx(
        [0.95, 0.983, 0.972, 0.913, 0.544, 0.976, 0.809, 0.801, 0.792, 0.75, 0.963], abs=0.002
    )


def test_a_damaged_model_is_refused(tmp_path):
    weights = shutil.copytree(VERSION_1, tmp_path / "model") / "crf.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(MboeError, match="cut short"):
        mboe.load_tagger(tmp_path / "model")


def test_every_spoiled_array_is_refused_on_loading(write):
    corpus = invented_corpus(20, seed=0)
    text = write("text.txt", "".join(f"{document.text}\n" * 2 for document in corpus))
    files = mboe.train_tagger(corpus, texts=[text]).tagger.save()
    assert len(files) == 5
    assert CrfTagger.load(files).save() == files
    assert accepted(CrfTagger.load, files, DamagedModelError) == []


@pytest.mark.parametrize(
    "fault", [{"labels": []}, {"labels": ["xx"]}, {"labels": 3}, {"undecided": ["zz"]}, {"spelling": None}]
)
def test_a_spoiled_description_is_refused_on_loading(fault):
    files = {file.name: file.read_bytes() for file in VERSION_1.iterdir()}
    files["crf.json"] = json.dumps(json.loads(files["crf.json"]) | fault).encode()
    with pytest.raises((DamagedModelError, ValidationError)):
        CrfTagger.load(files)


def test_languages_names_and_uses_are_learned_from_a_few_texts():
    scores = mboe.train_tagger(invented_corpus(40, seed=0), dev=invented_corpus(40, seed=1)).dev_scores
    assert min(scores.language.weighted_f1, scores.entities.f1, scores.usage.f1) > 0.97


def test_the_lexicon_tells_apart_words_that_the_labelled_texts_lack(write):
    corpus = invented_corpus(150, seed=2)
    words = sorted({word for d in corpus for word in d.words if word[0] in "ptk"})
    sides = {"aa": words[::2], "bb": words[1::2]}  # spelling says nothing about the side
    files = [write(f"{name}.txt", (" ".join(side) + "\n") * 3) for name, side in sides.items()]
    train = [labelled(f"{word}/{name}") for name, side in sides.items() for word in side[:40]]
    model = mboe.train_tagger(train, texts=files)
    for name, side in sides.items():
        assert [document.labels[0] for document in model.tag(side[40:60])] == [name] * 20


def test_a_trained_tagger_knows_its_languages_from_others():
    model = mboe.train_tagger(invented_corpus(80, seed=0))
    assert all(document.familiar for document in model.tag(invented_corpus(50, seed=1)))
    assert not mboe.tag(ENGLISH, model=model).familiar


def test_training_on_from_the_packaged_tagger_adds_to_its_languages():
    model = mboe.train_tagger([labelled(" ".join(f"{w}/en" for w in ENGLISH.split()))], lang="gn")
    texts = [
        ENGLISH,
        "Che sy oho ñemuhápe ha ojogua so'o",
        "Paykunaqa llaqtaman risqaku mikhunata rantinankupaq",
    ]
    assert [document.familiar for document in model.tag(texts)] == [True, True, False]


def test_lang_gn_brings_the_packaged_lexicon():
    assert mboe.train_tagger(SAMPLE, lang="gn").tagger.lexicon is mboe.load_tagger().tagger.lexicon


def test_a_few_corrections_are_learned_and_the_rest_is_kept():
    corrected, other = (
        labelled("Oho/gn Tapiti/ne-b-org ndive/gn"),
        "María González oho Luque-pe, pero no quiso",
    )
    model = mboe.train_tagger([corrected], lang="gn")
    assert mboe.tag(corrected.text).labels != corrected.labels
    assert mboe.tag(corrected.text, model=model).labels == corrected.labels
    assert mboe.tag(other, model=model).labels == mboe.tag(other).labels
    assert mboe.train_tagger([corrected], lang="gn", options={"fresh": True}).labels == ["gn", "ne-b-org"]
    assert mboe.train_tagger([labelled("che/gn casa/es")], lang="gn").labels == ["es", "gn"]


def test_model_labelled_texts_teach_what_the_labelled_ones_lack(tmp_path):
    few, unseen = [labelled("pataku/xx")], invented_corpus(20, seed=1)
    model = mboe.train_tagger(few, tmp_path / "model", dev=unseen, model_labelled=invented_corpus(60, seed=0))
    assert min(model.dev_scores.entities.f1, model.dev_scores.usage.f1) > 0.9
    assert "model-labelled tokens" in (tmp_path / "model" / "README.md").read_text("utf-8")


def test_a_model_folder_holds_no_word_of_the_texts(tmp_path):
    mboe.train_tagger(SAMPLE, tmp_path / "model", dev=SAMPLE)
    assert not any(b"celular" in file.read_bytes() for file in (tmp_path / "model").iterdir())
    assert "On 3 dev texts" in (tmp_path / "model" / "README.md").read_text("utf-8")


def test_a_conllu_model_remembers_its_key(write, tmp_path):
    rows = [("okul", "L1"), ("Bahnhof", "L2")]
    text = "".join(f"{n}\t{w}" + "\t_" * 7 + f"\tCSID=X|Mine={t}\n" for n, (w, t) in enumerate(rows, 1))
    treebank = write("a.conllu", text)
    model = mboe.train_tagger(treebank, label_key="Mine")
    mboe.tag_file(treebank, tmp_path / "out.conllu", model=model)
    assert set(mboe.score_tags(treebank, tmp_path / "out.conllu").language.classes) == {"L1", "L2"}
    with pytest.raises(MboeError, match="has no Nope in its MISC column, which has CSID and Mine"):
        mboe.train_tagger(treebank, label_key="Nope")


def test_a_label_typed_in_two_cases_is_one_label():
    assert mboe.train_tagger([labelled("a/TR b/TR c/tr d/DE")]).labels == ["DE", "TR"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no labelled text"),
        ("Che aha ko'ápe kuri.\n", "line 1: has no label for each token"),
        ("".join(f"gn\tword{n}\n" for n in range(120)), "Check that the token comes first"),
    ],
)
def test_a_file_that_cannot_be_learned_from(write, tmp_path, text, message):
    with pytest.raises(MboeError, match=message):
        mboe.train_tagger(write("a.txt", text), tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_turkish_german_dev(data):
    train, dev = (data / "tagging-other" / f"qtd_sagt-ud-{split}.conllu" for split in ("train", "dev"))
    assert mboe.train_tagger(train, dev=dev).dev_scores.language.weighted_f1 > 0.971
