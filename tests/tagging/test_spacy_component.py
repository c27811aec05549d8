import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, Span

import mboe
from mboe.tagging.text.documents import WordPart

_TEXT = "Ana Paz  oho Luque-pe, pero no vino"
_LABELS = ["ne-b-per", "ne-i-per", "gn", "ne-b-loc", "other", "es-b-cc", "es-i-cc", "es-i-cc"]


@pytest.fixture
def nlp():
    pipeline = spacy.blank("xx")  # it splits words at hyphens
    pipeline.add_pipe("mboe")
    return pipeline


@pytest.fixture
def _fixed_labels(monkeypatch):
    document = mboe.Document.from_text(_TEXT)
    document.labels, document.confidences = _LABELS, [0.9, 0.8, 1, 1, 1, 1, 1, 1]
    document.parts = {3: [WordPart("Luque", "es"), WordPart("-pe", "gn")]}
    monkeypatch.setattr(mboe.TaggerModel, "tag", lambda self, texts: [document])


def _read(doc):
    tokens = [(t.text, t._.mboe_label, t._.mboe_confidence) for t in doc]
    return tokens, [(span.text, span.label_) for span in (*doc.ents, *doc.spans["mboe"])]


@pytest.mark.usefixtures("_fixed_labels")
def test_labels_reach_spacys_own_tokens(nlp):
    doc = nlp(_TEXT)
    assert [(token.text, token._.mboe_label) for token in doc[1:7]] == [
        ("Paz", "ne-i-per"),
        (" ", None),
        ("oho", "gn"),
        ("Luque", "ne-b-loc"),
        ("-", "ne-i-loc"),
        ("pe", "ne-i-loc"),
    ]
    assert (doc[4]._.mboe_language, doc[4]._.mboe_kind) == ("ne", "loc")
    assert [tuple(part) for part in doc[4]._.mboe_parts] == [("Luque", "es"), ("-pe", "gn")]
    assert [(ent.text, ent.label_) for ent in doc.ents] == [("Ana Paz", "PER"), ("Luque-pe", "LOC")]
    assert [(s.label_, s._.mboe_language, s._.mboe_kind, s._.mboe_confidence) for s in doc.spans["mboe"]] == [
        ("ne:per", "ne", "per", 0.8),
        ("ne:loc", "ne", "loc", 1),
        ("es:cc", "es", "cc", 1),
    ]
    assert (doc[7:]._.mboe_language, doc[:]._.mboe_language) == ("es", None)


@pytest.mark.usefixtures("_fixed_labels")
def test_entities_that_are_there_already_stay(nlp):
    doc = nlp.make_doc(_TEXT)
    doc.ents = [Span(doc, 1, 2, "MINE"), Span(doc, 9, 10, "MINE")]
    assert [(ent.text, ent.label_) for ent in nlp(doc).ents] == [
        ("Paz", "MINE"),
        ("Luque-pe", "LOC"),
        ("no", "MINE"),
    ]
    nlp.replace_pipe("mboe", "mboe", config={"ents": False})
    assert (nlp(_TEXT).ents, len(nlp(_TEXT).spans["mboe"])) == ((), 3)


def test_batches_and_processes_agree_with_the_tagger(nlp):
    texts = [_TEXT, "", " \n", "Che sy ovende que no quiere"] * 3
    alone = [_read(nlp(text)) for text in texts]
    assert [label for _, label, _ in alone[3][0]] == mboe.tag(texts[3]).labels
    assert list(map(_read, nlp.pipe(texts, batch_size=5))) == alone
    assert list(map(_read, nlp.pipe(texts, batch_size=5, n_process=2))) == alone
    assert nlp(Doc(nlp.vocab, words=texts[3].split()))[0]._.mboe_label == alone[3][0][0][1]


def test_a_saved_pipeline_holds_its_model(tmp_path):
    model = shutil.copytree(Path(__file__).with_name("model-v1"), tmp_path / "model")
    pipeline = spacy.blank("es")
    pipeline.add_pipe("mboe", config={"model": str(model)})
    expected = _read(pipeline(_TEXT))
    pipeline.to_disk(tmp_path / "pipeline")
    shutil.rmtree(model)
    assert _read(spacy.load(tmp_path / "pipeline")(_TEXT)) == expected


def test_a_language_without_a_tagger_is_refused_at_once():
    with pytest.raises(mboe.MboeError, match="no packaged tagger"):
        spacy.blank("xx").add_pipe("mboe", config={"lang": "bzd"})


def test_tagging_imports_neither_spacy_nor_pandas():
    script = "import sys, mboe; mboe.to_records(mboe.tag('che')); print({'spacy', 'pandas'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
