"""What a labelled corpus holds: language shares, switch points, mixing indices and the commonest spans."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from mboe.tagging.report.caveats import Caveats
from mboe.tagging.report.mixing import Mixing
from mboe.tagging.report.stems import Borrowings
from mboe.tagging.text.labels import Role

WHOLE_CORPUS = "(all)"


@dataclass
class CorpusStatistics(Mixing):
    """The figures of a whole corpus. Texts that are not in the model's languages are only in `caveats`."""

    caveats: Caveats
    roles: dict[str, Role]  # of each class
    classes: Counter[str]  # tokens of each class. Handles, hashtags and addresses have classes of their own
    switches: Counter[tuple[str, str]]  # from a language, to a language
    switch_points: Counter[tuple[str, str]] = field(repr=False)  # the words on each side
    run_lengths: dict[str, Counter[int]] = field(repr=False)
    # The wording of spans, and of the other words that are not in the main language, by class and kind.
    phrases: dict[tuple[str, str | None], Counter[str]] = field(repr=False)
    borrowings: Borrowings = field(repr=False)
    by: Sequence[str]  # the fields that divide it into groups
    groups: dict[str, Mixing] = field(repr=False)

    def records(self) -> list[dict[str, object]]:
        """A row for each group, and a last one for the whole corpus: for a DataFrame or a spreadsheet."""
        rows = [*self.groups.items(), (WHOLE_CORPUS, self)]
        return [{"group": name, **figures.record()} for name, figures in rows]
