import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import mboe
from mboe.core.decoding import decode
from mboe.core.errors import FileError


@given(
    st.text("aeñëàẽỹ\u0301\u0303\u0320’'´ꞌ ¿?«😀\n", min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
@example(" ´", "utf-8")
def test_unicode_is_never_taken_for_another_encoding(text, encoding):
    assert decode(text.encode(encoding), "file") == text


@given(st.lists(st.sampled_from(["ha’e", "ñande", "Oración", "¿mba´e?", "peteî", "kaaj"]), min_size=1))
def test_windows_1252(words):
    assert decode(" ".join(words).encode("cp1252"), "file") == " ".join(words)


@pytest.mark.parametrize("data", ["ñande ".encode() + "ñe".encode("cp1252"), "mitã ẽ".encode()[:-1]])
def test_spoilt_utf_8_is_not_taken_for_windows_1252(data):
    with pytest.raises(FileError, match="part of it is UTF-8"):
        decode(data, "file")


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850", "cp437"])
@pytest.mark.parametrize("word", ["ndajapói", "ñande", "ndakái", "ndakéi", "ndaúi", "Táan", "¿Reke?", "ohó"])
def test_a_mac_or_dos_file_is_named_as_one(word, encoding):
    with pytest.raises(FileError, match="Mac or DOS"):
        decode(f"Source,Target\r\nChe,{word}\r\n".encode(encoding), "file")


def test_the_line_ends_of_a_mac_tell_its_letter_from_an_apostrophe():
    with pytest.raises(FileError, match=r"Mac or DOS.*“ndahas’i”"):
        decode("Source,Target\rHasy,ndahasíi\r".encode("mac_roman"), "file")


@pytest.mark.parametrize(
    "text",
    [
        "“Che ha’e” – he’i… 5 €, N° 3\r\n",
        "—¿Mba’éichapa? —he’i chéve—. Iporã, añete.",
        "Che\xa0ndaguatái",
        "Žižek leyó más páginas",
    ],
)
def test_the_signs_of_windows_1252_are_not_taken_for_garble(text):
    assert decode(text.encode("cp1252"), "file") == text


@pytest.mark.parametrize("code_page", ["cp437", "cp850", "cp1252"])
@pytest.mark.parametrize("lang", ["gn", "bzd", "yua", "nhi"])
def test_output_that_powershell_misread_and_saved_is_refused(lang, code_page):
    grammar = mboe.grammar_text(lang)
    assert decode(grammar.encode("utf-16"), "file") == grammar
    with pytest.raises(FileError, match="PowerShell"):
        decode(grammar.encode().decode(code_page, "replace").encode("utf-16"), "file")


def test_one_garbled_word_does_not_refuse_a_corpus():
    text = "ñande róga porã\n" * 20 + "espaÃ±ol"
    assert decode(text.encode(), "file") == text
