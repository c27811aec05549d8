import json
import os

import numpy as np
import pytest

from mboe.core.errors import FileError
from mboe.core.model_folder import (
    Manifest,
    array_bytes,
    check_destination,
    open_model,
    read_arrays,
    save_model,
)

WEIGHTS = np.arange(6, dtype=np.float32).reshape(2, 3).T
MANIFEST = Manifest(task="toy", learner="one", settings={}, seed=0, data_hash="0")


@pytest.fixture
def folder(tmp_path):
    save_model(tmp_path / "model", MANIFEST, {"weights.safetensors": array_bytes({"w": WEIGHTS})}, "A card")
    return tmp_path / "model"


def load(folder, task="toy"):
    with open_model(folder, task) as opened:
        return read_arrays(opened.files["weights.safetensors"])["w"]


def edit_manifest(folder, **fields):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_round_trip(folder):
    assert (load(folder) == WEIGHTS).all()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "weights.safetensors").write_bytes(b"cut"), "missing, cut short or edited"),
        (lambda f: (f / "weights.safetensors").unlink(), "missing, cut short or edited"),
        (lambda f: (f / "manifest.json").unlink(), "is not a model"),
        (lambda f: (f / "manifest.json").write_text('{"format_ver'), "damaged"),
        (lambda f: (f / "manifest.json").write_text("[]"), "damaged"),
        (lambda f: (f / "manifest.json").write_text("[" * 100_000), "damaged"),
        (lambda f: edit_manifest(f, files={}), "damaged"),
        (lambda f: edit_manifest(f, files={"../outside.json": "0"}), "damaged"),
        (lambda f: edit_manifest(f, format_version="1"), "damaged"),
        (lambda f: edit_manifest(f, format_version=99, task=None), "newer mboe"),
        (lambda f: edit_manifest(f, task="other"), "is a other model, and this needs a toy model"),
    ],
)
def test_damage_gets_a_message(folder, damage, message):
    damage(folder)
    with pytest.raises(FileError, match=message):
        load(folder)


@pytest.mark.parametrize("bug", [TypeError, AttributeError, KeyError, IndexError, ZeroDivisionError])
def test_a_bug_of_the_caller_is_not_called_damage(folder, bug):
    with pytest.raises(bug), open_model(folder, "toy"):
        raise bug


def test_a_missing_array_is_damage(folder):
    with pytest.raises(FileError, match="damaged"), open_model(folder, "toy") as opened:
        read_arrays(opened.files["weights.safetensors"])["other"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links")
@pytest.mark.parametrize("name", ["manifest.json", "weights.safetensors"])
def test_a_folder_of_links_opens_as_a_download_cache_keeps_it(folder, tmp_path, name):
    (folder / name).symlink_to((folder / name).rename(tmp_path / name))
    assert load(folder).tolist() == WEIGHTS.tolist()


def test_a_destination_that_cannot_be_used_is_refused_before_training(folder, tmp_path, monkeypatch):
    with pytest.raises(FileError, match="is not a folder"):
        check_destination(folder / "README.md" / "model")
    monkeypatch.chdir(folder)
    with pytest.raises(FileError, match="is the current folder"):
        check_destination(folder)


def test_a_model_replaces_a_model(folder):
    (folder / ".DS_Store").touch()
    save_model(folder, MANIFEST, {"other.json": b"{}"}, "")
    assert sorted(path.name for path in folder.iterdir()) == ["README.md", "manifest.json", "other.json"]


def test_a_model_never_replaces_anything_else(folder, tmp_path):
    (folder / "notes.txt").touch()
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "README.md").touch()
    for path in (folder, tmp_path / "project", folder / "notes.txt"):
        with pytest.raises(FileError, match="Choose"):
            save_model(path, MANIFEST, {}, "")
    assert (folder / "notes.txt").exists()
    assert (tmp_path / "project" / "README.md").exists()


def test_a_model_opens_after_git_has_changed_its_line_ends(tmp_path):
    save_model(tmp_path / "model", MANIFEST, {"a.json": b"{}\n"}, "A card")
    (tmp_path / "model" / "a.json").write_bytes(b"{}\r\n")
    with open_model(tmp_path / "model", "toy") as opened:
        assert opened.files["a.json"] == b"{}\n"


def test_what_macos_leaves_on_a_usb_stick_does_not_stop_a_model_being_replaced(folder):
    (folder / "._manifest.json").write_bytes(b"\0")
    save_model(folder, MANIFEST, {}, "Another card")
    assert (folder / "README.md").read_text() == "Another card"
