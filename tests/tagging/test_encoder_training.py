import hashlib
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tagging.samples import invented_corpus
from tagging.tiny_encoders import LETTERS, QUICK, tiny_encoder

import mboe
from mboe import MboeError
from mboe.core.spelling import Spelling

torch = pytest.importorskip("torch", reason="needs the neural extra")

from mboe.ml.torch import precision
from mboe.tagging.learners.encoder import training
from mboe.tagging.learners.encoder.pretrained import open_pretrained, open_subwords
from mboe.tagging.learners.encoder.settings import PRESETS, EncoderOptions
from mboe.tagging.tagger import ENCODER_TAGGERS, tagger_class

TRAIN, UNSEEN = invented_corpus(40, seed=0), invented_corpus(20, seed=1)
VERSION_1 = Path(__file__).parent / "encoder-v1"


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    return {
        name: tiny_encoder(tmp_path_factory.mktemp(name), name) for name in ("Bert", "XLMRoberta", "M2M100")
    }


@pytest.fixture
def train(encoders):
    def trained(learner="mtl-beto-gn", architecture="Bert", options=(), **arguments):
        options = {**QUICK, "epochs": 2, "encoder": encoders[architecture], **dict(options)}
        return mboe.train_tagger(TRAIN, learner=learner, options=options, **arguments)

    return trained


@pytest.fixture(scope="module")
def subwords(encoders):
    return open_subwords(EncoderOptions(encoder=encoders["Bert"]), Spelling())


def test_the_presets_hold_table_2():
    assert set(ENCODER_TAGGERS) == {"encoder", *PRESETS}
    for preset in map(EncoderOptions.model_validate, PRESETS.values()):
        assert (preset.batch_size, preset.dropout, preset.window, preset.epochs) == (16, 0.3, 128, 100)
        assert (preset.cut_fraction, preset.decay_factor, preset.learning_rate) == (0.3, 0.1, 2e-5)
        assert (preset.gradual_unfreezing, preset.train_embeddings, preset.keep) == (True, True, "best")


def test_nllb_is_an_encoder_alone_behind_its_language_token(train, encoders, tmp_path):
    model = train(
        "single-nllb",
        "M2M100",
        {"epochs": 6, "keep": "best", "layers": 1},
        dev=UNSEEN,
        output=tmp_path / "m",
    )
    network = model.tagger.network
    (window,) = network.subwords.windows([["pa"]])
    assert list(map(network.subwords.tokenizer.id_to_token, window.ids)) == [
        "grn_Latn",
        "▁",
        "p",
        "a",
        "</s>",
    ]
    assert not any("decoder" in name or "layers.1" in name for name in network.state_dict())
    assert not any(crf.steps.any() for crf in network.crfs)  # only the language head learns
    assert model.labels == ["ne", "other", "xx", "yy"]
    assert model.dev_scores.language.weighted_f1 > 0.9
    assert list(mboe.load_tagger(tmp_path / "m").tag(UNSEEN)) == list(model.tag(UNSEEN))


@given(
    st.lists(st.lists(st.text(LETTERS[:-1], min_size=1, max_size=9), max_size=30), max_size=3),
    st.integers(6, 50),
)
def test_windows_answer_for_each_word_once(subwords, texts, size):
    found, windows = [], replace(subwords, size=size).windows(texts)
    for window in windows:
        assert len(window.ids) <= size
        assert window.first_token == len(found)
        found += [subwords.tokenizer.id_to_token(window.ids[last])[-1] for _, last in window.ends]
    assert found == [word[-1] for words in texts for word in words]


def test_windows_overlap_and_markers_typed_by_a_user_are_text(subwords):
    first, second, *_ = subwords.windows([["[SEP]", *["abc"] * 100]])
    assert first.ids.count(subwords.markers.after[0]) == 1
    assert min(len(first.ids) - first.ends[-1][1], second.ends[0][0]) > 25


def test_the_encoder_waits_an_epoch_and_an_interrupted_run_carries_on(train, tmp_path):
    steps = []

    def interrupt(activity, done, total):
        if activity == "Training the encoder":
            steps.append(done)
            if len(steps) == 7:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(output=tmp_path / "model", progress=interrupt)
    (checkpoint,) = tmp_path.glob(".*/*.safetensors")
    from safetensors.torch import load_file

    fresh = (
        open_pretrained(EncoderOptions(encoder=train().tagger.options.encoder))
        .bert.encoder.layer[0]
        .output.dense
    )
    assert torch.equal(
        load_file(checkpoint)["last/encoder.encoder.layer.0.output.dense.weight"], fresh.weight
    )
    resumed = train(output=tmp_path / "model", progress=interrupt)
    assert steps[7:] == [6, 7, 8, 9, 10]
    assert not torch.allclose(
        resumed.tagger.network.encoder.encoder.layer[0].output.dense.weight, fresh.weight, atol=1e-3
    )
    assert resumed.tagger.save() == train().tagger.save()
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_checkpoint_is_resumed_only_in_its_own_precision(train, tmp_path, monkeypatch):
    for available, asked, checkpoints in [(False, "fastest", 1), (True, "float32", 1), (True, "fastest", 2)]:
        for module in (precision, training):
            monkeypatch.setattr(module, "has_bfloat16", lambda device, available=available: available)
        train(architecture="XLMRoberta", options={"precision": asked, "epochs": 1}, work=tmp_path)
        assert len(list(tmp_path.glob("encoder-*"))) == checkpoints


