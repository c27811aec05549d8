"""Filling the report's template."""

import base64
import hashlib
from collections.abc import Iterable
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from mboe.core.alphabet import APOSTROPHES
from mboe.core.messages import render_without_names
from mboe.core.tables import Cell, delimited_text
from mboe.core.text import listed, shorten
from mboe.tagging.report import charts, headings
from mboe.tagging.report.excerpt import Excerpt
from mboe.tagging.report.mixing import FEWEST_TEXTS
from mboe.tagging.report.statistics import CorpusStatistics
from mboe.tagging.report.tally import Tally
from mboe.tagging.text.documents import Document
from mboe.tagging.text.labels import UNSURE, Role, describe, display_name


def render_report(documents: Iterable[Document], tally: Tally | None = None) -> str:
    """The page. The documents are added to `tally`, which says how to group them."""
    tally, excerpt = tally or Tally(), Excerpt()
    for document in tally.counting(documents):
        excerpt.add(document)
    statistics = tally.statistics
    loader = PackageLoader(__package__, ".")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters.update(
        number="{:,}".format, listed=listed, shorten=shorten, plain=render_without_names, ticks=charts.ticks
    )
    style, script = (loader.get_source(environment, f"report.{kind}")[0] for kind in ("css", "js"))
    colours = charts.class_colours(statistics.roles)
    meanings = {name: headings.class_meaning(statistics, name) for name in statistics.roles}
    return environment.get_template("report.html").render(
        statistics=statistics,
        caveats=statistics.caveats,
        colours=colours,
        share_colours=[
            *(colours[name] for name in statistics.languages),
            *(charts.ROLE_COLOURS[Role[name.upper()]] for name in statistics.other_words),
        ],
        role_colours={role.name.lower(): colour for role, colour in charts.ROLE_COLOURS.items()},
        meanings=meanings,
        describe=describe,
        display_name=display_name,
        list_titles=headings.list_titles(statistics),
        index_headings=headings.INDEX_HEADINGS,
        share_headings=headings.share_headings(statistics),
        cmi_columns=charts.cmi_columns(statistics),
        run_columns={name: charts.run_columns(runs) for name, runs in statistics.run_lengths.items()},
        rows=(rows := statistics.records()),
        fewest_texts=FEWEST_TEXTS,
        csv_address=_csv_address(rows),
        embedded_tokens=excerpt.tokens,
        unsure=UNSURE,
        corpus={**excerpt.for_script(statistics), **_scheme(statistics, meanings, colours)},
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _scheme(
    statistics: CorpusStatistics, meanings: dict[str, str], colours: dict[str, str]
) -> dict[str, object]:
    """Lists, and not objects, since a class may be called `__proto__`."""
    classes = [(name, role.name, meanings[name], colours[name]) for name, role in statistics.roles.items()]
    return {"classes": classes, "apostrophes": APOSTROPHES}


def _csv_address(rows: list[dict[str, object]]) -> str:
    def cell(value: object) -> Cell:
        if isinstance(value, int | float):
            return round(value, 4)
        return render_without_names(value) if isinstance(value, str) else ""

    table = delimited_text([list(rows[0]), *(list(map(cell, row.values())) for row in rows)], ",")
    return "data:text/csv;charset=utf-8," + quote(table, encoding="utf-8-sig", errors="replace")
