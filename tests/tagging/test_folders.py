"""A linguist's folder, as it is really kept."""

import io
import os
import zipfile

import pytest

import mboe
from mboe import MboeError


@pytest.fixture
def folder(write):
    write("texts/viejas/N\u0303A [1].TXT", "\r\nñande sy", "cp1252")
    for name in ("vacío.txt", "vacío.csv", "vacío.docx"):
        write(f"texts/{name}", "")
    for name in (".Trash/a.txt", "._a.txt", "~$a.docx", "__MACOSX/a.txt", "Thumbs.db"):
        write(f"texts/{name}", "no va")
    write("texts/artículo.pdf", "%PDF")
    write("texts/model/manifest.json", "{}")
    return write("texts/a.txt", "Che ru", "utf-16").parent


def test_each_text_is_read_once_and_what_is_passed_over_is_named(folder):
    assert [document.id for document in mboe.read_documents(folder)] == ["a.txt/1", "viejas/ÑA [1].TXT/2"]
    summary = mboe.tag_file([folder, folder / "a.txt"], io.StringIO())
    assert (summary.texts, summary.passed_over) == (2, [folder / "artículo.pdf", folder / "model"])


def test_a_column_is_for_the_tables_among_the_files(folder, write):
    write("texts/b.csv", "Autor,Comentario\nAna,Oky\n")
    found = mboe.read_documents(folder, column="Comentario")
    assert [document.text for document in found] == ["Che ru", "Oky", "ñande sy"]


def test_an_output_never_becomes_an_input(folder):
    with pytest.raises(MboeError, match="would be read as one of its texts"):
        mboe.tag_file(folder, folder / "viejas" / "tagged.xlsx")
    with (folder / "out.txt").open("w") as redirected, pytest.raises(MboeError, match="is also an input"):
        mboe.tag_file(folder, redirected)
    with (folder / "a.txt").open("rb") as redirected, pytest.raises(MboeError, match="is also an input"):
        mboe.tag_file(redirected, folder / "a.txt")
    with pytest.raises(MboeError, match="is a folder"):
        mboe.tag_file(folder, folder.parent)
    assert mboe.tag_file(folder, folder / "report.html").texts == 2


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links")
def test_links(folder, tmp_path):
    (folder / "circle").symlink_to(folder)
    (folder / "same.txt").symlink_to("a.txt")
    (tmp_path / "out.txt").symlink_to(folder / "a.txt")
    assert len(list(mboe.read_documents(folder))) == 2
    with pytest.raises(MboeError, match="is also an input"):
        mboe.tag_file(folder, tmp_path / "out.txt")


@pytest.mark.parametrize("name", ["a.docx", "a.odt"])
def test_another_kind_of_zip_file(tmp_path, name):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("a.txt", "che")
    with pytest.raises(MboeError, match="is damaged"):
        list(mboe.read_documents(tmp_path / name))