def test_bfloat16_is_used_where_the_processor_has_it(train, monkeypatch):
    monkeypatch.setattr(precision, "has_bfloat16", lambda device: True)
    network = train().tagger.network
    mixed, exact = (network.score([UNSEEN[0].words], mixed=mixed).tokens for mixed in (True, False))
    assert 0 < abs(mixed - exact).max() < 0.2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"options": {"keep": "best"}}, "Give `dev`"),
        ({"options": {"epoch": 3}}, "has no option “epoch”"),
        ({"texts": [__file__]}, "would not read `texts`"),
        ({"options": {"encoder": "./no such folder"}}, "cannot be opened"),
        ({"architecture": "M2M100", "options": {"language_token": "xx_Nope"}}, "no language token"),
    ],
)
def test_a_run_that_is_bound_to_fail_is_refused(train, arguments, message):
    with pytest.raises(MboeError, match=message):
        train(**arguments)


def test_without_the_extra_the_error_names_it():
    code = "import sys, mboe; sys.modules['torch'] = None; mboe.load_tagger(sys.argv[1])"
    result = subprocess.run(
        [sys.executable, "-c", code, VERSION_1], capture_output=True, text=True, check=False
    )
    assert "pip install '.[neural]'" in result.stderr


def test_a_model_of_format_version_1_gives_the_answers_it_always_gave():
    """Never rebuild this folder: it stands for the models that users have stored."""
    document = mboe.tag("pakutu Mona Rano tuka bedi kapu gebi dide bege gidi.", model=VERSION_1)
    assert (
        " ".join(document.labels)
        == "xx ne-b-per ne-i-per xx yy-b-ul xx yy-b-cc yy-i-cc yy-i-cc yy-i-cc other"
    )
    assert document.confidences[:5] == pytest.approx([0.968, 0.973, 0.958, 0.964, 0.928], abs=0.02)


def edited(tmp_path, name, edit):
    folder = shutil.copytree(VERSION_1, tmp_path / "model")
    contents, manifest = (json.loads((folder / file).read_bytes()) for file in (name, "manifest.json"))
    edit(contents)
    (folder / name).write_text(json.dumps(contents))
    manifest["files"][name] = hashlib.sha256((folder / name).read_bytes()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("encoder.json", {"labels": []}),
        ("encoder.json", {"undecided": ["zz"]}),
        ("encoder.json", {"window": 1}),
        ("encoder.json", {"window": 10**6}),
        ("encoder.json", {"markers": [[10**6], [], 0, 0]}),
        ("encoder.json", {"markers": None}),
        ("tokenizer.json", {"model": 3}),
    ],
)
def test_files_that_do_not_fit_together_are_refused_before_any_prediction(tmp_path, file, change):
    folder = edited(tmp_path, file, lambda stored: stored.update(change))
    with pytest.raises(ValueError):  # noqa: PT011
        tagger_class("encoder").load({path.name: path.read_bytes() for path in folder.iterdir()})


@pytest.mark.parametrize(
    "edit", [lambda m: m["files"].pop("encoder.json"), lambda m: m["settings"].update(texts="many")]
)
def test_an_edited_manifest_is_refused(tmp_path, edit):
    folder = shutil.copytree(VERSION_1, tmp_path / "model")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    edit(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(MboeError, match="damaged"):
        mboe.load_tagger(folder)


@pytest.mark.parametrize(
    "change",
    [{"model_type": "timm_wrapper"}, {"num_hidden_layers": 10**9}, {"hidden_size": 64}, {"hidden_size": "x"}],
)
def test_an_edited_architecture_is_refused(tmp_path, change):
    with pytest.raises(MboeError, match="damaged"):
        mboe.load_tagger(
            edited(tmp_path, "encoder.json", lambda stored: stored["architecture"].update(change))
        )


def test_a_stored_model_that_used_the_repair_rules_still_does(tmp_path):
    folder = edited(tmp_path, "encoder.json", lambda stored: stored["options"].update(decoding="repair"))
    files = {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.startswith("crf")}
    tagger = tagger_class("encoder").load(files)
    assert tagger.fast is None
    assert tagger.predict([["pakutu", "Mona", "Rano"]])[0].labels == ["xx", "ne-b-per", "ne-i-per"]


def test_a_model_cannot_name_code_to_run(tmp_path):
    folder = str(tmp_path / "code")
    change = dict.fromkeys(["attn_implementation", "_attn_implementation_internal"], folder) | {
        "auto_map": {"AutoModel": folder}
    }
    model = mboe.load_tagger(
        edited(tmp_path, "encoder.json", lambda stored: stored["architecture"].update(change))
    )
    assert folder not in str(vars(model.tagger.network.encoder.config))
