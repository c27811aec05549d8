import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from tagging.samples import SAMPLE, documents, labelled, texts

import mboe
from mboe.tagging.report import page as report_page
from mboe.tagging.report import render_report

HOSTILE = "</script><img/src=x/onerror=alert(1)>"
TAGS = set(
    re.findall(r"<(/?[^\s>]*)", Path(report_page.__file__).with_name("report.html").read_text("utf-8"))
)


def test_mixing_indices():
    statistics = mboe.corpus_statistics(
        [labelled("a/gn b/gn ,/other Ana/ne-b-per C/es-b-ul d/gn"), labelled("e/gn ovende/mix f/gn")]
    )
    assert (statistics.cmi, statistics.cmi_of_mixed_texts) == (12.5, 25)
    assert statistics.m_index == pytest.approx((1 - 26 / 36) / (26 / 36))
    assert statistics.i_index == 2 / 4
    assert statistics.switch_points == {("b", "c"): 1, ("c", "d"): 1}
    assert statistics.phrases == {
        ("ne", "per"): {"Ana": 1},
        ("es", "ul"): {"c": 1},
        ("mix", None): {"ovende": 1},
    }


def test_a_corpus_without_words_has_zero_indices():
    statistics = mboe.corpus_statistics([labelled("!/other")])
    assert (statistics.cmi, statistics.m_index, statistics.i_index) == (0, 0, 0)
    assert "No text changes language" in render_report([labelled("!/other")])


def test_says_whose_labels_they_are():
    assert "model’s predictions" not in render_report(SAMPLE)
    assert "model’s predictions" in render_report(mboe.tag_texts(SAMPLE))


def test_lists_merge_capitals_and_skip_the_placeholder():
    page = render_report([labelled("Luque/ne-b-loc Luque/ne-b-loc LUQUE/ne-b-loc @USER/ne-b-per")])
    assert re.findall(r'data-find="(.*?)".*?class="count">(\d+)', page) == [("Luque", "3")]


def test_text_never_becomes_markup():
    document = mboe.Document.from_words([HOSTILE, "a"], ["mix", "<b>"], HOSTILE)
    page = render_report([document])
    assert "<img" not in page
    assert "<b></" not in page
    assert json.loads(re.search('application/json">(.*?)</script>', page)[1])["texts"][0][1][0] == HOSTILE


@settings(max_examples=25)
@given(documents(), texts)
def test_the_report_holds_any_text(document, id):
    page = render_report([replace(document, id=id)])
    (embedded,) = json.loads(re.search('application/json">(.*?)</script>', page, re.DOTALL)[1])["texts"]
    assert (embedded[0], [word.removeprefix(" ") for word in embedded[1]]) == (id, document.words)
    assert set(re.findall(r"<(/?[^\s>]*)", page.partition("<script id")[0])) <= TAGS


def test_a_large_corpus_is_counted_whole_and_says_what_it_embeds(monkeypatch):
    monkeypatch.setattr(report_page, "EMBEDDED_TOKENS", 12)
    page = render_report(SAMPLE)
    assert "Tokens: 24." in page
    assert "only the first 12 tokens" in page


def test_in_a_browser_at_phone_width(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    hostile = mboe.Document.from_words([HOSTILE], ["mix"], HOSTILE)
    mboe.write_documents([*SAMPLE, hostile], tmp_path / "report.html")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 360, "height": 700}
        )
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "report.html").as_uri())
        assert HOSTILE in page.inner_text("#text-list")
        for query, hit in (("HAGUA", "hag̃ua"), ("*-pe", "Luque-pe"), ("no le", "no le")):
            page.fill("#query", query)
            assert page.inner_text("#found") == "1 found"
            assert page.inner_text("#lines .hit").strip().startswith(hit)
        page.click("a[data-find='celular']")
        assert page.inner_text("#lines .hit").strip().startswith("celular")
        hit = page.locator("#lines .hit").bounding_box()
        assert 0 <= hit["x"] < hit["x"] + hit["width"] <= 360
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert (requests, errors) == ([(tmp_path / "report.html").as_uri()], [])
