import errno
import os
import stat
from pathlib import Path

import pytest

from mboe.core import files
from mboe.core.errors import FileError
from mboe.core.files import atomic_path, check_writable, read_bytes, refuse_to_overwrite


def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_MEGABYTES", 1)
    (tmp_path / "big").write_bytes(b"a" * 1_000_001)
    with pytest.raises(FileError, match="over the limit of 1 MB"):
        read_bytes(tmp_path / "big")


def write_then_fail(path, failure):
    with atomic_path(path) as scratch:
        scratch.write_text("half")
        raise failure


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space left"), FileError)],
)
def test_a_failed_write_leaves_the_earlier_file_and_no_litter(failure, raised, tmp_path):
    path = tmp_path / "out.tsv"
    path.write_text("earlier")
    with pytest.raises(raised):
        write_then_fail(path, failure)
    assert path.read_text() == "earlier"
    with pytest.raises(raised):
        write_then_fail(tmp_path / "new" / "folders" / "out.tsv", failure)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX devices")
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/null"])
def test_a_device_is_not_replaced(name):
    with pytest.raises(FileError, match="not an ordinary file"):
        check_writable(Path(name))


def test_a_folder_replaces_a_folder_whole(tmp_path):
    for name in ("old", "new"):
        with atomic_path(tmp_path / "made" / "model") as scratch:
            scratch.mkdir()
            (scratch / name).touch()
    assert [path.name for path in (tmp_path / "made").rglob("*")] == ["model", "new"]


def test_a_file_never_replaces_a_folder(tmp_path):
    (tmp_path / "out.tsv").mkdir()
    (tmp_path / "out.tsv" / "mine").touch()
    with pytest.raises(FileError, match="cannot be written"), atomic_path(tmp_path / "out.tsv") as scratch:
        scratch.touch()
    assert (tmp_path / "out.tsv" / "mine").exists()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and permissions")
def test_links_and_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    with atomic_path(link) as scratch:
        scratch.write_text("new")
    assert (link.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, "new", 0o600)


def test_an_input_is_not_overwritten_under_another_name(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "rows.tsv").touch()
    refuse_to_overwrite(tmp_path / "other.tsv", tmp_path / "rows.tsv")
    with pytest.raises(FileError, match="is also an input"):
        refuse_to_overwrite(tmp_path / "sub" / ".." / "rows.tsv", tmp_path / "rows.tsv")


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links")
@pytest.mark.parametrize(
    ("output", "given"), [("link/rows.tsv", "sub"), ("sub", "link/rows.tsv"), ("hard.tsv", "sub/rows.tsv")]
)
def test_an_input_is_not_overwritten_through_a_link_or_a_folder(tmp_path, output, given):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "rows.tsv").touch()
    (tmp_path / "link").symlink_to("sub")
    (tmp_path / "hard.tsv").hardlink_to(tmp_path / "sub" / "rows.tsv")
    with pytest.raises(FileError, match="is also an input"):
        refuse_to_overwrite(tmp_path / output, tmp_path / given)
