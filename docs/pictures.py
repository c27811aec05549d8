"""Retake the manual's pictures of the review page. It needs Playwright, and Chromium on PATH."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import mboe

_ROWS = [  # model-written
    ("Che aguata.", "TYPE:NEG", "Che ndaguatái.", "I walk.", "Yo camino."),
    ("Che akaru.", "TYPE:NEG", "", "I eat.", "Yo como."),
    ("Che agugulea.", "PERSON:2_SI", "", "I search online.", "Yo busco en internet."),
    ("Che ajogua kamby.", "TENSE:FUT_SIM", "", "I buy milk.", "Yo compro leche."),
]
_PICTURES = [("review.png", "en", "Verbs, unit 1"), ("revisar.png", "es", "Verbos, unidad 1")]


def main() -> None:
    for number, (name, locale, title) in enumerate(_PICTURES):
        with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
            rows = [("Source", "Change", "Target", "Translation"), *((*r[:3], r[3 + number]) for r in _ROWS)]
            (table := Path(scratch, "rows.tsv")).write_text("\n".join(map("\t".join, rows)), encoding="utf-8")
            course = mboe.create_course(Path(scratch, "verbs.mboe"), title=title, lang="gn")
            mboe.import_rows(course, table)
            mboe.suggest(course)
            command = [sys.executable, "-m", "mboe", "serve", str(course.path), "--port", "0"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
                try:
                    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                    size = {"width": 1100, "height": 860}
                    page = browser.new_page(locale=locale, viewport=size, device_scale_factor=1.25)
                    page.goto(next(server.stdout or iter([""])).strip(), wait_until="networkidle")
                    page.screenshot(path=Path(__file__).with_name(name))
                finally:
                    server.terminate()


if __name__ == "__main__":
    main()
