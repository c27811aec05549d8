"""What `mboe tag` says about a corpus: its caveats, and its figures by group."""

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from mboe.cli.console import print_columns, say, worded
from mboe.core.text import listed, shorten

if TYPE_CHECKING:
    from mboe.api.tagging import TaggingSummary
    from mboe.tagging.report.statistics import CorpusStatistics


def describe_corpus(summary: "TaggingSummary", *, data_on_stdout: bool) -> None:
    statistics, messages = summary.statistics, summary.caveats.messages()
    if statistics and (statistics.by or statistics.languages_given):
        with redirect_stdout(sys.stderr if data_on_stdout else sys.stdout):
            _print_groups(statistics)
    if statistics and not statistics.withheld:
        say(f"Counted as languages: {listed(statistics.languages or ['none'])}. To choose, give --languages.")
    elif statistics and statistics.withheld and statistics.withheld not in messages:
        messages.append(statistics.withheld)
    for message in messages:
        say(message)


def _print_groups(statistics: "CorpusStatistics") -> None:
    """Two tables, the shares and then the indices, so that each fits a terminal's width."""
    from mboe.tagging.report.headings import INDEX_HEADINGS, share_headings
    from mboe.tagging.report.statistics import WHOLE_CORPUS

    groups = {**statistics.groups, WHOLE_CORPUS: statistics}
    if all(group.withheld for group in groups.values()):
        return
    for size, headings in (("Words", share_headings(statistics)), ("Texts", INDEX_HEADINGS)):
        rows = [[", ".join(statistics.by), size, *(heading.title for heading in headings)]]
        for name, group in groups.items():
            cells = [heading.with_interval(group) for heading in headings]
            rows.append([shorten(name, 30), f"{group.words if size == 'Words' else group.texts:,}", *cells])
        print()
        print_columns(rows)
    if any(group.intervals for group in groups.values()):
        print("\nIn brackets: 95% bootstrap intervals over texts, which do not allow for wrong labels.")
    for name, group in statistics.groups.items():
        if group.withheld:
            say(f"No figures for {shorten(name)}: {worded(group.withheld)}")
