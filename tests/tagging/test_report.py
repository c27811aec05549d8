import csv
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from tagging.samples import SAMPLE, documents, labelled, texts

import mboe
from mboe.tagging.report import excerpt
from mboe.tagging.report.page import render_report
from mboe.tagging.report.tally import Tally
from mboe.tagging.text.documents import WordPart

HOSTILE = "</script></title><img/src=x/onerror=alert(1)>"
TEMPLATES = "".join(file.read_text("utf-8") for file in Path(excerpt.__file__).parent.glob("*.html"))
TAGS = set(re.findall(r"<(/?[^\s>]*)", TEMPLATES))


def embedded(page):
    return json.loads(re.search('application/json">(.*?)</script>', page, re.DOTALL)[1])


def test_a_corpus_without_words_has_a_report():
    assert "No text changes language" in render_report([labelled("!/other")])
    assert "Texts: 0." in render_report([])


def test_says_whose_labels_they_are():
    assert "model’s predictions" not in render_report(SAMPLE)
    predicted = [replace(document, confidences=[0.9] * len(document.words)) for document in SAMPLE]
    assert "The labels are a model’s predictions" in render_report(predicted)
    predicted[0].original_labels = ["gn", *predicted[0].labels[1:]]
    page = render_report(predicted)
    assert "23 of the labels are a model’s predictions, and some are wrong" in page
    assert "A person changed 1 label." in page


def test_names_the_languages_of_any_scheme():
    page = render_report([labelled("kay/KC wasi/KC casa/ES ./OTHER"), labelled("ari/KC sí/ES")])
    assert re.search(r"Counted as languages:\s+Kichwa \(KC\), Spanish \(ES\)\.", page)
    assert re.findall(r'data-find="(\w+)" data-among="label ES"', page) == ["casa", "sí"]
    assert "Guarani" not in page


def test_gives_no_figures_for_a_corpus_in_other_languages():
    page = render_report([SAMPLE[2], replace(SAMPLE[0], familiar=False)])
    assert "gives no figures" in page
    assert "They are a1." in page
    assert "<h3>CMI" not in page


def test_the_figures_can_be_saved_as_a_table():
    corpus = [replace(document, fields={"speaker": "=Ana"}) for document in SAMPLE]
    address = re.search('href="data:text/csv;charset=utf-8,(.*?)"', render_report(corpus, Tally("speaker")))
    ana, whole = csv.DictReader(unquote(address[1], "utf-8-sig").splitlines())
    assert not ana["group"].startswith("=")
    assert float(whole["cmi"]) == pytest.approx(mboe.corpus_statistics(corpus).cmi, abs=1e-4)


@settings(max_examples=10, deadline=None)
@given(documents(), texts)
def test_text_never_becomes_markup(document, name):
    name += HOSTILE
    other = mboe.Document.from_words([HOSTILE, "a", HOSTILE + "b"], [HOSTILE, "<b>", "mix"], name)
    other.parts = {2: [WordPart(HOSTILE, HOSTILE), WordPart("b", "<b>")]}
    page = render_report([replace(d, fields={name: name}) for d in (document, other)], Tally(name))
    assert [word.removeprefix(" ") for word in embedded(page)["texts"][0]["words"]] == document.words
    assert embedded(page)["texts"][1]["id"] == name
    assert set(re.findall(r"<(/?[^\s>]*)", page.partition("<script id")[0])) <= TAGS
    assert page.count("</script>") == 2


def test_a_large_corpus_is_counted_whole_and_sampled_evenly(monkeypatch):
    monkeypatch.setattr(excerpt, "EMBEDDED_TOKENS", 20)
    page = render_report([labelled("che/gn sí/es", str(number)) for number in range(100)])
    assert "20 of its 200 tokens" in page
    assert {int(text["id"]) // 20 for text in embedded(page)["texts"]} == {0, 1, 2, 3, 4}


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report at a phone's width. It must fetch nothing, and raise no error."""
    page, requests, errors = browser.new_page(viewport={"width": 360, "height": 700}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))

    def open_report(corpus, **options):
        mboe.write_documents(corpus, tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    assert (requests, errors) == ([(tmp_path / "report.html").as_uri()], [])
    page.close()


def followed_links(page):
    """Each listed count, with what the concordance says once its link is followed."""
    return page.evaluate(
        """[...document.querySelectorAll("[data-find]")].map((link) => {
            link.click();
            const count = link.closest("tr").querySelector(".count");
            return [count.textContent, document.getElementById("found").value];
        })"""
    )


def test_searching_and_filtering_in_a_browser(opened):
    spoken = labelled(
        "Luque/ne-b-loc Luque/ne-b-loc Sur/ne-i-loc LUQUE/ne-b-loc si/es-b-ul sí/es-b-ul si/es-i-ul p*ta/mix "
        "pata/mix Ñ’u/foreign ñ'u/foreign #Luque/foreign Ovende/mix",
        "talk",
    )
    spoken.parts = {12: [WordPart("O", "gn"), WordPart("vende", "es")]}
    spoken.fields = {"speaker": "Ana", "start": 61.5}
    hostile = mboe.Document.from_words([HOSTILE, "a"], ["mix", "__proto__"], HOSTILE)
    hostile.fields = {"speaker": HOSTILE}
    filler = labelled("che/gn " * 30)
    page = opened([*SAMPLE, spoken, hostile, filler], by="speaker")
    assert HOSTILE in page.inner_text("#text-list")
    queries = ("HAGUA", "luq*-pe", "no le", "Luque-pe, pero", "gustó.", "he’i “celular”", '"celular"', "😂")
    for query in queries:
        page.fill("#query", query)
        assert page.inner_text("#found") == "1 found", query
    links = followed_links(page)
    assert len(links) > 20
    assert [found for _, found in links] == [f"{count} found" for count, _ in links]

    page.click("a[data-find='vende']")
    hit = page.locator("#lines .hit").bounding_box()
    assert 0 <= hit["x"] < hit["x"] + hit["width"] <= 360
    page.click("#lines .hit")
    assert page.locator("#whole .found .part").all_inner_texts() == ["O", "vende"]
    assert page.locator("#whole dd").all_inner_texts() == ["Ana", "0:01:01.500"]
    page.keyboard.press("Escape")
    page.fill("#query", "oho")
    assert page.inner_text("#found") == "1 found"

    page.select_option("#which", "mixed")
    assert page.locator("#text-list button").all_inner_texts() == ["a1", "a2"]
    page.select_option("#which", "only Spanish")
    page.locator("#text-filters select").nth(1).select_option("Ana")
    assert page.locator("#text-list button").all_inner_texts() == ["talk"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_count_past_the_sample_says_why_it_differs(opened, monkeypatch):
    monkeypatch.setattr(excerpt, "EMBEDDED_TOKENS", 20)
    page = opened([labelled("che/gn celular/es-b-ul")] * 30)
    assert followed_links(page)[0] == [
        "30",
        "10 found in the sample that this report holds, of 30 in the corpus",
    ]
